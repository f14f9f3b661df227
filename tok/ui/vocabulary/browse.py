"""The vocabulary table: search, filters and export."""

from typing import cast

import pandas as pd
import streamlit as st

from tok.analysis.vocabulary.entries import SearchBy, entries, search
from tok.analysis.vocabulary.scores import scores
from tok.core.token import KINDS
from tok.sources.titles import title
from tok.ui.state import choices
from tok.ui.state.session import session, workspace
from tok.ui.widgets import controls, fields, messages
from tok.ui.widgets.findings import token_findings
from tok.ui.widgets.token_rows import rows_with_export

_EXAMPLES: dict[SearchBy, str] = {"text": "नेप", "regex": r"^␣\p{Lu}.*ing$", "id": "270, or 256-300", "hex": "E0 A4"}
# Each order's title and column, and whether it ascends.
_ORDERS = {
    "id": ("Id", "id", True),
    "highest": ("Highest score", "score", False),
    "lowest": ("Lowest score", "score", True),
    "longest": ("Longest", "length", False),
    "shortest": ("Shortest", "length", True),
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
        by = cast(SearchBy, fields.buttons("Search by", choices.SEARCH_BY, list(_EXAMPLES), label_visibility="visible"))
        example = f"For example, {_EXAMPLES[by]}"
        query = fields.search_box("Search", choices.TOKEN_SEARCH, example, type="search", label_visibility="visible")
    with st.container(horizontal=True):
        kinds = fields.several("Kind", choices.KINDS_SHOWN, KINDS, placeholder="Any kind")
        present = table["script"].value_counts().index.tolist()
        scripts = fields.several("Script", choices.SCRIPTS_SHOWN, present, placeholder="Any script")
        flagged = {finding.code: finding.ids for finding in findings}
        code = fields.select_any(
            "Finding", choices.FINDING, [*flagged], placeholder="Any or none", disabled=not flagged
        )
        shortest, longest = (
            fields.number(label, choice, placeholder="any", width=110)
            for label, choice in (("Length from", choices.SHORTEST), ("Length to", choices.LONGEST))
        )
        order = fields.select("Sort by", choices.ORDER, {name: each[0] for name, each in _ORDERS.items()}, width=160)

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
        _, column, ascending = _ORDERS[order]
        return rows if column == "id" else rows.sort_values(column, ascending=ascending, kind="stable")

    wanted = (tokenizer.name, query, by, kinds, scripts, code, shortest, longest, order)
    with messages.shown_errors():
        rows = session().remember("table", lambda *_: matching(), tokenizer, wanted)
        rows_with_export(tokenizer, rows, choices.BROWSE_PAGE, wanted, size=50)
    measure = scores(tokenizer).measure
    meaning = f"Its {measure.name}: {measure.meaning}" if measure else "This vocabulary has no scores."
    st.caption(f"{meaning} Length is in characters, and a run of leftover bytes counts as one.")
