"""Which two of the compared tokenizers are set against each other."""

import streamlit as st

from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.widgets import messages


def chosen_pair(tokenizers: list[Tokenizer]) -> tuple[Tokenizer, Tokenizer] | None:
    if len(tokenizers) < 2:
        messages.info("Pick two to six tokenizers above. More can be opened in the sidebar.")
        return None
    by_name = {tokenizer.name: tokenizer for tokenizer in tokenizers}
    names = list(by_name)
    if len(names) > 2:
        with st.container(horizontal=True, wrap=False, width=616):
            left = st.selectbox("Left", names, format_func=title)
            others = [name for name in names if name != left]
            names = [left, st.selectbox("Right", others, format_func=title)]
    return by_name[names[0]], by_name[names[1]]
