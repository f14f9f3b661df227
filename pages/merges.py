"""Merge trees: how each token comes about."""

import streamlit as st

from tok.tokenizer import Tokenizer
from tok.ui import choosing, controls, explaining, messages, trees
from tok.ui.workspace import workspace

_SENTENCES = {
    "bpe": "BPE joins two neighbours at a time, in a fixed order, until no rule is left.",
    "unigram": "Unigram has no merges. It weighs every way to cut a word, and takes the likeliest.",
    "wordpiece": "WordPiece has no merges. It takes the longest token that fits, again and again.",
    "longest-match": "Longest match uses no merges. It takes the longest token that fits, again and again.",
}


@st.fragment
def live(tokenizer: Tokenizer) -> None:
    """A keystroke reruns only this."""
    has_merges = tokenizer.algorithm == "bpe"
    trees.inputs(tokenizer)
    with st.container(), messages.shown_errors():
        if controls.can_encode(tokenizer):
            (trees.tree if has_merges else choosing.scene)(tokenizer)
    if has_merges:
        size = st.expander("This text with a smaller vocabulary", key="tree-sizes", on_change="rerun")
        if size.open and not tokenizer.refusal:
            with size, messages.shown_errors():
                explaining.sizes(tokenizer, workspace().tree_text.text[: explaining.MOST_CHARACTERS])
        trees.all_merges(tokenizer)


active = workspace().get(workspace().active)
if active.declared.base.modes:
    active = active.in_mode(workspace().tree_mode)
controls.heading(
    "Merge trees", _SENTENCES.get(active.algorithm, "This tokenizer has no merges. It looks each token up.")
)
live(active)
