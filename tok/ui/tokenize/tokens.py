"""The Tokens tab, and the options of the whole page."""

import json

import streamlit as st

from tok.analysis.text.differences import parse_ids
from tok.core.encoding import Encoding
from tok.core.text.wording import listed
from tok.render.common.highlight import Position
from tok.render.tokenize import cards
from tok.render.tokenize.view import TokensView
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state import choices
from tok.ui.state.live import LiveView
from tok.ui.state.session import session, workspace
from tok.ui.widgets import components, controls, fields, messages, texts


def options(tokenizer: Tokenizer) -> bool:
    """Draw the three switches in a menu, and give whether special tokens in the text are matched."""
    space, usual = workspace(), tokenizer.matches_special  # Libraries differ in this default.
    menu = st.popover("Options", type="tertiary", key="options", on_change="rerun")
    if menu.open:
        with menu:
            fields.toggle("Whitespace symbols", choices.WHITESPACE)
            help_text = "Wrap the text in the tokens that the model expects round it."
            fields.toggle("Add special tokens", choices.ADD_SPECIAL, help=help_text)
            help_text = "On: a typed `<s>` is the special token. Off: it is three ordinary characters."
            fields.toggle("Match special tokens in the text", choices.PARSE_SPECIAL, usual, help=help_text)
    return usual if space[choices.PARSE_SPECIAL] is None else bool(space[choices.PARSE_SPECIAL])


def result(tokenizer: Tokenizer, _: str, parse_special: bool) -> None:
    """The text is read from the workspace, since a keystroke changes it without a rerun."""
    visitor, space = session(), workspace()
    add_special, whitespace = space[choices.ADD_SPECIAL], space[choices.WHITESPACE]

    def view() -> TokensView:
        return visitor.remember("tokens", TokensView, tokenizer, space.text.text, add_special, parse_special)

    def shown() -> LiveView:
        now, caret, space.text.caret = view(), space.text.caret, None
        picked = space[choices.PICKED_TOKEN]
        position = Position(space[choices.TOKEN_PAGE] - 1, (picked or 1) - 1)
        if caret is not None:  # In a long text, the page that is drawn follows the typing.
            position.page = now.page_at(caret)
        data = now.data(position) | {"whitespace": whitespace}
        space[choices.TOKEN_PAGE] = position.page + 1
        space[choices.PICKED_TOKEN] = picked if picked == position.picked + 1 else None
        data["linked"] = {"epoch": visitor.epoch, "hasPick": space[choices.PICKED_TOKEN] is not None}
        return LiveView(data, (now.warning, now.remark, now.is_too_long_to_copy))

    def heard(event: components.Event) -> None:
        if isinstance(event.get("pick"), int):
            space[choices.PICKED_TOKEN] = event["pick"] + 1
        if isinstance(event.get("page"), int):
            space[choices.TOKEN_PAGE] = event["page"] + 1
        if isinstance(event.get("open"), int):
            visitor.open_tree(event["open"])
        if event.get("word") in range(len(view().encoding)):
            word, focus = view().word_at(event["word"])
            visitor.open_word(word, tokenizer.algorithm, focus)

    with st.container(key="tokens-remark"):
        if warning := view().warning:
            messages.warning(warning)
        if remark := view().remark:
            messages.info(remark)
            texts.offer_best_sample(tokenizer)
    picture = st.container()
    if view().is_too_long_to_copy:
        controls.download("Download all the ids", lambda: json.dumps(view().encoding.ids), "ids.json", "ids")
    with fields.expander("Turn ids back into text", choices.DECODING):
        has_pasted = _decoder(tokenizer, view().encoding) and space[choices.DECODING]
    with picture:
        components.mount_live("highlight", "highlight", space.text, shown, heard, is_alone=not has_pasted)


def _decoder(tokenizer: Tokenizer, encoding: Encoding) -> bool:
    """Whether any ids are pasted."""
    label = "Paste ids to decode them, and to compare them with this text's"
    pasted = fields.search_box(label, choices.PASTED_IDS, "[270, 32, 283]", label_visibility="visible")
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
