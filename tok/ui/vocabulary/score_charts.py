"""The charts that compare score distributions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from tok.analysis.vocabulary.scores import Selection, scores, selected
from tok.render.vocabulary import tables
from tok.render.vocabulary.chart import Chart
from tok.render.vocabulary.curves import against_rank, cumulative
from tok.render.vocabulary.histogram import histogram
from tok.render.vocabulary.medians import by_length, by_script
from tok.render.vocabulary.scripts import scripts_in_order, share_by_script
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.session import session, set_widget, widget_value, workspace
from tok.ui.widgets import components, controls, messages
from tok.ui.widgets.token_rows import rows_with_export

_AXES = {True: "By percentile", False: "Raw, in separate panels"}


_MIDDLE = "with whiskers that span the middle half."


class Section(NamedTuple):
    key: str
    title: str
    sentence: str
    draw: Callable[..., Chart]
    axes: dict[bool, str] | None = None
    """The titles of the two values of `by_percentile`, for a chart that takes it."""


_ORDER = Section(
    "order",
    "When does each script come in?",
    "A strip is one vocabulary, first or likeliest tokens on the left. Click or drag to list tokens.",
    scripts_in_order,
)
_SHARE = Section(
    "share",
    "Share by script",
    "What each whole vocabulary is spent on. A token counts under its first letter's script.",
    share_by_script,
)
SCORE_CHARTS = [
    Section("script", "Score by script", f"The median token of each script, {_MIDDLE}", by_script, _AXES),
    Section("length", "Score by token length", f"The median token of each length, {_MIDDLE}", by_length, _AXES),
    Section(
        "histogram",
        "Score histogram",
        "Each kind of score has its own panel. Ranks and priorities are flat by construction: each is used once.",
        histogram,
    ),
    Section("cumulative", "Cumulative curve", "The share of tokens whose score is at or below each value.", cumulative),
    Section(
        "rank",
        "Score against rank",
        "Each token's score, by its place when the vocabulary is sorted by score.",
        against_rank,
        {False: "By place", True: "By percentile"},
    ),
]


@messages.fragment
def _chart(section: Section, tokenizers: Sequence[Tokenizer]) -> None:
    """A chart, and under it the tokens behind the part that is selected."""
    key = section.key
    st.subheader(section.title, anchor=False)
    st.caption(section.sentence)
    options = {"by_percentile": controls.choice("Axis", section.axes, f"{key}-axis")} if section.axes else {}
    chart = session().remember(key, lambda *_: section.draw(tokenizers, **options), options, *tokenizers)
    cleared = widget_value(f"{key}-cleared", 0)
    # A selection names points by number, so it must not outlive the figure that it was made on.
    identity = hash((*(tokenizer.name for tokenizer in tokenizers), *options.values(), cleared))
    with st.container(key=f"chart-{key}"):
        event = components.chart(
            chart.figure, key=f"{key}-{identity}", on_select="rerun", selection_mode=("points", "box")
        )
    picked: list[Selection] = [chart.selections[p["curve_number"]][p["point_index"]] for p in event.selection["points"]]
    for place, tokenizer in enumerate(tokenizers):
        if own := [selection for selection in picked if selection.tokenizer == place]:
            with st.container(border=True):
                with st.container(horizontal=True, vertical_alignment="center"):
                    messages.caption(f"Selected in {title(tokenizer.name)}")
                    clear = partial(set_widget, f"{key}-cleared", cleared + 1)
                    st.button("Clear", key=f"{key}-{place}-clear", on_click=clear, size="small")
                rows_with_export(tokenizer, selected(tokenizer, own), f"{key}-{place}", own, size=6, reveal=True)


def comparison() -> None:
    tokenizers = controls.chosen_tokenizers(workspace().charted)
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
        _chart(_ORDER, tokenizers)
        components.show(tables.arrivals_table(tokenizers), "arrivals")
        st.subheader("What the scores mean", anchor=False)
        components.show(tables.meanings_table(tokenizers), "meanings")
        for section in SCORE_CHARTS:
            _chart(section, tokenizers)
    else:
        controls.offer("None of these has scores to chart. A Unigram or BPE tokenizer has.", "demo-unigram")
    _chart(_SHARE, tokenizers)
    st.subheader("Summary", anchor=False)
    components.show(tables.summary_table(tokenizers), "summary")
