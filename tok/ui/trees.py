"""The parts of the Merge trees page."""

from functools import partial

import streamlit as st

from tok.analysis.differences import disagreements
from tok.analysis.merge_list import merge_list, search_merges
from tok.explain.merges import MergeTrace, trace_token
from tok.explain.trace import merge_trace
from tok.model.errors import TokError
from tok.model.labels import label
from tok.model.words import count, shorten
from tok.render.tables import merges_table
from tok.render.tree_story import node_card, story
from tok.render.tree_svg import numbered, tree_svg
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui import components, controls, messages, sharing, texts
from tok.ui.workspace import workspace

MOST_CHARACTERS = 500
_MOST_TOKEN_BYTES = 2000


def _open_token(event: components.Event) -> None:
    if isinstance(event.get("open"), int):
        workspace().tree_token = event["open"]


def inputs(tokenizer: Tokenizer) -> None:
    """A text or a token's id. Whichever was changed last is drawn."""
    space = workspace()

    def typed() -> None:
        space.tree_token = None

    def numbered_token() -> None:
        space.tree_token = st.session_state["tree-token"]

    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="tree-text-box"):
            components.editor(space.tree_text, "tree-editor", "Text to draw", on_typed=typed)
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
        sharing.share(tokenizer, space.tree_text.text, token_id=space.tree_token)
    texts.give_back(space.tree_text, "tree")


def _against_longest_match(tokenizer: Tokenizer, text: str) -> str:
    merged, longest = (tokenizer.in_mode(mode).encode(text) for mode in ("bpe", "longest-match"))
    places = disagreements(merged, longest)
    if not places:
        return ""
    ours, theirs = places[0]
    stretch = text.encode()[merged.spans[ours[0]][0] : merged.spans[ours[-1]][1]]
    return (
        f"This is merge order. Longest match cuts {shorten(label(stretch))} as "
        f"{' '.join(str(longest.ids[at]) for at in theirs)}, not {' '.join(str(merged.ids[at]) for at in ours)}"
        + (f", and differs in {count(len(places) - 1, 'more place')}." if places[1:] else ".")
    )


def _trace(tokenizer: Tokenizer, text: str, token_id: int | None) -> tuple[MergeTrace, str]:
    """The trace, and a remark on it where one is needed."""
    if token_id is None:
        drawn = text[:MOST_CHARACTERS]
        trace = merge_trace(tokenizer, drawn)
        remark = f"Only the first {MOST_CHARACTERS} characters are drawn. " * (drawn != text)
        if tokenizer.declared.base.modes:
            remark += _against_longest_match(tokenizer, drawn)
        return trace, remark

    token = tokenizer.token(token_id)
    if len(token.bytes) > _MOST_TOKEN_BYTES:
        raise TokError(
            f"Token {token_id} has {len(token.bytes):,} bytes, and a tree shows {_MOST_TOKEN_BYTES:,} at most. "
            "Pick another."
        )
    trace = trace_token(tokenizer, token_id)
    if trace.ids != [token_id]:
        return trace, (
            f"Merges never build token {token_id} ({shorten(token.label)}): its own bytes merge into "
            f"{count(len(trace.ids), 'other token')}, as drawn here."
        )
    leaf = " No merge builds it: it is a leaf." * (not trace.steps)
    if trace.looked_up:
        leaf = " No merges lead to it: it is only ever looked up as a whole word."
    return trace, f"This is token {token_id} ({shorten(token.label)}).{leaf} Type in the box to draw a text again."


def _showpiece(tokenizer: Tokenizer) -> int | None:
    """An early token that is long enough to make a tree worth looking at."""
    rows = merge_list(tokenizer)[:2000]
    return max(rows, key=lambda row: min(len(row.result.bytes), 10)).result.id if rows else None


def tree(tokenizer: Tokenizer) -> None:
    space = workspace()
    subject = (tokenizer, space.tree_text.text[: MOST_CHARACTERS + 1], space.tree_token)
    trace, remark = space.remember("trace", subject, lambda: _trace(*subject))
    with st.container(key="tree-remark"):
        if remark:
            messages.info(remark)
        elif not trace.leaves:
            messages.info("There is nothing to draw yet. Type a text, or give a token's id.")
        elif not trace.steps and not trace.looked_up and (showpiece := _showpiece(tokenizer)) is not None:
            messages.info(f"{title(tokenizer.name)} has no merge that applies to this text.")
            st.button("Draw one of its own tokens", on_click=_open_token, args=({"open": showpiece},))
    if trace.leaves:
        player(tokenizer, trace, subject, "tree")


def player(tokenizer: Tokenizer, trace: MergeTrace, subject: object, key: str) -> None:
    """`subject` changes whenever the trace does."""
    space = workspace()
    picked: list[int] = space.remember("picked node", subject, list)
    nodes = list(numbered(trace))

    def heard(event: components.Event) -> None:
        if "pick" in event:
            picked[:] = [event["pick"]] if event["pick"] in range(len(nodes)) else []
        if key != "tree" and "open" in event:  # From a lesson, a token's own tree is on another page.
            with messages.shown_errors():
                space.add(tokenizer)
                space.tree_mode, space.going_to = "bpe", "merges"
        _open_token(event)

    data = space.remember("tree", subject, lambda: {"svg": tree_svg(trace), **story(tokenizer, trace)})
    card = (
        {"picked": picked[0], "card": node_card(tokenizer, nodes[picked[0]])}
        if picked
        else {"picked": None, "card": ""}
    )
    components.mount("tree", key, data | card | {"file": controls.file_name(tokenizer, "tree")}, heard)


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
