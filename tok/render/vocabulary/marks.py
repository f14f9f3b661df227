"""The tokens of a text, marked on the histogram at their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import plotly.graph_objects as go

from tok.analysis.vocabulary.scores import scored_rows
from tok.core.text.wording import count
from tok.render.common.charts import TOKENIZER_COLOURS, literal
from tok.render.common.markup import Html, chips, concat, label_html, number, tag
from tok.render.vocabulary.chart import Chart, Panel, plot_height, short_label, stack_panels
from tok.sources.titles import title
from tok.tokenizer import Tokenizer

Ids = Sequence[int | None]
_MOST_LINES = 6
_LINE_PIXELS = 23
_NARROWEST_PLOT = 280
_MOST_CHIPS = 40


class _Mark(NamedTuple):
    place: int
    score: float
    label: str


def _labels(marks: Sequence[_Mark], panel: Panel) -> list[tuple[_Mark, int, str]]:
    """The marks whose labels fit without overlapping even on a phone, each with its line and its anchor."""
    lines: list[list[tuple[float, float]]] = [[] for _ in range(_MOST_LINES)]
    placed = []
    for mark in marks:
        x = (mark.score - panel.edges[0]) / (panel.edges[-1] - panel.edges[0]) * _NARROWEST_PLOT
        width = 8 + sum(14 if character >= "\u2e80" or character in "MWmw" else 9 for character in mark.label)
        anchor = "left" if x < width / 2 else "right" if x > _NARROWEST_PLOT - width / 2 else "center"
        left = x - width * {"left": 0, "center": 0.5, "right": 1}[anchor]
        for line, taken in enumerate(lines):
            if all(left > end or left + width < start for start, end in taken):
                taken.append((left, left + width))
                placed.append((mark, line, anchor))
                break
    return placed


def with_marks(chart: Chart, tokenizers: Sequence[Tokenizer], ids: Mapping[int, Ids]) -> Chart:
    """A dot on the axis for each token, and its label above the bars. `ids` is by each tokenizer's place."""
    figure, height = go.Figure(chart.figure), plot_height(chart.panels)
    room = _MOST_LINES * _LINE_PIXELS
    added = max(0, room + 130 - height)
    stack_panels(figure, len(chart.panels), height + added)
    annotations = []
    for row, panel in enumerate(chart.panels, start=1):
        axis = str(row) if row > 1 else ""
        own = []
        for place in (place for place in panel.members if place in ids):
            rows = scored_rows(tokenizers[place], ids[place])
            own.append(
                [_Mark(place, *pair) for pair in zip(rows["value"], map(short_label, rows["bytes"]), strict=True)]
            )
        labels = _labels([mark for turn in zip_longest(*own) for mark in turn if mark], panel)
        lines = max((line + 1 for _, line, _ in labels), default=0)
        bars = figure.layout[f"yaxis{axis}"].range[1]
        pixel = bars / (height + added - lines * _LINE_PIXELS)
        step = next(step for step in (1, 2, 5, 10, 25) if bars / step < 5)
        figure.update_yaxes(range=[0, pixel * (height + added)], tickvals=list(range(0, int(bars) + 1, step)), row=row)
        heights = {mark: bars + (line + 0.5) * _LINE_PIXELS * pixel for mark, line, _ in labels}
        for marks in filter(None, own):
            colour, plain = TOKENIZER_COLOURS[marks[0].place % 6], {"hoverinfo": "skip", "showlegend": False}
            stems = [mark for mark in marks if mark in heights]
            figure.add_scatter(
                x=[x for mark in stems for x in (mark.score, mark.score, None)],
                y=[y for mark in stems for y in (0, heights[mark], None)],
                **plain
                | {"mode": "lines", "opacity": 0.6, "line": {"color": colour, "width": 1}, "row": row, "col": 1},
            )
            figure.add_scatter(
                x=[mark.score for mark in marks],
                y=[0] * len(marks),
                marker={"color": colour, "size": 9, "line": {"color": "black", "width": 1}},
                **plain | {"mode": "markers", "name": "marks", "cliponaxis": False, "row": row, "col": 1},
            )
        annotations += [
            {"x": mark.score, "y": heights[mark], "xref": f"x{axis}", "yref": f"y{axis}", "xanchor": anchor}
            | {"text": literal(mark.label), "bgcolor": TOKENIZER_COLOURS[mark.place % 6], "showarrow": False}
            | {"font": {"color": "black", "size": 13}}
            for mark, _, anchor in labels
        ]
    return replace(chart, figure=figure.update_layout(annotations=annotations))


def marked_tokens(tokenizer: Tokenizer, ids: Ids) -> Html:
    """The same tokens in the order of the text, with their scores, since not every label fits on the chart."""
    rows = scored_rows(tokenizer, ids)
    scored = dict(zip(rows["id"], zip(rows["bytes"], rows["value"], strict=True), strict=True))
    known = [scored[token_id] for token_id in ids if token_id in scored]
    shown = [tag("span", label_html(data), tag("small", number(x)), class_="chip") for data, x in known[:_MOST_CHIPS]]
    more = f"and {len(known) - _MOST_CHIPS:,} more" if len(known) > _MOST_CHIPS else ""
    unmarked = f", {len(ids) - len(known):,} of them with no score to mark" if len(known) < len(ids) else ""
    heading = tag("p", tag("b", title(tokenizer.name)), f": {count(len(ids), 'token')}{unmarked}")
    return concat(heading, chips(*shown, more))
