"""Merge trees: how each token comes about."""

import streamlit as st

from tok.ui.merges import scene, tree
from tok.ui.state.workspace import workspace
from tok.ui.tokenize import explanations
from tok.ui.widgets import controls, messages

_SENTENCES = {
    "bpe": "BPE joins two neighbours at a time, in a fixed order, until no rule is left.",
    "unigram": "Unigram has no merges. It weighs every way to cut a word, and takes the likeliest.",
    "wordpiece": "WordPiece has no merges. It takes the longest token that fits, again and again.",
    "longest-match": "Longest match uses no merges. It takes the longest token that fits, again and again.",
}


@messages.fragment
def live() -> None:
    """A keystroke reruns only this."""
    space = workspace()
    tokenizer = space.get(space.active)
    if tokenizer.declared.base.modes:
        tokenizer = tokenizer.in_mode(space.tree_mode)
    controls.heading(
        "Merge trees", _SENTENCES.get(tokenizer.algorithm, "This tokenizer has no merges. It looks each token up.")
    )
    has_merges = tokenizer.algorithm == "bpe"
    tree.inputs(tokenizer)
    with st.container(), messages.shown_errors():
        if controls.can_encode(tokenizer):
            if has_merges:
                tree.tree(tokenizer, is_alone=not st.session_state.get("tree-sizes"))
            else:
                scene.scene(tokenizer)
    if has_merges:
        size = st.expander("This text with a smaller vocabulary", key="tree-sizes", on_change="rerun")
        if size.open and not tokenizer.refusal:
            with size, messages.shown_errors():
                explanations.sizes(tokenizer, space.tree_text.text[: explanations.MOST_CHARACTERS])
        tree.all_merges(tokenizer)
    elif tokenizer.algorithm not in _SENTENCES and not tokenizer.refusal:
        controls.offer("To see tokens built from their parts, pick a BPE tokenizer.", "supernova-nepali")


live()
