"""The inputs of the Merge trees page, the tree, and the table of all merges."""

from functools import partial

import streamlit as st

from tok.analysis.vocabulary.merge_list import merge_list, search_merges
from tok.render.merges.table import merges_table
from tok.render.merges.tree_view import MOST_CHARACTERS, TreeView, tree_view
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.live import LiveView
from tok.ui.state.session import bound, session, workspace
from tok.ui.widgets import components, controls, messages, share, texts


def _open_token(event: components.Event) -> None:
    if isinstance(event.get("open"), int):
        workspace().tree_token = event["open"]


def inputs(tokenizer: Tokenizer) -> None:
    """A text or a token's id. Whichever was changed last is drawn."""
    space = workspace()
    with texts.editor_row(space.tree_text, "tree", "Text to draw", on_typed=space.show_tree_text):
        token = bound("tree-token", space.tree_token, partial(setattr, space, "tree_token"))
        st.number_input(
            "Token id", 0, value=None, placeholder="or a token id", label_visibility="collapsed", width=165, **token
        )
        controls.mode_switch(tokenizer, "tree-mode", partial(setattr, space, "tree_mode"))
        share.share([tokenizer], space.tree_text.text, token_id=space.tree_token)


def _showpiece(tokenizer: Tokenizer) -> int | None:
    """An early token that is long enough to make a tree worth looking at."""
    rows = merge_list(tokenizer)[:2000]
    return max(rows, key=lambda row: min(len(row.result.bytes), 10)).result.id if rows else None


def tree(tokenizer: Tokenizer, *, is_alone: bool) -> None:
    visitor, space = session(), workspace()

    def current() -> TreeView:
        text = space.tree_text.text[: MOST_CHARACTERS + 1]
        return visitor.remember("tree", tree_view, tokenizer, text, space.tree_token)

    view = current()
    trace = view.trace
    with st.container(key="tree-remark"):
        if view.remark:
            messages.info(view.remark)
        elif not trace.leaves:
            messages.info("There is nothing to draw yet. Type a text, or give a token's id.")
        elif not trace.steps and not trace.looked_up and (showpiece := _showpiece(tokenizer)) is not None:
            messages.info(f"{title(tokenizer.name)} has no merge that applies to this text.")
            st.button("Draw one of its own tokens", on_click=_open_token, args=({"open": showpiece},))

    def shown() -> LiveView:
        now = current()
        return LiveView(now.data(), (now.remark, bool(now.trace.leaves), bool(now.trace.steps or now.trace.looked_up)))

    def heard(event: components.Event) -> None:
        if "pick" in event:
            current().pick(event["pick"])
        _open_token(event)

    if trace.leaves:
        components.mount_live(
            "tree", "tree", space.tree_text, shown, heard, on_typed=space.show_tree_text, is_alone=is_alone
        )


def all_merges(tokenizer: Tokenizer) -> None:
    st.subheader("All merges", anchor=False)
    if tokenizer.merges is None:
        st.caption("This format stores no merge list. Each token's merge is found by replaying the scores or ranks.")
    query = controls.search_box(
        "Search the merges", "Search by text, hex (E0 A4), id or rank", key="merge-search", type="search"
    )
    with st.spinner("Listing the merges…"):
        rows = session().remember("merges", lambda *_: search_merges(merge_list(tokenizer), query), tokenizer, query)
    window = controls.pager(len(rows), "merge-page", "merge", size=15, of=(tokenizer.name, query))
    if rows:
        components.show(merges_table(rows[window]), "merge-table", _open_token)
