"""The median score of each token length, and of each script."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from tok.analysis.vocabulary.measures import Measure
from tok.analysis.vocabulary.scores import Selection
from tok.render.vocabulary.chart import (
    PERCENTILE_AXIS,
    Chart,
    line_style,
    measures_of,
    new_chart,
    panels,
    script_groups,
    with_scores,
)
from tok.tokenizer import Tokenizer

_LONGEST = 16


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
    chart.figure.update_xaxes(title_text=PERCENTILE_AXIS if by_percentile else "score")
    return chart
