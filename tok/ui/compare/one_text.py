"""The Compare page's tab for one text."""

import streamlit as st

from tok.analysis.compare.losses import lost_text
from tok.core import limits
from tok.render.common.figure import as_figure
from tok.render.compare import aligned
from tok.tokenizer import Tokenizer
from tok.ui.state.choices import COMPARED_PART
from tok.ui.state.session import workspace
from tok.ui.widgets import components, messages, texts
from tok.ui.widgets.excerpts import part_of


@messages.fragment
def one_text(tokenizers: list[Tokenizer]) -> None:
    space = workspace()
    with texts.editor_row(space.text, "compare", "Text to compare on"):
        texts.sample_picker()
    text, encodings = space.text.text, []
    with st.container(key="compare-remark"), messages.shown_errors():
        limits.check_editor_text(text, "corpus")
        for tokenizer in tokenizers:
            with messages.shown_errors():
                encodings.append((tokenizer, tokenizer.encode(text)))
    if encodings:
        lost = [lost_text(tokenizer, text, encoding) for tokenizer, encoding in encodings]
        components.show(aligned.counts(encodings, text, lost), "compare-counts")
        part = part_of(text, COMPARED_PART, "The whole text is counted. This is part")
        blocks = aligned.aligned(encodings, text, part, set().union(*lost))
        components.show(as_figure(blocks, "comparison", steps=".block"), "compare-blocks")
