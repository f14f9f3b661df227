"""The first tab of the Special tokens page."""

from collections import Counter
from functools import partial
from typing import get_args

import streamlit as st

from tok.analysis.vocabulary.added_tokens import Sort, config_entries, paired_added_tokens, sort_of
from tok.render.common.added_tokens import side_by_side_table
from tok.render.special import tables
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.session import bound, session, workspace
from tok.ui.widgets import components, controls, messages
from tok.ui.widgets.findings import badge_clicked, token_findings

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

    if config_entries(tokenizer):
        st.subheader("Other settings", anchor=False)
        components.show(tables.settings_table(tokenizer), "settings")


@messages.fragment
def _added_tokens(tokenizer: Tokenizer) -> None:
    tokens = tokenizer.added_tokens
    tally = Counter(map(sort_of, tokens))
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {name: f"{name.capitalize()} ({tally[name]:,})" for name in get_args(Sort)}
        sort = controls.choice("Show", {"all": f"All ({len(tokens):,})", **titles}, f"sort-{tokenizer.name}")
        query = controls.search_box("Search", "Text or id", type="search", width=150)
        shown = [t for t in tokens if sort in ("all", sort_of(t)) and (query in t.content or query == str(t.id))]
    table = st.container()
    window = controls.pager(len(shown), "added-page", "token", size=12, of=(tokenizer.name, sort, query))
    if shown:
        with table:
            html = tables.added_table(shown[window], token_findings(tokenizer, added_only=True))
            components.show(html, "added", partial(badge_clicked, tokenizer))
    st.caption(
        "A **special** token is a signal to the model. A **marker** looks like one but is not flagged special, so it "
        "stays in decoded text. **Ordinary text** was added to extend the vocabulary."
    )


@messages.fragment
def _beside_another(tokenizer: Tokenizer) -> None:
    space = workspace()
    others = [name for name in space.names() if name != tokenizer.name]
    name = next(name for name in (space.beside, *_PARTNERS) if name is not None and name in others)
    st.selectbox(
        "Compare with", others, format_func=title, width=420, **bound("beside", name, partial(setattr, space, "beside"))
    )
    other = session().tokenizer(name)
    pairings = paired_added_tokens(tokenizer, other)
    window = controls.pager(len(pairings), "beside-page", "token", size=12, of=(tokenizer.name, name))
    if pairings:
        components.show(side_by_side_table(tokenizer, other, pairings[window]), "beside-table")
