"""The report on one tokenizer: the verdict, the findings, and what it loses of a text."""

import json
from functools import partial

import streamlit as st

from tok.checks.report import Report
from tok.checks.run import run_checks
from tok.core import limits
from tok.render.check import summary
from tok.render.check.coverage import coverage_line, coverage_tables
from tok.render.check.reports import report_json, report_markdown
from tok.render.common.names import file_name
from tok.tokenizer import Tokenizer
from tok.ui.state.session import session, workspace
from tok.ui.widgets import components, controls, messages, texts
from tok.ui.widgets.findings import show_cards


def _verdict(tokenizer: Tokenizer) -> Report:
    typed, text = workspace().check_text.text, ""
    with st.container(key="check-remark"):
        with messages.shown_errors():
            limits.check_editor_text(typed, "check")
            text = typed
        with messages.progress_bar(after=0.3) as progress:
            report = session().remember("report", partial(run_checks, progress=progress), tokenizer, text)
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="verdict-box"):
            components.show(summary.verdict(report), "verdict")
        name = file_name(tokenizer, "check")
        controls.download(
            "JSON", lambda: json.dumps(report_json(report), ensure_ascii=False, indent=1), f"{name}.json", "json"
        )
        controls.download("Markdown", lambda: report_markdown(tokenizer, report), f"{name}.md", "markdown")
    messages.guesses(tokenizer)
    return report


@messages.fragment
def checked() -> None:
    space, tokenizer, top = workspace(), session().with_weights(session().current()), st.container()
    others = {"Use the text from Tokenize": space.text.text}
    placeholder = "Type or paste your own text, to check it too"
    texts.editor_with_others(
        space.check_text, "check", "Your own text", others, placeholder=placeholder, command="check"
    )
    with top:
        report = _verdict(tokenizer)
    # Each part has a container, so that its coming and going does not redraw the others.
    with st.container():
        if report.coverage:
            components.show(coverage_line(report.coverage), "coverage-line")
    with st.container():
        if report.findings:
            show_cards(tokenizer, report.findings, "findings", space.check_text.text[: limits.EDITOR_CHARACTERS])
    with st.container():
        if report.coverage:
            components.show(coverage_tables(report.coverage, is_whole=tokenizer.is_whole), "coverage")
        elif space.check_text.text and report.worst == "error":
            messages.info("Your text cannot be encoded until the errors above are mended.")
    components.show(summary.others(report), "other-checks")
