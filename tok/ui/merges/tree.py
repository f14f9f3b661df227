"""The Merge trees page for a BPE: the tree, the same with a smaller vocabulary, and the table of all merges."""

from functools import partial

import streamlit as st

from tok.analysis.vocabulary.merge_list import merge_list, search_merges
from tok.explain.bpe.growth import growth, token_growth
from tok.render.merges.table import merges_table
from tok.render.merges.tree_view import MOST_CHARACTERS, TreeView, tree_view
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.merges.inputs import offered_text
from tok.ui.state import choices
from tok.ui.state.live import LiveView
from tok.ui.state.session import session, workspace
from tok.ui.widgets import components, controls, fields, messages
from tok.ui.widgets.vocabulary_size import size_slider


def _open_token(event: components.Event) -> None:
    if isinstance(event.get("open"), int):
        workspace().tree_token = event["open"]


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
            controls.button("Draw one of its own tokens", partial(_open_token, {"open": showpiece}), "showpiece")

    def shown() -> LiveView:
        now = current()
        has_parts = bool(now.trace.leaves), bool(now.trace.steps or now.trace.looked_up)
        subject = tokenizer, space.tree_text.text, space.tree_token
        visitor.reset_for(subject, choices.TREE_NODE)
        data, step = now.data(space[choices.TREE_NODE]), components.step_of(visitor, choices.TREE_STEP, subject)
        return LiveView(data and data | step, (now.remark, has_parts, space.tree_token, offered_text(space)))

    def heard(event: components.Event) -> None:
        if "pick" in event:
            space[choices.TREE_NODE] = event["pick"]
        _open_token(event)

    if trace.leaves:
        components.mount_live(
            "tree", "tree", space.tree_text, shown, heard, on_typed=space.show_tree_text, is_alone=is_alone
        )


def smaller_vocabulary(tokenizer: Tokenizer) -> None:
    """Of just what the tree shows."""
    visitor, space = session(), workspace()
    if space.tree_token is None:
        found = visitor.remember("growth", growth, tokenizer, space.tree_text.text[:MOST_CHARACTERS])
    elif tokenizer.has(space.tree_token):
        found = visitor.remember("growth", token_growth, tokenizer, space.tree_token)
    else:
        return
    size_slider(found, tokenizer, choices.SMALLER_STEP)


def all_merges(tokenizer: Tokenizer) -> None:
    st.subheader("All merges", anchor=False)
    if tokenizer.merges is None:
        st.caption("This format stores no merge list. Each token's merge is found by replaying the scores or ranks.")
    query = fields.search_box(
        "Search the merges", choices.MERGE_SEARCH, "Search by text, label (␣the), hex, id or rank", type="search"
    )
    with st.spinner("Listing the merges…"):
        rows = session().remember("merges", lambda *_: search_merges(merge_list(tokenizer), query), tokenizer, query)
    window = fields.pager(len(rows), choices.MERGE_PAGE, "merge", size=15, of=(tokenizer.name, query))
    if rows:
        components.show(merges_table(rows[window]), "merge-table", _open_token)
