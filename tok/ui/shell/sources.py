"""The sidebar's ways to open a tokenizer. A failure leaves all that was loaded and typed as it was."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tok.core.errors import TokError
from tok.formats.input.file import File
from tok.formats.partial_models import MissingCompanion
from tok.sources.folders import archive
from tok.sources.folders.file_names import SIDE_FILES, model_files
from tok.sources.load import is_companion
from tok.sources.remote import hub
from tok.sources.remote.downloads import allowed_downloads, is_allowed
from tok.sources.remote.openai import ENCODINGS
from tok.sources.titles import FAMOUS, title
from tok.tokenizer import Tokenizer
from tok.ui.state import library
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import pop_widget, session, set_widget, workspace
from tok.ui.widgets import controls, messages

_HUB_ADDRESS = re.compile(
    r"(?:https?://)?(?:huggingface\.co|hf\.co)/([^/?#]+(?:/[^/?#]+)?)(?:/(?:tree|blob)/([^/?#]+))?"
)
# The model that each transformers class was made for.
_USUAL_MODELS = {"XLMRoberta": FAMOUS["XLM-R"], "SpeechT5": "hf:microsoft/speecht5_tts"}


def hub_name(typed: str) -> str:
    """
    >>> hub_name(" google-t5/t5-small "), hub_name("https://huggingface.co/org/name/tree/v2")
    ('hf:google-t5/t5-small', 'hf:org/name@v2')
    """
    if typed.strip() in ENCODINGS:
        return typed.strip()
    name = typed.strip().removeprefix(hub.PREFIX)
    if match := _HUB_ADDRESS.match(name):
        name = match[1] + (f"@{match[2]}" if match[2] not in (None, "main") else "")
    return hub.PREFIX + name


def _open(status: DeltaGenerator, recipe: Recipe) -> None:
    """Progress and errors go in `status`."""
    space = workspace()
    with status, messages.shown_errors():
        with messages.progress_bar() as progress:
            try:
                session().open(recipe, progress)
            except MissingCompanion as missing:  # It waits, so that the other file can be uploaded or pasted next.
                loose = tuple(file for file in recipe.files if not file[1].startswith(archive.MAGIC))
                space.waiting = replace(recipe, files=loose) if loose else None
                kept = " This part is kept, so you can upload or paste the other now." if loose else ""
                raise TokError(f"{missing}{kept}") from None
            space.waiting = None if recipe.files else space.waiting
            progress(0.95, "Starting the tokenizer")
            _ = session().current().load_error
        st.rerun()


def _open_files(status: DeltaGenerator, name: str, files: list[File]) -> None:
    """With the file that is waiting, if these complete it."""
    space = workspace()
    waiting = [File(*file) for file in space.waiting.files] if space.waiting else []
    with suppress(TokError):  # Opening them says why.
        if waiting and len(files) == 1 and is_companion(waiting, files[0]):
            earlier = (File(f"{old.name} (earlier)", old.data) if old.name == files[0].name else old for old in waiting)
            files = [*earlier, *files]
    _open(status, Recipe.of_files(space.free_name(name), files))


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
        _open(status, workspace().recipe(wanted))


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
        names = [file.name for file in files]
        _open_files(
            status, max(model_files(names) or [name for name in names if name not in SIDE_FILES] or names), files
        )


def from_paste(status: DeltaGenerator) -> None:
    with st.form("paste", border=False):
        text = st.text_area("The text of a tokenizer file", height=110)
        pressed = st.form_submit_button("Read it")
    if pressed:
        _open_files(status, "pasted", [File("the pasted text", text.encode("utf-8", "replace"))])


def attach_model(config: Tokenizer) -> None:
    """For a config that has no model file."""
    space = workspace()
    class_name = str(config.spec.config.get("tokenizer_class"))
    usual = [name for start, name in _USUAL_MODELS.items() if class_name.startswith(start) and is_allowed(name)]
    own, listed = (
        [name for name in names if session().tokenizer(name).has_model]
        for names in (reversed(space.opened), library.listed_names())
    )
    with st.container(border=True):
        choice = st.selectbox(
            "This config has no model file. Attach one:",
            list(dict.fromkeys([*usual, *own, *library.offered().values(), *listed])),
            format_func=title,
            accept_new_options=True,
            key=f"model-{config.name}",
            help="Pick one, or type a Hub name. To use your own file, upload it first.",
        )
        pressed = st.button("Attach", type="primary")
    if pressed and not choice:
        messages.error("No model file is chosen. Pick one from the list.")
    elif pressed:
        model = choice if choice in space.names() else hub_name(choice)
        name, layers = f"{model},{config.name}", (space.recipe(model), space.recipe(config.name))
        _open(st.container(), Recipe(name, layers=() if library.is_public(name) else layers))
