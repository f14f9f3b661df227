"""Paging through rows, or through the parts of a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st

from tok.core.text.wording import count
from tok.render.common.markup import Html, class_list, tag
from tok.ui.state.choices import Choice
from tok.ui.state.draft import Draft
from tok.ui.state.session import session, workspace
from tok.ui.widgets import fields, live_views


@dataclass(frozen=True)
class Page:
    number: int
    """From 1."""
    size: int
    total: int
    """The rows on all pages."""

    @property
    def pages(self) -> int:
        return max(1, -(-self.total // self.size))

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)

    def caption(self, noun: str) -> str:
        """With a `size` of 1, `noun` starts it.

        >>> Page(2, 50, 70).caption("token"), Page(2, 1, 7).caption("This is part")
        ('Page 2 of 2: 51 to 70 of 70 tokens', 'This is part 2 of 7')
        """
        if self.size == 1:
            return f"{noun} {self.number:,} of {self.pages:,}"
        shown = f"{self.rows.start + 1:,} to {min(self.total, self.rows.stop):,}"
        return (f"Page {self.number:,} of {self.pages:,}: {shown} of " if self.pages > 1 else "") + count(
            self.total, noun
        )


def chosen_page(total: int, choice: Choice[int], size: int, of: object) -> Page:
    """It goes back to the first when `of`, the thing being paged, changes."""
    session().reset_for(of, choice)
    return Page(min(max(workspace()[choice], 1), Page(1, size, total).pages), size, total)


def pager(total: int, choice: Choice[int], noun: str, *, size: int = 25, of: object = None) -> slice:
    """Draw the pager, and give the rows to draw."""
    page = chosen_page(total, choice, size, (of, total))
    with st.container(horizontal=True, vertical_alignment="center"):
        if page.pages > 1:
            linked = fields.linked(choice, page.number, page.pages)
            st.number_input("Page", 1, page.pages, width=150, label_visibility="collapsed", **linked)
        st.caption(page.caption(noun), width="content")
    return page.rows


def live_pager(choice: Choice[int], noun: str, follows: Sequence[Draft], current: Callable[[], Page]) -> None:
    """For rows that change as one types. Its box has no upper bound, and a style hides it while there is one page."""

    def caption() -> Html | str:
        page = current()
        classes = class_list("quiet page-caption", one_page=page.pages == 1)
        return "" if page.size == page.pages == 1 else tag("span", page.caption(noun), class_=classes)

    with st.container(horizontal=True, vertical_alignment="center", key=f"{choice.key}-live-pager"):
        st.number_input("Page", 1, width=150, label_visibility="collapsed", **fields.linked(choice, current().number))
        live_views.show(f"{choice.key}-caption", follows, caption, beside=lambda: current().number, width="content")
