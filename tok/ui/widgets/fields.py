"""Controls whose value is a `Choice`, and so is kept and linked. Each gives its present value."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from tok.core.text.wording import count
from tok.ui.state.choices import Choice
from tok.ui.state.session import bound, session, workspace

Value = TypeVar("Value")
Titles = Mapping[str, str] | Iterable[str]
"""Each option's title, or options that are their own titles."""


def linked(choice: Choice[Any], value: object, options: object = None) -> dict[str, Any]:
    """The arguments for any widget that shows `value` and sets the choice."""
    return bound(choice.key, value, partial(workspace().__setitem__, choice), options)


def toggle(label: str, choice: Choice[Any], usual: bool = False, **options: Any) -> bool:
    """`usual` holds for a choice whose default is None."""
    is_on = usual if workspace()[choice] is None else bool(workspace()[choice])
    st.toggle(label, **linked(choice, is_on), **options)
    return is_on


def expander(label: str, choice: Choice[bool]) -> Any:
    return st.expander(label, **linked(choice, workspace()[choice], label))


def _one_of(widget: Callable[..., Any], label: str, choice: Choice[Any], titles: Titles, usual: str | None) -> Any:
    named = dict(titles) if isinstance(titles, Mapping) else {each: each for each in titles}
    value = workspace()[choice] if workspace()[choice] in named else usual
    widget(label, list(named), format_func=named.__getitem__, **linked(choice, value, named))
    return value


def select(label: str, choice: Choice[Any], titles: Titles, usual: str | None = None, **options: Any) -> str:
    """A menu. Until one is chosen that it has, `usual` is, or else the first."""
    return str(_one_of(partial(st.selectbox, **options), label, choice, titles, usual or next(iter(titles))))


def select_any(label: str, choice: Choice[Any], titles: Titles, widget: Any = st.selectbox, **options: Any) -> Any:
    """One of them, or None."""
    return _one_of(partial(widget, index=None, **options), label, choice, titles, None)


def buttons(label: str, choice: Choice[Any], titles: Titles, usual: str | None = None, **options: Any) -> str:
    """As `select`, in a row of buttons."""
    widget = partial(st.segmented_control, required=True, **{"label_visibility": "collapsed"} | options)
    return str(_one_of(widget, label, choice, titles, usual or next(iter(titles))))


def several(
    label: str, choice: Choice[list[str]], names: Iterable[str], widget: Any = st.multiselect, **options: Any
) -> list[str]:
    offered = list(names)
    chosen = [name for name in dict.fromkeys(workspace()[choice]) if name in offered]
    widget(label, offered, **linked(choice, chosen, offered), **options)
    return chosen


def search_box(label: str, choice: Choice[str], placeholder: str, **options: Any) -> str:
    """A text box that reports as one types."""
    options.setdefault("label_visibility", "collapsed")
    st.text_input(label, placeholder=placeholder, live=True, **linked(choice, workspace()[choice]), **options)
    return workspace()[choice]


def number(label: str, choice: Choice[Value], **options: Any) -> Value:
    """It has no bounds, since past one Streamlit would keep the last number and the page would go on with that."""
    space = workspace()
    options = {"step": 1, **({"value": None} if choice.default is None else {}), **options}
    st.number_input(label, **linked(choice, space[choice]), **options)
    return space[choice]


def pager(total: int, choice: Choice[int], noun: str, *, size: int = 25, of: object = None) -> slice:
    """Which rows to draw. With a `size` of 1, `noun` starts the caption.

    It goes back to the first page when `of`, the thing being paged, changes.
    """
    pages = max(1, -(-total // size))
    session().reset_for((of, total), choice)
    page = min(max(workspace()[choice], 1), pages)
    with st.container(horizontal=True, vertical_alignment="center"):
        if pages > 1:
            st.number_input("Page", 1, pages, width=150, label_visibility="collapsed", **linked(choice, page, pages))
        first = (page - 1) * size
        shown = f"Page {page:,} of {pages:,}: {first + 1:,} to {min(total, first + size):,} of " if pages > 1 else ""
        st.caption(f"{noun} {page:,} of {pages:,}" if size == 1 else shown + count(total, noun), width="content")
    return slice(first, first + size)
