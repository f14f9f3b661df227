"""The histogram of scores."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from tok.analysis.vocabulary.measures import LOG_PROBABILITY
from tok.analysis.vocabulary.scores import Selection
from tok.render.common.charts import TOKENIZER_COLOURS
from tok.render.vocabulary.chart import Chart, legend_name, panels, with_scores
from tok.tokenizer import Tokenizer

_BINS = 30


def histogram(tokenizers: Sequence[Tokenizer]) -> Chart:
    chart, column = panels(tokenizers)
    scored = with_scores(tokenizers)
    for place, tokenizer, found in scored:
        peers = np.concatenate([other.frame["value"] for _, _, other in scored if other.measure == found.measure])
        low, high = peers.min(), peers.max()
        if found.measure == LOG_PROBABILITY:
            edges = np.linspace(low, high + 1e-9 + (high == low), _BINS + 1)
        else:  # Whole-number bins, or ranks would look uneven where they are flat.
            span = high - low + 1
            step = min((np.ceil(span / bins) for bins in range(_BINS - 10, _BINS + 11)), key=lambda s: -span % s / s)
            edges = low - 0.5 + step * np.arange(np.ceil(span / step) + 1)
        values = found.frame["value"].to_numpy()
        tally = np.histogram(values, edges)[0]
        below = np.concatenate([[0], tally.cumsum()])
        ranges = [
            (len(values) - b, len(values) - a) if found.measure and found.measure.higher_is_first else (a, b)
            for a, b in pairwise(below.tolist())
        ]
        bar = go.Bar(
            x=(edges[:-1] + edges[1:]) / 2,
            y=tally * 100 / len(values),
            customdata=tally,
            hovertemplate="%{customdata:,} tokens near %{x:,.4~r}",
            name=legend_name(tokenizer),
            marker_color=TOKENIZER_COLOURS[place % 6],
            opacity=0.7,
        )
        chart.add(bar, [Selection(place, places) for places in ranges], col=column[found.measure])
    chart.figure.update_layout(barmode="overlay", bargap=0.04, selectdirection="h")
    chart.figure.update_yaxes(ticksuffix="%")
    chart.figure.update_yaxes(title_text="share of scored tokens", col=1)
    return chart
