"""Charts of where each script comes in the score order, and of its share of a vocabulary."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.scores import Selection, first_of_each_script
from tok.render.vocabulary.chart import (
    PERCENTILE_AXIS,
    Chart,
    bin_edges,
    legend_name,
    new_chart,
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
    chart.figure.update_xaxes(title_text=PERCENTILE_AXIS, row=len(scored))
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
