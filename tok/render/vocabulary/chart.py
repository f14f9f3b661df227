"""What the score charts share: panels, colours, and the link from a point to its tokens.

Each chart bins its tokens, so a figure's size does not grow with the vocabulary.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.measures import Measure
from tok.analysis.vocabulary.scores import Scores, Selection, scores
from tok.analysis.vocabulary.scripts import MARKUP, PARTIAL
from tok.core.text.wording import shorten
from tok.render.common.charts import TOKENIZER_COLOURS, literal
from tok.sources.titles import title
from tok.tokenizer import Tokenizer

# These and the fixed colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
_SPARE_COLOURS = ("#56B4E9", "#D55E00", "#999933", "#882255", "#DDCC77", "#AA4499", "#332288", "#44AA99")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross", "star")
_OTHER = "Other"
_FIXED_COLOURS = {
    "Latin": "#0072B2",
    "Devanagari": "#E69F00",
    "Han (Chinese)": "#009E73",
    PARTIAL: "#CC79A7",
    MARKUP: "#6B6B6B",
    _OTHER: "#B4B4B4",
}
_MOST_SCRIPTS = 8
PERCENTILE_AXIS = "percentile (0 is first or likeliest)"


@dataclass(frozen=True, eq=False)
class Chart:
    figure: go.Figure
    selections: list[list[Selection]] = field(default_factory=list)
    """For each trace, the tokens behind each of its points."""

    def add(self, trace: Any, selections: list[Selection], row: int = 1, col: int = 1) -> None:
        self.figure.add_trace(trace, row=row, col=col)
        self.selections.append(selections)


def legend_name(tokenizer: Tokenizer) -> str:
    return literal(shorten(title(tokenizer.name), 44))


def new_chart(height: int, rows: int = 1, cols: int = 1, **options: Any) -> Chart:
    figure = make_subplots(rows=rows, cols=cols, **options)
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 34, "t": 64, "b": 8},
        dragmode="select",
        clickmode="event+select",
        font={"size": 14},
        legend={"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0, "traceorder": "normal"},
        showlegend=True,
        modebar={"orientation": "v"},
    )
    figure.update_annotations(font_size=15)
    return Chart(figure)


def with_scores(tokenizers: Sequence[Tokenizer]) -> list[tuple[int, Tokenizer, Scores]]:
    return [
        (place, tokenizer, found) for place, tokenizer in enumerate(tokenizers) if (found := scores(tokenizer)).measure
    ]


def measures_of(tokenizers: Sequence[Tokenizer]) -> list[Measure]:
    return list(dict.fromkeys(found.measure for _, _, found in with_scores(tokenizers) if found.measure))


def panels(
    tokenizers: Sequence[Tokenizer], height: int = 330, **options: Any
) -> tuple[Chart, dict[Measure | None, int]]:
    """A panel for each kind of score, and each kind's column."""
    measures = measures_of(tokenizers)
    chart = new_chart(
        height,
        cols=len(measures),
        subplot_titles=[measure.name for measure in measures],
        horizontal_spacing=0.07,
        **options,
    )
    return chart, {measure: col for col, measure in enumerate(measures, start=1)}


def line_style(place: int, tokenizer: Tokenizer) -> dict[str, Any]:
    return {
        "name": legend_name(tokenizer),
        "marker": {"color": TOKENIZER_COLOURS[place % 6], "symbol": _SYMBOLS[place % 6], "size": 9},
    }


def script_groups(frames: Sequence[pd.DataFrame]) -> dict[str, tuple[str, ...]]:
    """The scripts with the largest share of any one vocabulary, and the rest as one group."""
    shares: Counter[str] = Counter()
    for frame in frames:
        millionths = frame["script"].value_counts().mul(10**6 // max(1, len(frame)) + 1)
        shares |= Counter({str(name): n for name, n in millionths.items()})
    names = [name for name, _ in shares.most_common()]
    groups: dict[str, tuple[str, ...]] = {name: (name,) for name in names[:_MOST_SCRIPTS]}
    return groups | ({_OTHER: tuple(names[_MOST_SCRIPTS:])} if names[_MOST_SCRIPTS:] else {})


def script_colours(tokenizers: Sequence[Tokenizer], names: Sequence[str]) -> dict[str, str]:
    """A script keeps its colour in every chart of one comparison, as far as the palette goes."""
    everywhere = [
        name for name in script_groups([entries(tokenizer) for tokenizer in tokenizers]) if name not in _FIXED_COLOURS
    ]
    order = dict.fromkeys([*everywhere, *(name for name in names if name not in _FIXED_COLOURS)])
    return {name: _SPARE_COLOURS[n % len(_SPARE_COLOURS)] for n, name in enumerate(order)} | _FIXED_COLOURS


def bin_edges(size: int, most: int) -> list[int]:
    return sorted({round(edge) for edge in np.linspace(0, size, most + 1)})
