"""The buttons of a list that a visitor adds rows to."""

from collections.abc import Callable
from functools import partial

from tok.ui.state.draft import MOST_ROWS, AnyRow, Rows
from tok.ui.widgets import controls


def add_button(rows: Rows[AnyRow], label: str, new: Callable[[], AnyRow]) -> None:
    is_full = len(rows.numbered) >= MOST_ROWS
    controls.button(label, lambda: rows.add(new()), "add-row", icon=":material/add:", disabled=is_full)


def remove_button(rows: Rows[AnyRow], number: int, key: str, title: str) -> None:
    remove, is_last = partial(rows.remove, number), len(rows.numbered) < 2
    controls.button(":material/close:", remove, key, help=title, type="tertiary", disabled=is_last)
