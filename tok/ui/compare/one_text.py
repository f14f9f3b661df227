"""The Compare page's tab for one text."""

import streamlit as st

from tok.core import limits
from tok.render.compare import aligned
from tok.tokenizer import Tokenizer
from tok.ui.state import library
from tok.ui.state.workspace import workspace
from tok.ui.tokenize import explanations
from tok.ui.widgets import components, messages, share, texts


@messages.fragment
def one_text(tokenizers: list[Tokenizer]) -> None:
    space = workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="compare-text-box"):
            components.editor(space.text, "compare-editor", "Text to compare on")
        texts.sample_picker()
        public = [tokenizer.name for tokenizer in tokenizers if library.is_public(tokenizer.name)]
        query: dict[str, object] = {"tokenizer": public}
        if public and space.mode in tokenizers[0].declared.base.modes:
            query["mode"] = space.mode
        remark = "A link cannot carry the tokenizers that you uploaded or made here." * (len(public) < len(tokenizers))
        share.share_link(query, space.text.text, remark)
    texts.give_back(space.text, "compare")
    text, encodings = space.text.text, []
    with st.container(key="compare-remark"), messages.shown_errors():
        limits.check_editor_text(text, "corpus")
        for tokenizer in tokenizers:
            with messages.shown_errors():
                encodings.append((tokenizer, tokenizer.encode(text)))
    if encodings:
        components.show(aligned.counts(encodings, text), "compare-counts")
        part = explanations.part_of(text, "The whole text is counted. This is part")
        components.show(aligned.aligned(encodings, text, part), "compare-blocks")
