"""The charts that compare score distributions."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from tok.analysis.vocabulary.scores import Selection, scores, selected
from tok.render.vocabulary import charts, tables
from tok.render.vocabulary.chart import Chart
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.vocabulary.browse import rows_with_export
from tok.ui.widgets import components, controls, messages

PLOTLY = {"displaylogo": False, "modeBarButtonsToRemove": ["lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d", "pan2d"]}
_AXES = {True: "By percentile", False: "Raw, in separate panels"}


@messages.fragment
def _chart(
    key: str, tokenizers: Sequence[Tokenizer], draw: Callable[..., Chart], axes: dict[bool, str] | None = None
) -> None:
    """A chart, and under it the tokens behind the part that is selected."""
    by_percentile = None
    if axes:
        by_percentile = st.segmented_control(
            "Axis",
            list(axes),
            default=next(iter(axes)),
            format_func=axes.__getitem__,
            required=True,
            key=f"{key}-axis",
            label_visibility="collapsed",
        )
        draw = partial(draw, by_percentile=by_percentile)
    chart = workspace().remember(key, (list(tokenizers), by_percentile), lambda: draw(tokenizers))
    cleared = st.session_state.get(f"{key}-cleared", 0)
    # A selection names points by number, so it must not outlive the figure that it was made on.
    identity = hash((*(tokenizer.name for tokenizer in tokenizers), by_percentile, cleared))
    with st.container(key=f"chart-{key}"):
        event = st.plotly_chart(
            chart.figure, key=f"{key}-{identity}", on_select="rerun", selection_mode=("points", "box"), config=PLOTLY
        )
    picked: list[Selection] = [chart.selections[p["curve_number"]][p["point_index"]] for p in event.selection["points"]]
    for place, tokenizer in enumerate(tokenizers):
        if own := [selection for selection in picked if selection.tokenizer == place]:
            with st.container(border=True):
                with st.container(horizontal=True, vertical_alignment="center"):
                    messages.caption(f"Selected in {title(tokenizer.name)}")
                    clear = partial(st.session_state.update, {f"{key}-cleared": cleared + 1})
                    st.button("Clear", key=f"{key}-{place}-clear", on_click=clear, size="small")
                rows_with_export(tokenizer, selected(tokenizer, own), f"{key}-{place}", own, size=6, reveal=True)


def _section(title: str, sentence: str) -> None:
    st.subheader(title, anchor=False)
    st.caption(sentence)


def comparison(tokenizers: list[Tokenizer]) -> None:
    if not tokenizers:
        messages.info("Pick two or more tokenizers above. More can be opened in the sidebar.")
        return
    with st.spinner("Sorting the scores…"):
        for tokenizer in tokenizers:
            scores(tokenizer)
    for tokenizer in tokenizers:
        if scores(tokenizer).measure is None:
            messages.info(
                f"{title(tokenizer.name)} has no scores, so it appears only in the share by script and the summary."
            )
    with st.container(key="clicks-remark"):
        components.mount("chart_clicks", "chart-clicks", {})
    has_scores = any(scores(tokenizer).measure for tokenizer in tokenizers)
    if has_scores:
        _section(
            "When does each script come in?",
            "A strip is one vocabulary, first or likeliest tokens on the left. Click or drag to list tokens.",
        )
        _chart("order", tokenizers, charts.scripts_in_order)
        components.show(tables.arrivals_table(tokenizers), "arrivals")
        st.subheader("What the scores mean", anchor=False)
        components.show(tables.meanings_table(tokenizers), "meanings")
        _score_charts(tokenizers)
    else:
        controls.offer("None of these has scores to chart. A Unigram or BPE tokenizer has.", "demo-unigram")
    _section(
        "Share by script", "What each whole vocabulary is spent on. A token counts under its first letter's script."
    )
    _chart("share", tokenizers, charts.share_by_script)
    st.subheader("Summary", anchor=False)
    components.show(tables.summary_table(tokenizers), "summary")


def _score_charts(tokenizers: list[Tokenizer]) -> None:
    _section("Score by script", "The median token of each script, with whiskers that span the middle half.")
    _chart("script", tokenizers, charts.by_script, _AXES)
    _section("Score by token length", "The median token of each length, with whiskers that span the middle half.")
    _chart("length", tokenizers, charts.by_length, _AXES)
    _section(
        "Score histogram",
        "Each kind of score has its own panel. Ranks and priorities are flat by construction: each is used once.",
    )
    _chart("histogram", tokenizers, charts.histogram)
    _section("Cumulative curve", "The share of tokens whose score is at or below each value.")
    _chart("cumulative", tokenizers, charts.cumulative)
    _section("Score against rank", "Each token's score, by its place when the vocabulary is sorted by score.")
    _chart("rank", tokenizers, charts.against_rank, {False: "By place", True: "By percentile"})
