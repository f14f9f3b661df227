"""Rows of a vocabulary, a page at a time and with their exports."""

from functools import partial

import pandas as pd
import streamlit as st

from tok.render.common.names import file_name
from tok.render.common.token_table import entries_csv, entries_json, entries_table
from tok.tokenizer import Tokenizer
from tok.ui.state.choices import Choice
from tok.ui.widgets import components, controls, fields
from tok.ui.widgets.findings import badge_clicked, token_findings


def rows_with_export(tokenizer: Tokenizer, rows: pd.DataFrame, page: Choice[int], of: object, *, size: int) -> None:
    """A page of the rows. The downloads hold all of them, and are made only when asked for."""
    with st.container(horizontal=True, vertical_alignment="center"):
        window = fields.pager(len(rows), page, "token", size=size, of=of)
        name = file_name(tokenizer, "tokens")
        controls.exports(name, page.key, partial(entries_csv, rows), partial(entries_json, rows), disabled=rows.empty)
    if len(rows):
        html = entries_table(rows.iloc[window], token_findings(tokenizer), has_ranks=bool(tokenizer.ranks))
        components.show(html, f"{page.key}-table", partial(badge_clicked, tokenizer))
