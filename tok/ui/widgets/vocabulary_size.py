"""The slider that shows a text under a BPE's first N merges."""

import streamlit as st

from tok.explain.bpe.growth import Growth, growth
from tok.explain.trace import in_merge_order
from tok.render.common.growth import size_story
from tok.render.common.names import ALGORITHM_NAMES
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.choices import SIZE_STEP, Choice
from tok.ui.state.session import session
from tok.ui.widgets import components, controls, messages
from tok.ui.widgets.excerpts import excerpt


def vocabulary_size(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> None:
    if in_merge_order(tokenizer).algorithm != "bpe":
        controls.offer(
            f"Only BPE grows one merge at a time, and {title(tokenizer.name)} uses "
            f"{ALGORITHM_NAMES[tokenizer.algorithm]}.",
            "supernova-nepali",
        )
        return
    with st.container(key="sizes-remark"):
        if tokenizer.algorithm != "bpe":
            messages.info("A vocabulary grows by merges, so this is merge order, which may differ from longest match.")
    size_slider(session().remember("growth", growth, tokenizer, excerpt(text), parse_special), tokenizer, SIZE_STEP)


def size_slider(found: Growth, tokenizer: Tokenizer, step: Choice[int | None]) -> None:
    story = session().remember("sizes", size_story, found)
    components.mount("growth", step.key, story | components.step_of(session(), step, tokenizer))
    st.caption(
        "Each merge adds one token to the vocabulary. Drag the slider to stop training early. Back and Forward jump to "
        "the next merge that changes this text."
    )
