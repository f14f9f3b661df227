"""The Compare page's tab for two vocabularies."""

import json

import streamlit as st

from tok.analysis.compare.diff import Diff, diff
from tok.render.common.added_tokens import side_by_side_table
from tok.render.common.records import csv_file
from tok.render.compare import tables
from tok.render.compare.charts import scores_against_each_other
from tok.render.compare.diff_reports import (
    STATUSES,
    TOKEN_COLUMNS,
    correlation_words,
    diff_json,
    status_ids,
    token_records,
    verdict_words,
)
from tok.sources.samples import sample_texts
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.compare.pair import chosen_pair
from tok.ui.state.session import session
from tok.ui.widgets import components, controls, messages


def _tokens(found: Diff) -> None:
    left, right = title(found.left.name), title(found.right.name)
    sizes = {status: len(status_ids(found, status)) for status in STATUSES}
    names = {"moved": "Moved", "only left": "Only left", "only right": "Only right", "same": "Same id"}
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = {status: f"{names[status]} ({sizes[status]:,})" for status in STATUSES}
        status = controls.choice("Show", titles, default=next(filter(sizes.get, STATUSES), STATUSES[0]), wrap=True)
        controls.exports(
            "diff",
            "diff",
            lambda: csv_file(TOKEN_COLUMNS, token_records(found)),
            lambda: json.dumps(diff_json(found), ensure_ascii=False).encode(),
        )
    window = controls.pager(sizes[status], "diff-page", "token", size=10, of=(left, right, status))
    if sizes[status]:
        records = list(token_records(found, [status], window))
        components.show(tables.tokens_table(records, (left, right)), "diff-tokens")


@messages.fragment
def vocabularies(tokenizers: list[Tokenizer]) -> None:
    if (pair := chosen_pair(tokenizers)) is None:
        return
    left, right = pair
    with st.spinner("Matching the tokens…"):
        found = session().remember("diff", diff, left, right, sample_texts())
    st.caption(
        f"**{verdict_words(found)[0]}**, as set out below. "
        "Tokens are matched by what they mean, however a file spells them: “▁the”, “Ġthe” and WordPiece's “the” "
        "are one token."
    )
    components.show(tables.scripts_table(found), "diff-scripts")
    st.subheader("The tokens", anchor=False)
    _tokens(found)
    if found.added_tokens:
        st.subheader("Special and added tokens that differ", anchor=False)
        window = controls.pager(len(found.added_tokens), "diff-added", "token", size=8, of=(left.name, right.name))
        components.show(side_by_side_table(left, right, found.added_tokens[window]), "diff-added-table")
    if found.pipeline:
        st.subheader("Other differences", anchor=False)
        components.show(tables.pipeline_table(found), "diff-pipeline")
    st.subheader("Scores of the shared tokens", anchor=False)
    st.caption(correlation_words(found) + (" At 1, both put them in the same order." if found.scores else ""))
    if found.scores:
        components.chart(scores_against_each_other(found, found.scores))
    st.subheader("Verdict", anchor=False)
    components.show(tables.verdict(found), "diff-verdict")
