"""The Merge trees page, for the algorithms that choose their tokens and do not merge them."""

import streamlit as st

from tok.explain.scenes import Scene, scenes
from tok.model.errors import TokError
from tok.render.scene_story import scene_picker, scene_story
from tok.tokenizer import Tokenizer
from tok.ui import components, controls, messages
from tok.ui.trees import MOST_CHARACTERS
from tok.ui.workspace import workspace


def _text_of(tokenizer: Tokenizer, token_id: int) -> str:
    token = tokenizer.token(token_id)
    if not (text := token.bytes.decode("utf-8", "ignore")) or text.encode() != token.bytes:
        raise TokError(
            f"Token {token_id} ({token.label}) is not a whole text, so it cannot be drawn alone. Type a text."
        )
    return text


def _most_telling(found: list[Scene]) -> int:
    """The first word of two to five tokens, which shows the algorithm at work and fits the screen."""
    return next((place for place, scene in enumerate(found) if 2 <= len(scene.tokens) <= 5), 0)


def scene(tokenizer: Tokenizer) -> None:
    space = workspace()
    whole = space.tree_text.text if space.tree_token is None else _text_of(tokenizer, space.tree_token)
    subject = tokenizer, whole[:MOST_CHARACTERS]
    found = space.remember("scenes", subject, lambda: scenes(*subject))
    with st.container(key="scene-remark"):
        if space.tree_token is not None:
            messages.info(f"This is the text of token {space.tree_token}. Type in the box to draw a text again.")
        if len(whole) > MOST_CHARACTERS:
            messages.info(f"Only the first {MOST_CHARACTERS} characters are drawn.")
        if not found:
            messages.info("There is nothing to draw yet. Type a text, or give a token's id.")
            return
    picked = space.remember("picked scene", subject, lambda: [_most_telling(found)])

    def heard(event: components.Event) -> None:
        if event.get("pick") in range(len(found)):
            picked[0] = event["pick"]

    data = scene_story(tokenizer, found[picked[0]]) | {
        "picker": scene_picker(tokenizer, found, picked[0]) if found[1:] else "",
        "file": controls.file_name(tokenizer, "choices"),
    }
    components.mount("scene", "scene", data, heard)
