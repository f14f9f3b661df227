"""Plotly figures that compare vocabularies. Tokens are binned here, so a figure's size does not grow with them."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.measures import LOG_PROBABILITY, Measure
from tok.analysis.vocabulary.scores import Scores, Selection, first_of_each_script
from tok.core.text.labels import label
from tok.core.text.wording import shorten
from tok.render.vocabulary.chart import (
    TOKENIZER_COLOURS,
    Chart,
    bin_edges,
    legend_name,
    line_style,
    literal,
    measures_of,
    new_chart,
    panels,
    script_colours,
    script_groups,
    with_scores,
)
from tok.tokenizer import Tokenizer

_ARRIVAL = {
    "ax": 18,
    "ay": 34,
    "xanchor": "left",
    "arrowhead": 2,
    "arrowcolor": "white",
    "bgcolor": "white",
    "font": {"color": "black", "size": 13},
}
_BINS = 30
_POINTS = 120
_LONGEST = 16
_PERCENTILE_AXIS = "percentile (0 is first or likeliest)"


def scripts_in_order(tokenizers: Sequence[Tokenizer]) -> Chart:
    """For each tokenizer, which scripts fill each stretch of its score order."""
    scored = with_scores(tokenizers)
    groups = script_groups([found.frame for _, _, found in scored])
    colours = script_colours(tokenizers, list(groups))
    titles = [f"{legend_name(tokenizer)}, by {found.measure.name}" for _, tokenizer, found in scored if found.measure]
    height = 110 + 100 * len(scored)
    chart = new_chart(height, rows=len(scored), subplot_titles=titles, shared_xaxes=True, vertical_spacing=40 / height)
    listed: set[str] = set()
    for row, (place, tokenizer, found) in enumerate(scored, start=1):
        size = len(found.frame)
        edges = np.array(bin_edges(size, 50 if size >= 500 else 20))
        for name, members in groups.items():
            hits = np.add.reduceat(found.frame["script"].isin(members).to_numpy(dtype=int), edges[:-1])
            if not hits.any():
                continue
            bar = go.Bar(
                x=(edges[:-1] + edges[1:]) * 50 / size,
                width=np.diff(edges) * 100 / size,
                y=hits * 100 / np.diff(edges),
                customdata=np.column_stack([hits, edges[:-1] + 1, edges[1:]]),
                hovertemplate="%{customdata[0]:,} of the tokens in places %{customdata[1]:,} to %{customdata[2]:,}",
                name=name,
                legendgroup=name,
                showlegend=name not in listed,
                marker_color=colours[name],
            )
            listed.add(name)
            chart.add(bar, [Selection(place, (int(a), int(b)), members) for a, b in pairwise(edges)], row=row)
        for first, script in first_of_each_script(tokenizer, most=3)["script"].items():
            if (at := int(str(first))) * 25 > size:  # A script that is there from the start needs no mark.
                text = f"first {script}: place {at + 1:,}"
                chart.figure.add_annotation(x=at * 100 / size, y=93, text=text, row=row, col=1, **_ARRIVAL)
    chart.figure.update_layout(barmode="stack", selectdirection="h")
    chart.figure.update_yaxes(range=[0, 100], ticksuffix="%", dtick=50)
    chart.figure.update_xaxes(range=[0, 100])
    chart.figure.update_xaxes(title_text=_PERCENTILE_AXIS, row=len(scored))
    return chart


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
        return found.frame["percentile"].to_numpy()[places] if by_percentile else places + 1, found.frame[
            "value"
        ].to_numpy()[places]

    chart = _curve(tokenizers, axes)
    chart.figure.update_xaxes(title_text="percentile" if by_percentile else "place in score order")
    chart.figure.update_yaxes(title_text="score", col=1)
    return chart


def _spread(values: Sequence[pd.Series]) -> tuple[list[float], dict[str, Any]]:
    """Each group's median, and whiskers that reach to its quartiles."""
    low, middle, high = np.array([np.percentile(group, [25, 50, 75]) for group in values]).T
    return middle.tolist(), {"array": high - middle, "arrayminus": middle - low, "thickness": 1.5, "width": 3}


def _shared_or_panels(
    tokenizers: Sequence[Tokenizer], by_percentile: bool, height: int, **options: Any
) -> tuple[Chart, dict[Measure | None, int]]:
    if by_percentile:
        return new_chart(height), dict.fromkeys(measures_of(tokenizers), 1)
    return panels(tokenizers, height, **options)


def by_length(tokenizers: Sequence[Tokenizer], *, by_percentile: bool) -> Chart:
    chart, column = _shared_or_panels(tokenizers, by_percentile, 360)
    scored = with_scores(tokenizers)
    for order, (place, tokenizer, found) in enumerate(scored):
        values = found.frame["percentile" if by_percentile else "value"]
        groups = dict(iter(values.groupby(found.frame["length"].clip(upper=_LONGEST))))
        lengths = [int(str(length)) for length in groups]
        medians, whiskers = _spread(list(groups.values()))
        points = go.Scatter(
            x=np.array(lengths) + (order - (len(scored) - 1) / 2) * 0.14 * by_percentile,
            y=medians,
            error_y=whiskers,
            mode="lines+markers",
            customdata=[[len(group), length] for length, group in zip(lengths, groups.values(), strict=True)],
            hovertemplate="%{customdata[0]:,} tokens of length %{customdata[1]}<br>median %{y:,.4~r}",
            **line_style(place, tokenizer),
        )
        spans = [(length, length if length < _LONGEST else 10**9) for length in lengths]
        chart.add(points, [Selection(place, lengths=span) for span in spans], col=column[found.measure])
    chart.figure.update_xaxes(
        title_text=f"characters ({_LONGEST} is {_LONGEST} or more)" if by_percentile else "characters"
    )
    chart.figure.update_yaxes(title_text="percentile (0 is first)" if by_percentile else "score", col=1)
    if by_percentile:
        chart.figure.update_yaxes(range=[102, -2])
    return chart


def by_script(tokenizers: Sequence[Tokenizer], *, by_percentile: bool) -> Chart:
    scored = with_scores(tokenizers)
    groups = script_groups([found.frame for _, _, found in scored])
    chart, column = _shared_or_panels(tokenizers, by_percentile, 150 + 46 * len(groups), shared_yaxes=True)
    for order, (place, tokenizer, found) in enumerate(scored):
        values = found.frame["percentile" if by_percentile else "value"]
        present = {
            row: (members, group)
            for row, members in enumerate(groups.values())
            if len(group := values[found.frame["script"].isin(members)])
        }
        medians, whiskers = _spread([group for _, group in present.values()])
        points = go.Scatter(
            x=medians,
            y=np.array(list(present)) + (order - (len(scored) - 1) / 2) * 0.6 / len(scored),
            error_x=whiskers,
            mode="markers",
            customdata=[len(group) for _, group in present.values()],
            hovertemplate="%{customdata:,} tokens<br>median %{x:,.4~r}",
            **line_style(place, tokenizer),
        )
        chart.add(
            points, [Selection(place, scripts=members) for members, _ in present.values()], col=column[found.measure]
        )
    chart.figure.update_yaxes(
        tickvals=list(range(len(groups))), ticktext=list(groups), range=[len(groups) - 0.5, -0.5], zeroline=False
    )
    chart.figure.update_xaxes(title_text=_PERCENTILE_AXIS if by_percentile else "score")
    return chart


def share_by_script(tokenizers: Sequence[Tokenizer]) -> Chart:
    """Of the whole vocabulary, so it also serves tokenizers that have no scores."""
    frames = [entries(tokenizer) for tokenizer in tokenizers]
    groups = script_groups(frames)
    colours = script_colours(tokenizers, list(groups))
    chart = new_chart(140 + 46 * len(tokenizers))
    for name, members in groups.items():
        tally = [int(frame["script"].isin(members).sum()) for frame in frames]
        shares = [100 * n / max(1, len(frame)) for n, frame in zip(tally, frames, strict=True)]
        bar = go.Bar(
            x=shares,
            y=list(range(len(frames))),
            orientation="h",
            customdata=tally,
            text=[f"{share:.0f}%" if share >= 4 else "" for share in shares],
            textposition="inside",
            insidetextanchor="middle",
            hovertemplate="%{customdata:,} tokens, %{x:.1f}%",
            name=name,
            marker_color=colours[name],
        )
        chart.add(bar, [Selection(place, scripts=members, scored_only=False) for place in range(len(frames))])
    chart.figure.update_layout(barmode="stack")
    chart.figure.update_yaxes(
        tickvals=list(range(len(frames))),
        ticktext=list(map(legend_name, tokenizers)),
        autorange="reversed",
        showgrid=False,
    )
    chart.figure.update_xaxes(range=[0, 100], ticksuffix="%")
    return chart
