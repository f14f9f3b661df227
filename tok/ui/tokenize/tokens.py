"""The parts of the Tokenize page."""

import json
from dataclasses import dataclass
from functools import partial

import streamlit as st

from tok.analysis.text.differences import parse_ids
from tok.core.encoding import Encoding
from tok.core.text.wording import listed
from tok.render.tokenize import cards
from tok.render.tokenize.view import TokensView
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.live import Shown
from tok.ui.state.workspace import Workspace, workspace
from tok.ui.widgets import components, messages, texts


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


def _view(space: Workspace, tokenizer: Tokenizer, chosen: Switches) -> TokensView:
    subject = tokenizer, space.text.text, chosen.add_special, chosen.parse_special
    return space.remember("tokens", subject, lambda: TokensView(*subject))


def _shown(space: Workspace, tokenizer: Tokenizer, chosen: Switches) -> Shown:
    view, draft = _view(space, tokenizer, chosen), space.text
    caret, draft.caret = draft.caret, None
    if caret is not None:  # In a long text, the page that is drawn follows the typing.
        space.place.page = view.page_at(caret)
    beside = view.warning, view.remark, view.is_too_long_to_copy, texts.sample_name(draft.text)
    return Shown(view.data(space.place) | {"whitespace": chosen.whitespace}, beside)


def result(tokenizer: Tokenizer, chosen: Switches) -> None:
    space = workspace()
    view = _view(space, tokenizer, chosen)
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

    picture = st.container()
    if view.is_too_long_to_copy:
        st.download_button(
            "Download all the ids",
            lambda: json.dumps(_view(space, tokenizer, chosen).encoding.ids),
            "ids.json",
            on_click="ignore",
        )
    has_pasted = _decoder(tokenizer, view.encoding)
    with picture:
        shown = partial(_shown, space, tokenizer, chosen)
        components.mount_live("highlight", "highlight", space.text, shown, heard, is_alone=not has_pasted)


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
