"""The Tokens tab, and the options of the whole page."""

import json

import streamlit as st

from tok.analysis.text.differences import parse_ids
from tok.core.encoding import Encoding
from tok.core.text.wording import listed
from tok.render.tokenize import cards
from tok.render.tokenize.view import TokensView
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.live import LiveView
from tok.ui.state.session import lasting, session, widget_value, workspace
from tok.ui.widgets import components, controls, messages, texts


def options(tokenizer: Tokenizer) -> bool:
    """Draw the three switches in a menu, and give whether special tokens in the text are matched."""
    with st.popover("Options", type="tertiary", key="options"):
        st.toggle("Whitespace symbols", **lasting("whitespace"))
        help_text = "Wrap the text in the tokens that the model expects round it."
        st.toggle("Add special tokens", help=help_text, **lasting("add-special"))
        help_text = "On: a typed `<s>` is the special token. Off: it is three ordinary characters."
        # Libraries differ in their default, so each default has its own switch.
        usual = tokenizer.matches_special
        return st.toggle("Match special tokens in the text", usual, help=help_text, **lasting(f"parse-special-{usual}"))


def result(tokenizer: Tokenizer, _: str, parse_special: bool) -> None:
    """The text is read from the workspace, since a keystroke changes it without a rerun."""
    visitor, space = session(), workspace()
    add_special, whitespace = bool(widget_value("add-special")), bool(widget_value("whitespace"))

    def view() -> TokensView:
        return visitor.remember("tokens", TokensView, tokenizer, space.text.text, add_special, parse_special)

    def shown() -> LiveView:
        now, caret, space.text.caret = view(), space.text.caret, None
        if caret is not None:  # In a long text, the page that is drawn follows the typing.
            space.position.page = now.page_at(caret)
        beside = now.warning, now.remark, now.is_too_long_to_copy, texts.sample_name(space.text.text)
        return LiveView(now.data(space.position) | {"whitespace": whitespace}, beside)

    def heard(event: components.Event) -> None:
        if isinstance(event.get("pick"), int):
            space.position.picked = event["pick"]
        if isinstance(event.get("page"), int):
            space.position.page = event["page"]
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
        controls.download("Download all the ids", lambda: json.dumps(view().encoding.ids), "ids.json")
    with st.expander("Turn ids back into text"):
        has_pasted = _decoder(tokenizer, view().encoding)
    with picture:
        components.mount_live("highlight", "highlight", space.text, shown, heard, is_alone=not has_pasted)


def _decoder(tokenizer: Tokenizer, encoding: Encoding) -> bool:
    """Whether any ids are pasted."""
    label = "Paste ids to decode them, and to compare them with this text's"
    pasted = st.text_input(label, placeholder="[270, 32, 283]", live=True, **lasting("pasted-ids"))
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
