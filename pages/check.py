"""Check: what is wrong with a tokenizer, and how to fix it."""

import streamlit as st

from tok.ui.check import report
from tok.ui.state.workspace import workspace
from tok.ui.widgets import controls, messages


@messages.fragment
def live() -> None:
    """A keystroke reruns only this."""
    tokenizer = workspace().current()
    top = st.container()
    report.own_text()
    with top:
        found = report.verdict(tokenizer)
    report.findings(tokenizer, found)
    report.coverage(tokenizer, found)
    report.other_checks(found)


controls.heading("Check", "What is wrong with this tokenizer, the proof, and the fix.")
live()
