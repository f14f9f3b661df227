"""The range that is selected on a chart, its boxes for the keyboard, and the list of its tokens."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from tok.analysis.vocabulary.selection import Selection, selected
from tok.core.text.wording import count
from tok.render.common.markup import tag
from tok.render.common.names import file_name
from tok.render.common.token_table import entries_csv, entries_json
from tok.render.vocabulary import tables
from tok.render.vocabulary.chart import Chart
from tok.render.vocabulary.drags import described, dragged, in_order, with_ends
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.session import bound, session, set_widget, widget_value
from tok.ui.widgets import components, controls, messages


@dataclass
class Picked:
    """What the visitor has selected on one chart."""

    chart: Chart
    panel: int = 0
    selection: Selection = field(default_factory=Selection)
    listed: int | None = None
    """The place of the tokenizer whose tokens they chose to see."""

    def take_drag(self, event: components.Event) -> None:
        match event:
            case {"panel": int(panel), "x": [x0, x1], "y": [y0, y1]} if panel in range(len(self.chart.panels)):
                if all(isinstance(edge, int | float) and math.isfinite(edge) for edge in (x0, x1, y0, y1)):
                    self.panel, self.selection = panel, dragged(self.chart.panels[panel], (x0, x1), (y0, y1))

    def take_ends(self) -> None:
        self.selection = with_ends(self.selection, widget_value("range-from"), widget_value("range-to"))

    def take_scripts(self, scripts: list[str]) -> None:
        self.selection = replace(self.selection, scripts=tuple(name for name in scripts if name in self.chart.groups))

    def clear(self, panel: int) -> None:
        self.panel, self.selection = panel, Selection()


def _range_boxes(picked: Picked) -> None:
    chart, selection = picked.chart, picked.selection
    panel = chart.panels[picked.panel]
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(chart.panels) > 1:
            st.selectbox(
                "Panel",
                range(len(chart.panels)),
                format_func=[each.name for each in chart.panels].__getitem__,
                label_visibility="collapsed",
                **bound("range-panel", picked.panel, picked.clear),
            )
        if chart.groups:
            st.multiselect(
                "Scripts",
                list(chart.groups),
                placeholder="Any script",
                wrap=True,
                label_visibility="collapsed",
                **bound("range-scripts", list(selection.scripts), picked.take_scripts),
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, end in (("From", selection.low), ("To", selection.high)) if panel.column else ():
            # A box is written to only when its value is outdated, since that erases what is being typed into it.
            if widget_value(key := f"range-{name.lower()}") != end:
                set_widget(key, None if end is None else float(end))
            st.number_input(
                f"{name} {panel.unit}",
                value=None,
                step=1.0 if panel.is_whole else 0.1,
                format="%g",
                placeholder=name,
                label_visibility="collapsed",
                width=118,
                key=key,
                on_change=picked.take_ends,
            )
        if selection != Selection():
            st.button("Clear", on_click=picked.clear, args=(picked.panel,), type="tertiary")


def _token_list(picked: Picked, tokenizers: Sequence[Tokenizer]) -> None:
    chart, selection = picked.chart, in_order(picked.selection)
    panel = chart.panels[picked.panel]
    found = session().remember(
        "selected tokens",
        lambda *_: {n: selected(tokenizers[n], panel.column, selection, chart.groups) for n in panel.members},
        chart,
        panel,
        selection,
    )
    place = next((n for n, rows in found.items() if len(rows)), panel.members[0])
    if picked.listed is not None and picked.listed in found:
        place = picked.listed
    names = {n: f"{title(tokenizers[n].name)}: {count(len(rows), 'token')}" for n, rows in found.items()}
    if len(found) > 1:
        st.radio(
            "List the tokens of",
            list(found),
            format_func=lambda n: messages.literal(names[n]),
            label_visibility="collapsed",
            **bound("range-listed", place, partial(setattr, picked, "listed")),
        )
    else:
        st.text(names[place])
    tokenizer, rows = tokenizers[place], found[place]
    if rows.empty:
        return
    table = st.container()
    with st.container(horizontal=True):
        window = controls.pager(len(rows), "range-page", "token", size=6, of=(tokenizer.name, panel, selection))
        name = file_name(tokenizer, "tokens")
        controls.exports(name, "range", partial(entries_csv, rows), partial(entries_json, rows))
    with table:
        components.show(tables.selected_table(rows.iloc[window]), "range-table")


def selected_tokens(picked: Picked, tokenizers: Sequence[Tokenizer]) -> None:
    """Until something is selected, a few tokens show what the ends of the scale hold."""
    panel = picked.chart.panels[picked.panel]
    words = described(panel, in_order(picked.selection))
    hint = "Drag on the chart to list tokens, or " + ("type a range." if panel.column else "pick a script.")
    st.html(tag("div", tag("b", words) if words else hint, role="status"))
    _range_boxes(picked)
    if words:
        _token_list(picked, tokenizers)
    elif panel.column == "value" and not panel.scripts:
        components.show(tables.landmarks_table([tokenizers[place] for place in panel.members]), "landmarks")
