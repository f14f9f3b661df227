"""The parts of the Merge trees page."""

from functools import partial
from typing import Any

import streamlit as st

from tok.analysis.vocabulary.merge_list import merge_list, search_merges
from tok.render.merges.tree_view import MOST_CHARACTERS, TreeView, tree_view
from tok.render.vocabulary.tables import merges_table
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.live import Shown
from tok.ui.state.workspace import Workspace, workspace
from tok.ui.widgets import components, controls, messages, share, texts


def _open_token(event: components.Event) -> None:
    if isinstance(event.get("open"), int):
        workspace().tree_token = event["open"]


def inputs(tokenizer: Tokenizer) -> None:
    """A text or a token's id. Whichever was changed last is drawn."""
    space = workspace()

    def numbered_token() -> None:
        space.tree_token = st.session_state["tree-token"]

    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="tree-text-box"):
            components.editor(space.tree_text, "tree-editor", "Text to draw", on_typed=space.show_tree_text)
        st.session_state["tree-token"] = space.tree_token
        st.number_input(
            "Token id",
            min_value=0,
            value=None,
            key="tree-token",
            placeholder="or a token id",
            on_change=numbered_token,
            label_visibility="collapsed",
            width=165,
        )
        controls.mode_switch(tokenizer, "tree-mode", partial(setattr, space, "tree_mode"))
        share.share(tokenizer, space.tree_text.text, token_id=space.tree_token)
    texts.give_back(space.tree_text, "tree")


def _showpiece(tokenizer: Tokenizer) -> int | None:
    """An early token that is long enough to make a tree worth looking at."""
    rows = merge_list(tokenizer)[:2000]
    return max(rows, key=lambda row: min(len(row.result.bytes), 10)).result.id if rows else None


def _view(space: Workspace, tokenizer: Tokenizer) -> TreeView:
    subject = tokenizer, space.tree_text.text[: MOST_CHARACTERS + 1], space.tree_token
    return space.remember("tree", subject, lambda: tree_view(*subject))


def player_data(view: TreeView) -> dict[str, Any]:
    return view.data() | {"file": controls.file_name(view.tokenizer, "tree")} if view.trace.leaves else {}


def tree(tokenizer: Tokenizer, *, is_alone: bool) -> None:
    space = workspace()
    view = _view(space, tokenizer)
    trace = view.trace
    with st.container(key="tree-remark"):
        if view.remark:
            messages.info(view.remark)
        elif not trace.leaves:
            messages.info("There is nothing to draw yet. Type a text, or give a token's id.")
        elif not trace.steps and not trace.looked_up and (showpiece := _showpiece(tokenizer)) is not None:
            messages.info(f"{title(tokenizer.name)} has no merge that applies to this text.")
            st.button("Draw one of its own tokens", on_click=_open_token, args=({"open": showpiece},))

    def shown() -> Shown:
        now = _view(space, tokenizer)
        return Shown(
            player_data(now), (now.remark, bool(now.trace.leaves), bool(now.trace.steps or now.trace.looked_up))
        )

    def heard(event: components.Event) -> None:
        if "pick" in event:
            _view(space, tokenizer).pick(event["pick"])
        _open_token(event)

    if trace.leaves:
        components.mount_live(
            "tree", "tree", space.tree_text, shown, heard, on_typed=space.show_tree_text, is_alone=is_alone
        )


def all_merges(tokenizer: Tokenizer) -> None:
    st.subheader("All merges", anchor=False)
    if tokenizer.declared.base.merges is None:
        st.caption("This format stores no merge list. Each token's merge is found by replaying the scores or ranks.")
    query = st.text_input(
        "Search the merges",
        placeholder="Search by text, hex (E0 A4), id or rank",
        key="merge-search",
        live=True,
        type="search",
        label_visibility="collapsed",
    )
    with st.spinner("Listing the merges…"):
        rows = workspace().remember("merges", (tokenizer, query), lambda: search_merges(merge_list(tokenizer), query))
    window = controls.pager(len(rows), "merge-page", "merge", size=15, of=(tokenizer.name, query))
    if rows:
        components.show(merges_table(rows[window]), "merge-table", _open_token)
