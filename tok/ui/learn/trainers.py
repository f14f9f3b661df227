"""The two trainers of the Learn page."""

from typing import get_args

import streamlit as st

from tok.core import limits
from tok.core.text.patterns import NO_SPLIT
from tok.core.text.wording import count
from tok.engines.sandbox.training import Trainer
from tok.explain.bpe.growth import growth
from tok.render.common.growth import training_story
from tok.render.common.highlight import token_strip
from tok.render.tokenize.cards import ALGORITHM_NAMES
from tok.sources.samples import TEXTBOOK, corpus
from tok.sources.trained import PATTERNS, Trained, train_full_size, train_in_steps
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, controls, messages, texts

_SHOWN_CHARACTERS = 300


def _pattern(key: str, first: str, *, disabled: bool = False) -> str:
    pattern: str = st.selectbox(
        "Split pattern",
        list(PATTERNS),
        index=list(PATTERNS).index(first),
        format_func=PATTERNS.__getitem__,
        key=key,
        persist_state="session",
        width=215,
        disabled=disabled,
        help="It cuts the text into words first. No merge crosses a cut.",
    )
    return pattern


def _keep(trained: Trained, key: str) -> None:
    """The two ways to take a result away."""
    tokenizer = trained.tokenizer
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Use it on every page", key=f"{key}-use", type="primary")
        st.download_button(
            "tokenizer.json",
            lambda: trained.file.data,
            "tokenizer.json",
            key=f"{key}-save",
            icon=":material/download:",
            on_click="ignore",
        )
        st.caption(
            f"{ALGORITHM_NAMES[tokenizer.algorithm]}, {count(len(tokenizer), 'token')}. It lasts until you reload "
            "the page, so download it to keep it.",
            width="stretch",
        )
    if pressed:
        controls.use_everywhere(tokenizer, tokenizer.name, "Your tokenizer is now the one in the sidebar.")


@messages.fragment
def in_steps() -> None:
    space = workspace()
    samples = {"Textbook": TEXTBOOK, "English": corpus("Latin"), "Nepali": corpus("Devanagari")}
    texts.editor_with_others(space.stepped_text, "stepped", "Text to train on", samples)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        unit = st.segmented_control(
            "Start from", ["Bytes", "Characters"], default="Bytes", required=True, key="unit", persist_state="session"
        )
        pattern = _pattern("stepped-pattern", NO_SPLIT)
        merges = st.number_input(
            "Merges, at most", 1, limits.STEPPED_MERGES, 256, key="merges-wanted", persist_state="session", width=140
        )
    text = space.stepped_text.text

    def work() -> tuple[Trained, dict[str, object]]:
        trained = train_in_steps(text, merges, pattern, over_bytes=unit == "Bytes")
        return trained, training_story(
            trained.tokenizer, trained.standings, growth(trained.tokenizer, text[:_SHOWN_CHARACTERS])
        )

    with st.container(), messages.shown_errors():
        trained, story = space.remember("stepped", (text, merges, pattern, unit), work)
        components.mount("growth", "training", story)
        shown = f" The first {_SHOWN_CHARACTERS} characters are drawn, and all are counted." * (
            len(text) > _SHOWN_CHARACTERS
        )
        st.caption(
            "The commonest pair of neighbours is merged. In a tie, the pair that comes first in the text wins. "
            "Overlapping pairs all count, so aaa has a + a twice."
            + " A wider gap is a cut of the split pattern." * (pattern != NO_SPLIT)
            + shown
        )
        _keep(trained, "stepped")


@messages.fragment
def full_size() -> None:
    space = workspace()
    draft = space.full_text
    samples = {"English": corpus("Latin"), "Nepali": corpus("Devanagari"), "Both": corpus()}
    texts.editor_with_others(draft, "full", "Text to train on", samples)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        trainer: Trainer = st.segmented_control(
            "Algorithm",
            get_args(Trainer),
            default="bpe",
            format_func=ALGORITHM_NAMES.__getitem__,
            required=True,
            key="trainer",
            persist_state="session",
        )
        bounds = limits.SMALLEST_TRAINED, limits.LARGEST_TRAINED
        size = st.number_input("Vocabulary size", *bounds, 1000, 100, key="size", persist_state="session", width=150)
        pattern = _pattern("full-pattern", "gpt2-marks", disabled=trainer != "bpe")
        pressed = st.button("Train", type="primary")
    st.caption(
        f"The `tokenizers` library's own trainers, on up to {limits.EDITOR_CHARACTERS:,} characters and for at most "
        f"{limits.TRAINING_SECONDS} seconds. One visitor trains at a time."
    )
    with st.container(key="training-remark"), messages.shown_errors(), messages.progress_bar() as progress:
        if pressed:
            st.session_state.pop("trained", None)
            st.session_state["trained"] = (
                train_full_size(draft.text, trainer, size, pattern, progress),
                size,
                draft.text,
            )
    if "trained" in st.session_state:
        trained, wanted, text = st.session_state["trained"]
        if len(trained.tokenizer) != wanted:
            why = (
                "The text is too short for more"
                if len(trained.tokenizer) < wanted
                else "Its characters alone need that many"
            )
            messages.info(f"It has {count(len(trained.tokenizer), 'token')}, not {wanted:,}. {why}.")
        _keep(trained, "full")
        with messages.shown_errors():
            sample = text[:_SHOWN_CHARACTERS]
            components.show(token_strip(trained.tokenizer, sample, trained.tokenizer.encode(sample)), "trained-sample")
