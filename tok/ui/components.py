"""The bridge to the JavaScript in `assets/web/`. HTML reaches it only from `tok.render`, which escapes it."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import streamlit as st

from tok.home import app_folder, asset
from tok.model import limits
from tok.model.errors import TokError
from tok.render.markup import Html
from tok.ui.live import Shown
from tok.ui.workspace import Draft, workspace

Event = dict[str, Any]
_STEPPER = "<!-- stepper -->"
# The scripts that are put in front of a component's own.
_HELPERS = {
    "view": ("keys", "live"),
    "highlight": ("live",),
    "scene": ("keys", "live", "stepper"),
    "tree": ("live", "stepper"),
    "growth": ("stepper",),
}
_STYLES = (
    "page.css",
    "tokens.css",
    "running.css",
    "tables.css",
    "editor.css",
    "highlight.css",
    "stepper.css",
    "tree.css",
    "findings.css",
    "explain.css",
    "lessons.css",
    "compare.css",
)


@cache
def _web(name: str) -> str:
    return asset("web", name).read_text(encoding="utf-8")


def add_styles() -> None:
    """Once for each page, so that a keystroke does not carry them again."""
    st.html(f"<style>{''.join(map(_web, _STYLES))}</style>")


@cache
def _source(name: str) -> dict[str, str]:
    script = "".join(_web(f"{part}.js") for part in (*_HELPERS.get(name, ()), name))
    return {"html": _web(f"{name}.html").replace(_STEPPER, _web("stepper.html")), "js": script}


def _component(name: str) -> Any:
    return st.components.v2.component(f"tok_{name.replace('-', '_')}", **_source(name), isolate_styles=False)


def mount(name: str, key: str, data: dict[str, Any], on_event: Callable[[Event], None] | None = None) -> None:
    """Draw a component. `on_event` hears what its script sends, before the next run."""

    def changed() -> None:
        event = st.session_state[key].get("event")
        if on_event and isinstance(event, dict):
            with suppress(TokError):  # The run that follows meets it too, and shows it.
                on_event(event)

    _component(name)(key=key, data=data, on_event_change=changed)
    follow_through()


def mount_live(
    name: str,
    key: str,
    draft: Draft,
    shown: Callable[[], Shown],
    on_event: Callable[[Event], None] | None = None,
    *,
    on_typed: Callable[[], None] | None = None,
    is_alone: bool = True,
) -> None:
    """A component that the page's editor redraws without a rerun, if it `is_alone` in showing the text.

    `shown` then runs outside a rerun, so it must call nothing of Streamlit's.
    """

    def stamped() -> Shown:
        stamps = {"revision": draft.revision, "stamp": draft.stamp}
        data, beside = shown()
        return Shown(data and data | stamps, beside)

    def answer(typed: object) -> dict[str, Any]:
        if draft.take(typed) and on_typed:
            on_typed()
        data, beside = stamped()
        return data | {"rerun": beside != drawn.beside}

    drawn, line = stamped(), workspace().lines[key]
    line.answer = answer
    mount(name, key, drawn.data | {"line": line.address if is_alone else None}, on_event)


def follow_through() -> None:
    """Go to the page that a click has asked for."""
    space = workspace()
    page, space.going_to = space.going_to, None
    if page:
        st.switch_page(app_folder() / "pages" / f"{page}.py")


def show(
    html: Html, key: str, on_event: Callable[[Event], None] | None = None, *, reveal: bool | str | None = None
) -> None:
    """Static HTML. A click on a `data-open` button is sent as `{"open": id}`, and one on `data-send` likewise.

    `reveal` scrolls it into view, or the part of it that a selector picks.
    """
    mount("view", key, {"html": html, "reveal": reveal}, on_event)


def editor(
    draft: Draft,
    key: str,
    label: str,
    *,
    rows: int = 1,
    placeholder: str = "",
    on_typed: Callable[[], None] | None = None,
) -> None:
    """A text box that reports every keystroke. Streamlit's own stays silent until it loses the focus."""

    def typed() -> None:
        draft.just_typed = draft.take(st.session_state[key].get("draft"))
        if draft.just_typed and on_typed:
            on_typed()

    data = {
        "label": label,
        "rows": rows,
        "placeholder": placeholder,
        "limit": limits.EDITOR_CHARACTERS,
        "revision": draft.revision,
        # The browser needs the text only when it draws the box afresh.
        "text": None if draft.just_typed else draft.text,
    }
    draft.just_typed = False
    _component("editor")(key=key, data=data, on_draft_change=typed)
