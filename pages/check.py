"""Check: what is wrong with a tokenizer, and how to fix it."""

import streamlit as st

from tok.ui import checking, controls, messages
from tok.ui.workspace import workspace


@messages.fragment
def live() -> None:
    """A keystroke reruns only this."""
    tokenizer = workspace().current()
    top = st.container()
    checking.own_text()
    with top:
        report = checking.verdict(tokenizer)
    checking.findings(tokenizer, report)
    checking.coverage(tokenizer, report)
    checking.other_checks(report)


controls.heading("Check", "What is wrong with this tokenizer, the proof, and the fix.")
live()
