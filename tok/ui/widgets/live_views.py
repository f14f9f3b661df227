"""Components that follow a text box without a rerun, by the fast path of `tok/ui/state/live.py`.

The functions that they are given also run outside a rerun, so those must call nothing of Streamlit's.
"""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from tok.render.common.markup import Html
from tok.ui.state.draft import Draft
from tok.ui.state.live import LiveView
from tok.ui.state.long_texts import Pending
from tok.ui.state.session import session
from tok.ui.widgets import components
from tok.ui.widgets.components import Event

_WAITING = LiveView({"waiting": "Pending: the whole text is being tokenized…"}, Pending)


def mount(
    name: str,
    key: str,
    follows: Sequence[Draft],
    shown: Callable[[], LiveView],
    on_event: Callable[[Event], None] | None = None,
    **options: Any,
) -> None:
    """If any view follows a box, all that the page shows of its text must be in such views, or in their `beside`."""
    visitor = session()
    channel, jobs = visitor.channel, visitor.long_texts.jobs
    turn = channel.turns = channel.turns + 1

    def stamped() -> LiveView:
        stamps, ended = {draft.id: draft.stamp for draft in follows}, jobs.ended
        try:
            data, beside = shown()
        except Pending:
            data, beside = _WAITING
        is_pending = jobs.is_busy or jobs.ended != ended
        about = {"key": key, "turn": turn, "stamps": stamps, "ended": ended if is_pending else None}
        return LiveView({"shown": data, **about}, beside)

    def answer() -> dict[str, Any]:
        with visitor.outside_a_run():
            data, beside = stamped()
        return data | {"rerun": beside is not Pending and beside != drawn_beside}

    data, drawn_beside = stamped()
    channel.views[key] = answer
    components.mount(name, key, data | {"channel": channel.address}, on_event, **options)


def show(
    key: str,
    follows: Sequence[Draft],
    html: Callable[[], Html | str],
    on_event: Callable[[Event], None] | None = None,
    *,
    beside: Callable[[], object] = lambda: None,
    reveal: bool | str | None = None,
    **options: Any,
) -> None:
    """As `components.show`. While its HTML is empty, it takes no room."""
    mount("view", key, follows, lambda: LiveView({"html": html(), "reveal": reveal}, beside()), on_event, **options)


def watch(key: str, follows: Sequence[Draft], beside: Callable[[], object] = lambda: None) -> None:
    """It draws nothing, and a keystroke needs a rerun only if it changes `beside`."""
    with st.container(key=f"{key}-watch-remark"):
        show(f"{key}-watch", follows, str, beside=beside)
