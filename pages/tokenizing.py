"""Tokenize: where a text is cut."""

import streamlit as st

from tok.ui import components, controls, messages, tokenizing
from tok.ui.workspace import workspace


@st.fragment
def live() -> None:
    """A keystroke reruns only this."""
    space = workspace()
    tokenizer = space.current()
    with st.container(horizontal=True, vertical_alignment="center"):
        tokenizing.sample_picker()
        tokenizing.mode_switch(tokenizer)
        st.space("stretch")
        controls.share(tokenizer, space.text.text)
    components.editor(space.text, "editor", "Text to tokenize", rows=1)
    controls.give_back(space.text, "tokenize")
    switches = tokenizing.switches(tokenizer)
    if controls.can_encode(tokenizer):
        with messages.shown_errors():
            tokenizing.result(tokenizer, switches)


controls.heading("Tokenize", "A model reads text as numbered pieces. Each colour is one piece: a token.")
live()
