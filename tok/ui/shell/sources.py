"""The sidebar's ways to open a tokenizer. A failure leaves all that was loaded and typed as it was."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tok.core.errors import TokError
from tok.formats.input.file import File
from tok.sources.load import is_companion
from tok.sources.remote import hub
from tok.sources.remote.downloads import allowed_downloads
from tok.ui.state import library
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import pop_widget, set_widget, workspace
from tok.ui.widgets import controls, messages
from tok.ui.widgets.opening import hub_name, open_recipe

_MOST_CHOICES = 12


def _open_files(status: DeltaGenerator, files: list[File]) -> None:
    """With the file that is waiting, if these complete it."""
    space = workspace()
    waiting = [File(*file) for file in space.waiting.files] if space.waiting else []
    with suppress(TokError):  # Opening them says why.
        if waiting and len(files) == 1 and is_companion(waiting, files[0]):
            earlier = (File(f"{old.name} (earlier)", old.data) if old.name == files[0].name else old for old in waiting)
            files = [*earlier, *files]
    open_recipe(status, Recipe.of_files("", files))


def other_parts(recipe: Recipe, choices: Sequence[str], status: DeltaGenerator, key: str = "part") -> None:
    """A button for each of the tokenizers that one source holds."""
    for place, part in enumerate(choices[:_MOST_CHOICES]):
        if st.button(f"Open {messages.literal(part)}", key=f"{key}-{place}", size="small"):
            open_recipe(status, recipe.with_part(part))


def pending_choice(status: DeltaGenerator) -> None:
    if to_pick := workspace().to_pick:
        with st.container(border=True):
            st.write("That holds several tokenizers. Pick one:")
            other_parts(*to_pick, status, "pick")


def from_hub(status: DeltaGenerator) -> None:
    wanted = None
    with st.container(horizontal=True, gap="xsmall"):
        for short, name in library.offered().items():
            if st.button(short, help=messages.literal(name), size="small"):
                wanted = name
    if allowed_downloads() is not None:
        st.caption(
            "This server allows only these downloads." if library.offered() else "This server has downloads turned off."
        )
    else:
        wanted = _typed_name() or wanted
    if wanted == hub.PREFIX:
        with status:
            messages.error("The name is empty. Type it as ORG/NAME, for example openai-community/gpt2.")
    elif wanted:
        open_recipe(status, workspace().recipe(wanted))


def _typed_name() -> str | None:
    with (
        st.form("hub", border=False),
        st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False),
    ):
        typed = st.text_input("Hub name", placeholder="ORG/NAME", label_visibility="collapsed")
        return hub_name(typed) if st.form_submit_button("Load") else None


def from_upload(status: DeltaGenerator) -> None:
    label = "The files of one tokenizer, or a zip"
    controls.uploader(label, "upload", partial(set_widget, "uploaded"), accept_multiple_files=True)
    if files := pop_widget("uploaded"):
        _open_files(status, files)


def from_paste(status: DeltaGenerator) -> None:
    with st.form("paste", border=False):
        text = st.text_area("The text of a tokenizer file", height=110)
        pressed = st.form_submit_button("Read it")
    if pressed:
        _open_files(status, [File("the pasted text", text.encode("utf-8", "replace"))])
