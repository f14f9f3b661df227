"""The first tab of the Special tokens page."""

from collections import Counter
from functools import partial
from typing import get_args

import streamlit as st

from tok.analysis.vocabulary.added_tokens import Sort, settings, side_by_side, sort_of
from tok.render.special import tables
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.check import report
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, controls, messages

_PARTNERS = ("xlmr-language-tags", "speecht5-nepali")


def overview(tokenizer: Tokenizer) -> None:
    if tokenizer.added_tokens:
        _added_tokens(tokenizer)
    else:
        controls.offer(
            f"{title(tokenizer.name)} has no special or added tokens: its files give an id to none. speecht5-nepali "
            "has many.",
            "speecht5-nepali",
        )

    st.subheader("The id space", anchor=False)
    components.show(tables.id_space(tokenizer), "id-space")

    st.subheader("How a text is wrapped", anchor=False)
    with messages.shown_errors():
        components.show(tables.wrapping(tokenizer), "wrapping")

    st.subheader("Side by side", anchor=False)
    _beside_another(tokenizer)

    if settings(tokenizer):
        st.subheader("Other settings", anchor=False)
        components.show(tables.settings_table(tokenizer), "settings")


@messages.fragment
def _added_tokens(tokenizer: Tokenizer) -> None:
    tokens = tokenizer.added_tokens
    tally = Counter(map(sort_of, tokens))
    with st.container(horizontal=True, vertical_alignment="center"):
        sort = st.segmented_control(
            "Show",
            ["all", *get_args(Sort)],
            default="all",
            required=True,
            format_func=lambda name: f"{name.capitalize()} ({len(tokens) if name == 'all' else tally[name]:,})",
            key=f"sort-{tokenizer.name}",
            label_visibility="collapsed",
        )
        query = st.text_input(
            "Search", placeholder="Text or id", type="search", live=True, label_visibility="collapsed", width=150
        )
        shown = [t for t in tokens if sort in ("all", sort_of(t)) and (query in t.content or query == str(t.id))]
    table = st.container()
    window = controls.pager(len(shown), "added-page", "token", size=12, of=(tokenizer.name, sort, query))
    if shown:
        with table:
            html = tables.added_table(shown[window], report.token_findings(tokenizer, added_only=True))
            components.show(html, "added", partial(report.badge_clicked, tokenizer))
    st.caption(
        "A **special** token is a signal to the model. A **marker** looks like one but is not flagged special, so it "
        "stays in decoded text. **Ordinary text** was added to extend the vocabulary."
    )


@messages.fragment
def _beside_another(tokenizer: Tokenizer) -> None:
    space = workspace()

    def changed() -> None:
        space.beside = st.session_state["beside"]

    others = [name for name in space.names() if name != tokenizer.name]
    st.session_state["beside"] = next(name for name in (space.beside, *_PARTNERS) if name in others)
    name = st.selectbox("Compare with", others, key="beside", format_func=title, on_change=changed, width=420)
    other = space.get(name)
    pairings = side_by_side(tokenizer, other)
    window = controls.pager(len(pairings), "beside-page", "token", size=12, of=(tokenizer.name, name))
    if pairings:
        components.show(tables.side_by_side_table(tokenizer, other, pairings[window]), "beside-table")
