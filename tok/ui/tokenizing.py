"""The parts of the Tokenize page."""

import json
from dataclasses import dataclass
from typing import Any

import streamlit as st

from tok.analysis.differences import parse_ids
from tok.model.encoding import Encoding
from tok.model.words import listed
from tok.render import cards
from tok.render.tokens_view import TokensView
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui import components, messages, texts
from tok.ui.workspace import Workspace, workspace


@dataclass(frozen=True)
class Switches:
    whitespace: bool
    add_special: bool
    parse_special: bool


def switches(tokenizer: Tokenizer) -> Switches:
    with st.container(horizontal=True):
        whitespace = st.toggle("Whitespace symbols", key="whitespace", persist_state="session")
        add_special = st.toggle(
            "Add special tokens",
            key="add-special",
            persist_state="session",
            help="Wrap the text in the tokens that the model expects round it.",
        )
        # Libraries differ in their default, so each default has its own switch.
        parse_special = st.toggle(
            "Match specials typed in the text",
            value=tokenizer.matches_specials,
            key=f"parse-special-{tokenizer.matches_specials}",
            persist_state="session",
            help="On: a typed `<s>` is the special token. Off: it is three ordinary characters.",
        )
    return Switches(whitespace, add_special, parse_special)


def _data(space: Workspace, tokenizer: Tokenizer, chosen: Switches) -> tuple[TokensView, dict[str, Any]]:
    """This also runs outside a rerun, so it calls nothing of Streamlit's."""
    draft = space.text
    revision, stamp, subject = (
        draft.revision,
        draft.stamp,
        (tokenizer, draft.text, chosen.add_special, chosen.parse_special),
    )
    view = space.remember("tokens", subject, lambda: TokensView(*subject))
    caret, draft.caret = draft.caret, None
    if caret is not None:  # In a long text, the page that is drawn follows the typing.
        space.place.page = view.page_at(caret)
    return view, view.data(space.place) | {"whitespace": chosen.whitespace, "revision": revision, "stamp": stamp}


def _beside(space: Workspace, view: TokensView) -> tuple[object, ...]:
    """What Streamlit's own elements show of the text. A keystroke needs a rerun only if it changes this."""
    return view.warning, view.remark, view.is_too_long_to_copy, texts.sample_name(space.text.text)


def result(tokenizer: Tokenizer, chosen: Switches) -> None:
    space = workspace()
    view, data = _data(space, tokenizer, chosen)
    with st.container(key="specials-remark"):
        if view.warning:
            messages.warning(view.warning)
        if view.remark:
            messages.info(view.remark)
            texts.offer_best_sample(tokenizer)

    def heard(event: components.Event) -> None:
        if isinstance(event.get("pick"), int):
            space.place.picked = event["pick"]
        if isinstance(event.get("page"), int):
            space.place.page = event["page"]
        if isinstance(event.get("open"), int):
            space.tree_token, space.tree_mode, space.going_to = event["open"], "bpe", "merges"

    components.mount("highlight", "highlight", data | {"line": space.line.address}, heard)
    if view.is_too_long_to_copy:
        st.download_button(
            "Download all the ids",
            lambda: json.dumps(_data(space, tokenizer, chosen)[0].encoding.ids),
            "ids.json",
            on_click="ignore",
        )
    has_pasted, beside = _decoder(tokenizer, view.encoding), _beside(space, view)

    def answer(draft: object) -> dict[str, Any]:
        space.text.take(draft)
        typed, data = _data(space, tokenizer, chosen)
        return data | {"rerun": has_pasted or _beside(space, typed) != beside}

    space.line.answer = answer


def _decoder(tokenizer: Tokenizer, encoding: Encoding) -> bool:
    """Whether any ids are pasted."""
    pasted = st.text_input(
        "Paste ids to turn them back into text, and to compare them with this text's",
        placeholder="[270, 32, 283]",
        key="pasted-ids",
        live=True,
        persist_state="session",
    )
    if pasted.strip():
        with messages.shown_errors():
            ids = parse_ids(pasted)
            if absent := dict.fromkeys(i for i in ids if i is not None and not tokenizer.has(i)):
                messages.warning(
                    f"{title(tokenizer.name)} has no token with id {listed(absent)}, so ⁇ stands there. "
                    "Check that the ids come from this tokenizer."
                )
            components.show(cards.decoded_ids(tokenizer, ids, encoding.ids), "decoded")
    return bool(pasted.strip())
