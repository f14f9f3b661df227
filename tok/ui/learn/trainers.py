"""The two trainers of the Learn page."""

from typing import get_args

import streamlit as st

from tok.core import limits
from tok.core.text.patterns import NO_SPLIT
from tok.core.text.wording import count
from tok.engines.sandbox.training import Trainer
from tok.explain.bpe.growth import growth
from tok.render.common.highlight import token_strip
from tok.render.common.names import ALGORITHM_NAMES
from tok.render.learn.training import training_story
from tok.sources.samples import TEXTBOOK, corpus
from tok.sources.trained import PATTERNS, Trained, train_full_size, train_in_steps
from tok.tokenizer import Tokenizer
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import lasting, session, workspace
from tok.ui.state.workspace import FullTraining
from tok.ui.widgets import components, controls, messages, texts

_SHOWN_CHARACTERS = 300


def _pattern(key: str, first: str, *, disabled: bool = False) -> str:
    options = {"help": "It splits the text into words first. No merge crosses from one to the next.", **lasting(key)}
    index = list(PATTERNS).index(first)
    return str(
        st.selectbox(
            "Split pattern", list(PATTERNS), index, PATTERNS.__getitem__, width=215, disabled=disabled, **options
        )
    )


def _keep(recipe: Recipe, tokenizer: Tokenizer, key: str) -> None:
    """The two ways to take a result away."""
    [(name, data)] = recipe.files
    with st.container(horizontal=True, vertical_alignment="center"):
        controls.use_everywhere(
            recipe, "Your tokenizer is now the one in the sidebar.", key=f"{key}-use", type="primary"
        )
        controls.download(name, lambda: data, name, key=f"{key}-save")
        st.caption(
            f"{ALGORITHM_NAMES[tokenizer.algorithm]}, {count(len(tokenizer), 'token')}. It lasts until you reload "
            "the page, so download it to keep it.",
            width="stretch",
        )


def _stepped(text: str, merges: int, pattern: str, over_bytes: bool) -> tuple[Trained, dict[str, object]]:
    trained = train_in_steps(text, merges, pattern, over_bytes=over_bytes)
    return trained, training_story(
        trained.tokenizer, trained.steps, growth(trained.tokenizer, text[:_SHOWN_CHARACTERS])
    )


@messages.fragment
def in_steps() -> None:
    space = workspace()
    samples = {"Textbook": TEXTBOOK, "English": corpus("Latin"), "Nepali": corpus("Devanagari")}
    texts.editor_with_others(space.stepped_text, "stepped", "Text to train on", samples)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        units = {True: "Bytes", False: "Characters"}
        over_bytes = controls.choice("Start from", units, label_visibility="visible", **lasting("unit"))
        pattern = _pattern("stepped-pattern", NO_SPLIT)
        merges = st.number_input(
            "Merges, at most", 1, limits.STEPPED_MERGES, 256, width=140, **lasting("merges-wanted")
        )
    text = space.stepped_text.text
    with st.container(), messages.shown_errors():
        trained, story = session().remember("stepped", _stepped, text, merges, pattern, over_bytes)
        components.mount("growth", "training", story)
        caption = (
            "The commonest pair of neighbours is merged. In a tie, the pair that comes first in the text wins. "
            "Overlapping pairs all count, so aaa has a + a twice."
        )
        if pattern != NO_SPLIT:
            caption += " A wider gap is where the split pattern ends a word."
        if len(text) > _SHOWN_CHARACTERS:
            caption += f" The first {_SHOWN_CHARACTERS} characters are drawn, and all are counted."
        st.caption(caption)
        _keep(Recipe.of_files(trained.tokenizer.name, [trained.file]), trained.tokenizer, "stepped")


@messages.fragment
def full_size() -> None:
    space = workspace()
    draft = space.full_text
    samples = {"English": corpus("Latin"), "Nepali": corpus("Devanagari"), "Both": corpus()}
    texts.editor_with_others(draft, "full", "Text to train on", samples)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        trainers = {trainer: ALGORITHM_NAMES[trainer] for trainer in get_args(Trainer)}
        trainer = controls.choice("Algorithm", trainers, label_visibility="visible", **lasting("trainer"))
        bounds = limits.SMALLEST_TRAINED, limits.LARGEST_TRAINED
        size = st.number_input("Vocabulary size", *bounds, 1000, 100, width=150, **lasting("size"))
        pattern = _pattern("full-pattern", "gpt2-marks", disabled=trainer != "bpe")
        pressed = st.button("Train", type="primary")
    st.caption(
        f"The `tokenizers` library's own trainers, on up to {limits.EDITOR_CHARACTERS:,} characters and for at most "
        f"{limits.TRAINING_SECONDS} seconds. One visitor trains at a time."
    )
    with st.container(key="training-remark"), messages.shown_errors(), messages.progress_bar() as progress:
        if pressed:
            made = train_full_size(draft.text, trainer, size, pattern, progress)
            space.trained = FullTraining(
                Recipe.of_files(made.tokenizer.name, [made.file]), size, draft.text[:_SHOWN_CHARACTERS]
            )
    if trained := space.trained:
        tokenizer = session().remember("trained", Recipe.make, trained.recipe)
        if len(tokenizer) != trained.size:
            why = (
                "The text is too short for more"
                if len(tokenizer) < trained.size
                else "Its characters alone need that many"
            )
            messages.info(f"It has {count(len(tokenizer), 'token')}, not {trained.size:,}. {why}.")
        _keep(trained.recipe, tokenizer, "full")
        components.show(token_strip(tokenizer, trained.sample, tokenizer.encode(trained.sample)), "trained-sample")
