"""The Compare page's tab for two vocabularies."""

import json

import streamlit as st

from tok.analysis.compare.diff import Diff, diff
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
from tok.render.special.tables import side_by_side_table
from tok.sources.samples import probes, samples
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.vocabulary.score_charts import PLOTLY
from tok.ui.widgets import components, controls, messages


def _pair(tokenizers: list[Tokenizer]) -> tuple[Tokenizer, Tokenizer]:
    by_name = {tokenizer.name: tokenizer for tokenizer in tokenizers}
    names = list(by_name)
    if len(names) > 2:
        with st.container(horizontal=True):
            left = st.selectbox("Left", names, format_func=title, width=300)
            others = [name for name in names if name != left]
            names = [left, st.selectbox("Right", others, format_func=title, width=300)]
    return by_name[names[0]], by_name[names[1]]


def _tokens(found: Diff) -> None:
    left, right = title(found.left.name), title(found.right.name)
    sizes = {status: len(status_ids(found, status)) for status in STATUSES}
    names = {"moved": "Moved", "only left": "Only left", "only right": "Only right", "same": "Same id"}
    with st.container(horizontal=True, vertical_alignment="center"):
        status = st.segmented_control(
            "Show",
            STATUSES,
            default=next((status for status in STATUSES if sizes[status]), STATUSES[0]),
            format_func=lambda status: f"{names[status]} ({sizes[status]:,})",
            required=True,
            label_visibility="collapsed",
            wrap=True,
        )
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
    left, right = _pair(tokenizers)
    with messages.shown_errors():
        with st.spinner("Matching the tokens…"):
            texts = [*probes().values(), *samples().values()]
            found = workspace().remember("diff", (left, right), lambda: diff(left, right, texts))
        st.caption(
            f"**{verdict_words(found)[0]}**, as set out below. "
            "Tokens are matched by what they mean, however a file spells them: “▁the”, “Ġthe” and WordPiece's “the” "
            "are one token."
        )
        components.show(tables.scripts_table(found), "diff-scripts")
        st.subheader("The tokens", anchor=False)
        _tokens(found)
        if found.specials:
            st.subheader("Special and added tokens that differ", anchor=False)
            window = controls.pager(len(found.specials), "diff-specials", "token", size=8, of=(left.name, right.name))
            components.show(side_by_side_table(left, right, found.specials[window]), "diff-specials-table")
        if found.pipeline:
            st.subheader("Rules that differ", anchor=False)
            components.show(tables.pipeline_table(found), "diff-rules")
        st.subheader("Scores of the shared tokens", anchor=False)
        st.caption(correlation_words(found) + " At 1, both put them in the same order." * bool(found.scores))
        if found.scores:
            st.plotly_chart(scores_against_each_other(found, found.scores), config=PLOTLY)
        st.subheader("Verdict", anchor=False)
        components.show(tables.verdict(found), "diff-verdict")
