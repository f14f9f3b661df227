"""The vocabulary table: search, filters and export."""

import pandas as pd
import streamlit as st

from tok.analysis.vocabulary.entries import SearchBy, entries, search
from tok.analysis.vocabulary.scores import scores
from tok.core.token import KINDS
from tok.sources.titles import title
from tok.ui.state.session import lasting, session, workspace
from tok.ui.widgets import controls, messages
from tok.ui.widgets.findings import token_findings
from tok.ui.widgets.token_rows import rows_with_export

_EXAMPLES: dict[SearchBy, str] = {"text": "नेप", "regex": r"^␣\p{Lu}.*ing$", "id": "270, or 256-300", "hex": "E0 A4"}
# Each order's column, and whether it ascends.
_ORDERS = {
    "Id": ("id", True),
    "Highest score": ("score", False),
    "Lowest score": ("score", True),
    "Longest": ("length", False),
    "Shortest": ("length", True),
}


@messages.fragment
def token_table() -> None:
    tokenizer = session().tokenizer(workspace().active)
    messages.caption(f"The tokens of {title(tokenizer.name)}. Pick another tokenizer in the sidebar.")
    messages.guesses(tokenizer)
    with st.spinner("Listing the tokens…"):
        table = entries(tokenizer)
    if not tokenizer.has_ids:
        controls.offer(
            f"{title(tokenizer.name)} has merges but no vocabulary. The Merge trees page lists its merges.",
            "skyer-vocab",
        )
        return
    findings = token_findings(tokenizer)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = controls.choice(
            "Search by", {by: by for by in _EXAMPLES}, label_visibility="visible", **lasting("search-by")
        )
        example = f"For example, {_EXAMPLES[by]}"
        query = controls.search_box("Search", example, type="search", label_visibility="visible", **lasting("search"))
    with st.container(horizontal=True):
        kinds = st.multiselect("Kind", KINDS, placeholder="Any kind", **lasting("kinds"))
        present = table["script"].value_counts().index.tolist()
        scripts = st.multiselect("Script", present, placeholder="Any script", **lasting("scripts"))
        flagged = {finding.code: finding.ids for finding in findings}
        code = st.selectbox("Finding", list(flagged), index=None, placeholder="Any or none", disabled=not flagged)
        shortest, longest = (
            st.number_input(label, min_value=0, value=None, placeholder="any", width=110, **lasting(key))
            for label, key in (("Length from", "shortest"), ("Length to", "longest"))
        )
        order = st.selectbox("Sort by", list(_ORDERS), width=160, **lasting("order"))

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
        rows = session().remember("table", lambda *_: matching(), tokenizer, wanted)
        rows_with_export(tokenizer, rows, "vocabulary", wanted, size=50)
    measure = scores(tokenizer).measure
    meaning = f"Its {measure.name}: {measure.meaning}" if measure else "This vocabulary has no scores."
    st.caption(f"{meaning} Length is in characters, and a run of leftover bytes counts as one.")
