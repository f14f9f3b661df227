"""The sidebar's ways to open a tokenizer. A failure leaves all that was loaded and typed as it was."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tok.core.errors import TokError
from tok.formats.input.file import File
from tok.formats.partial_models import MissingCompanion
from tok.sources.folders import archive
from tok.sources.folders.listing import PART_MARK, SeveralTokenizers
from tok.sources.load import is_companion
from tok.sources.remote import hub
from tok.sources.remote.downloads import allowed_downloads, is_allowed
from tok.sources.remote.openai import ENCODINGS
from tok.sources.runtimes import named_class
from tok.sources.titles import FAMOUS, title
from tok.tokenizer import Tokenizer
from tok.ui.state import library
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import pop_widget, session, set_widget, workspace
from tok.ui.widgets import controls, messages

_HUB_ADDRESS = re.compile(
    r"(?:https?://)?(?:huggingface\.co|hf\.co)/([^/?#]+(?:/[^/?#]+)?)(?:/blob/([^/?#]+)|/tree/([^/?#]+)/?([^?#]*))?"
)
_MOST_CHOICES = 12
# The model that each built-in config was made for.
_USUAL_MODELS = {"xlmr-language-tags": FAMOUS["XLM-R"], "speecht5-nepali": "hf:microsoft/speecht5_tts"}


def hub_name(typed: str) -> str:
    """
    >>> hub_name(" google-t5/t5-small "), hub_name("https://huggingface.co/org/name/tree/v2")
    ('hf:google-t5/t5-small', 'hf:org/name@v2')
    """
    if typed.strip() in ENCODINGS:
        return typed.strip()
    name = typed.strip().removeprefix(hub.PREFIX)
    if match := _HUB_ADDRESS.match(name):
        revision, folder = match[2] or match[3] or "main", match[4]
        name = match[1] + (f"@{revision}" if revision != "main" else "") + (PART_MARK + folder if folder else "")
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
            except SeveralTokenizers as several:
                space.to_pick = recipe, several.choices
                st.rerun()
            space.waiting, space.to_pick = None if recipe.files else space.waiting, None
            progress(0.95, "Starting the tokenizer")
            _ = session().current().load_error
        st.rerun()


def _open_files(status: DeltaGenerator, files: list[File]) -> None:
    """With the file that is waiting, if these complete it."""
    space = workspace()
    waiting = [File(*file) for file in space.waiting.files] if space.waiting else []
    with suppress(TokError):  # Opening them says why.
        if waiting and len(files) == 1 and is_companion(waiting, files[0]):
            earlier = (File(f"{old.name} (earlier)", old.data) if old.name == files[0].name else old for old in waiting)
            files = [*earlier, *files]
    _open(status, Recipe.of_files("", files))


def other_parts(recipe: Recipe, choices: Sequence[str], status: DeltaGenerator, key: str = "part") -> None:
    """A button for each of the tokenizers that one source holds."""
    for place, part in enumerate(choices[:_MOST_CHOICES]):
        if st.button(f"Open {messages.literal(part)}", key=f"{key}-{place}", size="small"):
            _open(status, recipe.with_part(part))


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
        _open_files(status, files)


def from_paste(status: DeltaGenerator) -> None:
    with st.form("paste", border=False):
        text = st.text_area("The text of a tokenizer file", height=110)
        pressed = st.form_submit_button("Read it")
    if pressed:
        _open_files(status, [File("the pasted text", text.encode("utf-8", "replace"))])


def attach_model(config: Tokenizer) -> None:
    """For a config that has no model file."""
    space = workspace()
    usual = [
        model
        for built_in, model in _USUAL_MODELS.items()
        if named_class(session().tokenizer(built_in).origin.parts) == named_class(config.origin.parts)
        and is_allowed(model)
    ]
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
