"""Tokenize: where a text is cut."""

from functools import partial

import streamlit as st

from tok.model import limits
from tok.ui import components, controls, explaining, messages, sharing, texts, tokenizing
from tok.ui.workspace import workspace

_EXPLANATIONS = {
    "Pipeline": explaining.stages,
    "Why not one token?": explaining.why,
    "Vocabulary size": explaining.sizes,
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
        sharing.share(tokenizer, space.text.text)
    components.editor(space.text, "editor", "Text to tokenize")
    texts.give_back(space.text, "tokenize")
    switches = tokenizing.switches(tokenizer)
    if not controls.can_encode(tokenizer):
        return
    tokens, *others = controls.lasting_tabs(["Tokens", *_EXPLANATIONS], "tokenize-tab")
    if tokens.open:
        with tokens, messages.shown_errors():
            tokenizing.result(tokenizer, switches)
    for tab, explain in zip(others, _EXPLANATIONS.values(), strict=True):
        if tab.open:
            with tab, messages.shown_errors():
                limits.check_editor_text(space.text.text)
                explain(tokenizer, space.text.text, switches.parse_special)


controls.heading("Tokenize", "A model reads text as numbered pieces. Each colour is one piece: a token.")
live()
