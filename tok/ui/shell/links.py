"""Follows the query parameters, which docs/guide.md lists."""

from typing import Any

import streamlit as st

from tok.core.errors import TokError
from tok.core.settings import SETTING_NAMES, Settings
from tok.lessons.course import LESSONS
from tok.ui.state.session import VIEW_PARAMETERS, session, workspace
from tok.ui.state.workspace import MOST_COMPARED
from tok.ui.widgets import messages

_SWITCHES: dict[str, Any] = {"true": True, "false": False}


def _follow_to_learn(lesson: str | None, text: str | None) -> None:
    """A text is for the lesson's figure, or with no lesson, for the stepped trainer."""
    space = workspace()
    if lesson in [str(number) for number in range(1, len(LESSONS) + 1)]:
        space.lesson = int(str(lesson))
        space.tabs["learn-tab"] = "Lessons"
        if text is not None:
            space.lesson_texts[space.lesson - 1].replace(text)
    elif lesson is not None:
        messages.warning(f"The link names a lesson that does not exist. Pick one from 1 to {len(LESSONS)}.")
    elif text is not None:
        space.stepped_text.replace(text)
        space.tabs["learn-tab"] = "Train step by step"


def follow_link(page: str) -> None:
    """Once for each link, so that it never undoes what the visitor does afterwards."""
    visitor, space, query = session(), workspace(), st.query_params
    link = {name: query.get_all(name) for name in (*VIEW_PARAMETERS, "lesson") if name in query}
    # A page switch empties the query and the Back button restores it, which is not a new link.
    if not link or link == visitor.followed_query:
        return
    names, mode, text = link.get("tokenizer", [])[:MOST_COMPARED], query.get("mode"), query.get("text")
    if page == "learn":
        _follow_to_learn(query.get("lesson"), text)
    elif text is not None:
        {"merges": space.tree_text, "check": space.check_text}.get(page, space.text).replace(text)

    opened = []
    for name in dict.fromkeys(filter(None, names)):
        with messages.shown_errors(), messages.progress_bar() as progress:
            visitor.open(space.recipe(name), progress)
            opened.append(name)
    if opened:
        space.activate(opened[0])
    if len(opened) > 1:
        space.compare(opened)
        space.beside = opened[1]
    if any(names) and not opened:  # The rest of the link is about a tokenizer that is not there.
        visitor.followed_query = link
        return
    if changes := {name: _SWITCHES.get(query[name], query[name]) for name in SETTING_NAMES if name in query}:
        with messages.shown_errors():
            visitor.change_settings(space.active, Settings(**changes))
    if mode:
        try:
            space.mode = visitor.tokenizer(space.active).in_mode(mode).algorithm
            space.tree_mode = mode if page == "merges" else space.tree_mode
        except TokError as failure:
            messages.warning(str(failure))
    if page == "merges" and (token := query.get("token")):
        if token.isdecimal() and len(token) < 12:
            space.tree_token = int(token)
        else:
            messages.warning("The link's token is not an id, so the text is drawn. Give a whole number.")
    visitor.followed_query = link
