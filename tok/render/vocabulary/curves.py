"""The cumulative curve of scores, and score against rank."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from tok.analysis.vocabulary.measures import LOG_PROBABILITY
from tok.analysis.vocabulary.scores import Scores, Selection
from tok.core.text.labels import label
from tok.core.text.wording import shorten
from tok.render.common.charts import literal
from tok.render.vocabulary.chart import Chart, bin_edges, line_style, panels, with_scores
from tok.tokenizer import Tokenizer

_POINTS = 120


def _curve(tokenizers: Sequence[Tokenizer], axes: Callable[[Scores, np.ndarray], tuple[Any, Any]]) -> Chart:
    """A line through a sample of each score order. A point stands for the tokens from it to the next."""
    chart, column = panels(tokenizers)
    for place, tokenizer, found in with_scores(tokenizers):
        size = len(found.frame)
        # Log-probabilities fall steeply at first, so the head is sampled more closely.
        head = np.geomspace(1, size, _POINTS // 3).astype(int) - 1 if found.measure == LOG_PROBABILITY else []
        edges = np.array(sorted({*bin_edges(size, _POINTS), *head, size - 1}))
        x, y = axes(found, edges[:-1])
        style = line_style(place, tokenizer)
        style["marker"]["size"] = 4
        line = go.Scatter(
            x=x,
            y=y,
            mode="lines+markers",
            text=[literal(shorten(label(data))) for data in found.frame["bytes"].iloc[edges[:-1]]],
            hovertemplate="%{text}<br>%{x:,.4~r}, %{y:,.4~r}",
            **style,
        )
        chart.add(line, [Selection(place, (int(a), int(b))) for a, b in pairwise(edges)], col=column[found.measure])
    return chart


def cumulative(tokenizers: Sequence[Tokenizer]) -> Chart:
    def axes(found: Scores, places: np.ndarray) -> tuple[Any, Any]:
        values = found.frame["value"].to_numpy()
        return values[places], np.searchsorted(np.sort(values), values[places], side="right") * 100 / len(values)

    chart = _curve(tokenizers, axes)
    chart.figure.update_yaxes(ticksuffix="%", range=[0, 103])
    chart.figure.update_yaxes(title_text="share at or below", col=1)
    return chart


def against_rank(tokenizers: Sequence[Tokenizer], *, by_percentile: bool) -> Chart:
    def axes(found: Scores, places: np.ndarray) -> tuple[Any, Any]:
        rows = found.frame.iloc[places]
        return rows["percentile"].to_numpy() if by_percentile else places + 1, rows["value"].to_numpy()

    chart = _curve(tokenizers, axes)
    chart.figure.update_xaxes(title_text="percentile" if by_percentile else "place in score order")
    chart.figure.update_yaxes(title_text="score", col=1)
    return chart
