"""The vocabulary table: search, filters and export."""

from functools import partial
from typing import get_args

import pandas as pd
import streamlit as st

from tok.analysis.vocabulary.entries import SearchBy, entries, search
from tok.analysis.vocabulary.scores import scores
from tok.core.token import KINDS
from tok.render.common.token_table import entries_csv, entries_json
from tok.render.vocabulary.tables import entries_table
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.check import report
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, controls, messages

_EXAMPLES = {"text": "नेप", "regex": r"^ \p{Lu}.*ing$", "id": "270, or 256-300", "hex": "E0 A4"}
# Each order's column, and whether it ascends.
_ORDERS = {
    "Id": ("id", True),
    "Highest score": ("score", False),
    "Lowest score": ("score", True),
    "Longest": ("length", False),
    "Shortest": ("length", True),
}


def rows_with_export(
    tokenizer: Tokenizer, rows: pd.DataFrame, key: str, of: object, *, size: int, reveal: bool = False
) -> None:
    """A page of the rows. The downloads hold all of them, and are made only when asked for."""
    with st.container(horizontal=True, vertical_alignment="center"):
        window = controls.pager(len(rows), f"{key}-page", "token", size=size, of=of)
        name = controls.file_name(tokenizer, "tokens")
        controls.exports(name, key, partial(entries_csv, rows), partial(entries_json, rows), disabled=rows.empty)
    if len(rows):
        html = entries_table(rows.iloc[window], report.token_findings(tokenizer), has_ranks=bool(tokenizer.ranks))
        components.show(html, f"{key}-table", partial(report.badge_clicked, tokenizer), reveal=reveal)


@messages.fragment
def token_table(tokenizer: Tokenizer) -> None:
    with st.spinner("Listing the tokens…"):
        table = entries(tokenizer)
    if tokenizer.declared.base.has_no_ids:
        controls.offer(
            f"{title(tokenizer.name)} has merges but no vocabulary. The Merge trees page lists its merges.",
            "skyer-vocab",
        )
        return
    findings = report.token_findings(tokenizer)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by: SearchBy = st.segmented_control(
            "Search by", get_args(SearchBy), default="text", required=True, key="search-by", persist_state="session"
        )
        query = st.text_input(
            "Search",
            placeholder=f"For example, {_EXAMPLES[by]}",
            key="search",
            type="search",
            live=True,
            persist_state="session",
        )
    with st.container(horizontal=True):
        kinds = st.multiselect("Kind", KINDS, placeholder="Any kind", key="kinds", persist_state="session")
        scripts = st.multiselect(
            "Script",
            table["script"].value_counts().index.tolist(),
            placeholder="Any script",
            key="scripts",
            persist_state="session",
        )
        flagged = {finding.code: finding.ids for finding in findings}
        code = st.selectbox("Finding", list(flagged), index=None, placeholder="Any or none", disabled=not flagged)
        shortest = st.number_input(
            "Length from",
            key="shortest",
            persist_state="session",
            min_value=0,
            value=None,
            placeholder="any",
            width=110,
        )
        longest = st.number_input(
            "Length to", key="longest", persist_state="session", min_value=0, value=None, placeholder="any", width=110
        )
        order = st.selectbox("Sort by", list(_ORDERS), width=160, key="order", persist_state="session")

    def matching() -> pd.DataFrame:
        rows = search(table, query, by)
        if kinds:
            rows = rows[rows["kind"].isin(kinds)]
        if scripts:
            rows = rows[rows["script"].isin(scripts)]
        if code:
            rows = rows[rows["id"].isin(flagged[code])]
        if shortest is not None:
            rows = rows[rows["length"] >= shortest]
        if longest is not None:
            rows = rows[rows["length"] <= longest]
        column, ascending = _ORDERS[order]
        return rows if column == "id" else rows.sort_values(column, ascending=ascending, kind="stable")

    wanted = (tokenizer.name, query, by, kinds, scripts, code, shortest, longest, order)
    with messages.shown_errors():
        rows = workspace().remember("table", (tokenizer, wanted), matching)
        rows_with_export(tokenizer, rows, "vocabulary", wanted, size=50)
    measure = scores(tokenizer).measure
    meaning = f"Its {measure.name}: {measure.meaning}" if measure else "This vocabulary has no scores."
    st.caption(f"{meaning} Length is in characters, and a run of leftover bytes counts as one.")
