"""Tokenize: where a text is cut."""

from functools import partial

import streamlit as st

from tok.core import limits
from tok.ui.state.workspace import workspace
from tok.ui.tokenize import explanations, tokens
from tok.ui.widgets import components, controls, messages, share, texts

_EXPLANATIONS = {
    "Pipeline": explanations.stages,
    "Why not one token?": explanations.why,
    "Vocabulary size": explanations.sizes,
}


@messages.fragment
def live() -> None:
    """A keystroke reruns only this."""
    space = workspace()
    tokenizer = space.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        texts.sample_picker()
        controls.mode_switch(tokenizer, "mode", partial(setattr, space, "mode"))
        st.space("stretch")
        share.share(tokenizer, space.text.text)
    components.editor(space.text, "editor", "Text to tokenize")
    texts.give_back(space.text, "tokenize")
    switches = tokens.switches(tokenizer)
    if not controls.can_encode(tokenizer):
        return
    first, *others = controls.lasting_tabs(["Tokens", *_EXPLANATIONS], "tokenize-tab")
    if first.open:
        with first, messages.shown_errors():
            tokens.result(tokenizer, switches)
    for tab, explain in zip(others, _EXPLANATIONS.values(), strict=True):
        if tab.open:
            with tab, messages.shown_errors():
                limits.check_editor_text(space.text.text)
                explain(tokenizer, space.text.text, switches.parse_special)


controls.heading("Tokenize", "A model reads text as numbered pieces. Each colour is one piece: a token.")
live()
