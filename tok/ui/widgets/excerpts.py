"""A text that is too long to draw is taken a part at a time."""

import streamlit as st

from tok.core import limits
from tok.ui.state.choices import EXCERPT, Choice
from tok.ui.widgets import fields

PART_CHARACTERS = 400


def part_of(text: str, choice: Choice[int], caption: str) -> slice:
    """The part that the visitor has paged to. A part ends before a space, if it can."""
    starts = [0]
    while len(text) - starts[-1] > PART_CHARACTERS:
        end = starts[-1] + PART_CHARACTERS
        space = max(text.rfind(blank, end - PART_CHARACTERS // 2, end) for blank in " \n")
        starts.append(space if space > 0 else end)
    with st.container():
        part = fields.pager(len(starts), choice, caption, size=1).start if starts[1:] else 0
    return slice(starts[part], [*starts, len(text)][part + 1])


def excerpt(text: str) -> str:
    limits.check_editor_text(text)
    return text[part_of(text, EXCERPT, "A long text is explained in parts, each tokenized alone. This is part")]
