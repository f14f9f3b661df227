"""Lists that a visitor adds rows to. A row keeps its number, which keys its widgets."""

from typing import TypeVar

import streamlit as st

Row = TypeVar("Row")
_MOST_ROWS = 30


def add_button(rows: dict[int, Row], label: str, new: Row) -> None:
    def add() -> None:
        rows[max(rows) + 1] = new

    st.button(label, icon=":material/add:", on_click=add, disabled=len(rows) >= _MOST_ROWS)


def remove_button(rows: dict[int, Row], number: int, key: str, title: str) -> None:
    """The last row stays."""

    def remove() -> None:
        if len(rows) > 1:  # A double click comes twice.
            rows.pop(number, None)

    st.button(":material/close:", key=key, help=title, type="tertiary", on_click=remove, disabled=len(rows) < 2)
