"""The first tab of the Special tokens page."""

from collections import Counter
from functools import partial
from typing import get_args

import streamlit as st

from tok.analysis.vocabulary.added_tokens import Sort, config_entries, matches, paired_added_tokens, sort_of
from tok.core.token import AddedToken
from tok.render.common.added_tokens import side_by_side_table
from tok.render.common.figure import as_figure
from tok.render.special import tables
from tok.render.special.token_list import token_list
from tok.render.special.wrapping import wrapping
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state import choices
from tok.ui.state.session import bound, session, workspace
from tok.ui.widgets import components, controls, fields, messages
from tok.ui.widgets.findings import badge_clicked, token_findings

_PARTNERS = ("xlmr-language-tags", "speecht5-nepali")
_PAGE = 12


def overview(tokenizer: Tokenizer) -> None:
    if tokenizer.added_tokens:
        _added_tokens(tokenizer)
    else:
        controls.offer(
            f"{title(tokenizer.name)} has no special or added tokens: its files give an id to none.", "demo-bpe"
        )

    st.subheader("A text, as the model gets it", anchor=False)
    with messages.shown_errors():
        components.show(as_figure(wrapping(tokenizer, workspace().text.text), "wrapping"), "wrapping")

    st.subheader("The id space", anchor=False)
    st.caption("Short ranges are drawn wider than they are.")
    components.show(as_figure(tables.id_space(tokenizer), "id-space"), "id-space")

    st.subheader("Side by side", anchor=False)
    _beside_another(tokenizer)

    if config_entries(tokenizer):
        st.subheader("Other settings", anchor=False)
        components.show(tables.settings_table(tokenizer), "settings")


def _filtered(tokenizer: Tokenizer) -> tuple[list[AddedToken], object]:
    """Draw the filters, and give the tokens that pass them, with what was asked for."""
    tokens = tokenizer.added_tokens
    tally = Counter(map(sort_of, tokens))
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {name: f"{name.capitalize()} ({tally[name]:,})" for name in get_args(Sort) if tally[name]}
        sort = fields.buttons("Show", choices.ADDED_SORT, {"all": f"All ({len(tokens):,})", **titles}, wrap=True)
        query = fields.search_box("Search", choices.ADDED_SEARCH, "Text or id", type="search", width=150)
    found = [token for token in tokens if sort in ("all", sort_of(token)) and matches(token, query)]
    return found, (tokenizer.name, sort, query)


@messages.fragment
def _added_tokens(tokenizer: Tokenizer) -> None:
    """A list that fits on one page needs no controls."""
    is_long = len(tokenizer.added_tokens) > _PAGE
    shown, wanted = _filtered(tokenizer) if is_long else (tokenizer.added_tokens, None)
    place = st.container()
    if is_long:
        shown = shown[fields.pager(len(shown), choices.ADDED_PAGE, "token", size=_PAGE, of=wanted)]
    if shown:
        with place:
            html = token_list(tokenizer, shown, token_findings(tokenizer, added_only=True))
            components.show(html, "added", partial(badge_clicked, tokenizer))


@messages.fragment
def _beside_another(tokenizer: Tokenizer) -> None:
    space = workspace()
    others = [name for name in space.names() if name != tokenizer.name]
    name = next(name for name in (space.beside, *_PARTNERS) if name is not None and name in others)
    st.selectbox(
        "Compare with",
        others,
        format_func=title,
        width=420,
        **bound("beside", name, partial(setattr, space, "beside"), others),
    )
    other = session().tokenizer(name)
    pairings = paired_added_tokens(tokenizer, other)
    window = fields.pager(len(pairings), choices.BESIDE_PAGE, "token", size=_PAGE, of=(tokenizer.name, name))
    if pairings:
        components.show(side_by_side_table(tokenizer, other, pairings[window]), "beside-table")
