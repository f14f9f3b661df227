"""Opening a tokenizer, with its progress and its errors shown in place."""

import re
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tok.core.errors import TokError
from tok.formats.partial_models import MissingCompanion
from tok.sources.folders import archive
from tok.sources.folders.listing import PART_MARK, SeveralTokenizers
from tok.sources.remote import hub
from tok.sources.remote.openai import ENCODINGS
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import session, workspace
from tok.ui.widgets import messages

_HUB_ADDRESS = re.compile(
    r"(?:https?://)?(?:huggingface\.co|hf\.co)/([^/?#]+(?:/[^/?#]+)?)(?:/blob/([^/?#]+)|/tree/([^/?#]+)/?([^?#]*))?"
)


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


def open_recipe(status: DeltaGenerator, recipe: Recipe, *, replacing: str | None = None) -> None:
    """Progress and errors go in `status`."""
    space = workspace()
    with status, messages.shown_errors():
        with messages.progress_bar() as progress:
            try:
                session().open(recipe, progress, replacing=replacing)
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
