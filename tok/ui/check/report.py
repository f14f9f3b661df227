"""The parts of the Check page, and the findings that other pages show beside tokens."""

import json

import streamlit as st

from tok.checks.report import Finding, Report
from tok.checks.run import CHECKS, run_checks
from tok.core import limits
from tok.core.origin import NO_BASE
from tok.render.check.reports import report_json, report_markdown
from tok.render.common import findings as pictures
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, controls, messages, share, texts

_SLOW = ("unreachable-token", "partial-character")
_OF_TEXT = ("drops-text", "unknown-characters", "splits-marks", "strips-marks", "drops-joiners", "engine-refuses")


def token_findings(tokenizer: Tokenizer, *, added_only: bool = False) -> list[Finding]:
    """The findings that name tokens. Only the checks that can give one are run."""
    skipped = _OF_TEXT + _SLOW * added_only
    with messages.progress_bar(after=0.3) as progress:
        report = run_checks(tokenizer, "", progress, [each for code, each in CHECKS.items() if code not in skipped])
    return [finding for finding in report.findings if finding.ids]


def badge_clicked(tokenizer: Tokenizer, event: components.Event) -> None:
    if event.get("send") in CHECKS:
        st.session_state["wanted-finding"] = event["send"]
        workspace().activate(tokenizer.name)
        workspace().going_to = "check"


def own_text() -> None:
    space = workspace()
    texts.editor_with_others(
        space.check_text,
        "check",
        "Your own text",
        {"Use the text from Tokenize": space.text.text},
        placeholder="Type or paste your own text, to check it too",
        command="check",
    )


def verdict(tokenizer: Tokenizer) -> Report:
    space = workspace()
    text = ""
    with st.container(key="check-remark"):
        with messages.shown_errors():
            limits.check_editor_text(space.check_text.text, "check")
            text = space.check_text.text
        with messages.progress_bar(after=0.3) as progress:
            report = space.remember("report", (tokenizer, text), lambda: run_checks(tokenizer, text, progress))
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="stretch", key="verdict-box"):
            components.show(pictures.verdict(report), "verdict")
        writers = {
            ("JSON", "json"): lambda: json.dumps(report_json(report), ensure_ascii=False, indent=1),
            ("Markdown", "md"): lambda: report_markdown(tokenizer, report),
        }
        for (title, ending), write in writers.items():
            name = f"{controls.file_name(tokenizer, 'check')}.{ending}"
            st.download_button(title, write, name, icon=":material/download:", on_click="ignore")
        share.share(tokenizer, text)
    return report


def show_cards(tokenizer: Tokenizer, found: list[Finding], key: str) -> None:
    """Each example opens in Tokenize or Merge trees, with the switches that make it show."""
    space = workspace()

    def opened(event: components.Event) -> None:
        finding = next((finding for finding in found if finding.code == event.get("send")), None)
        if finding is None or finding.example is None:
            return
        if finding.view == "merges":
            space.tree_text.lend(finding.example)
            space.tree_token, space.tree_mode, space.going_to = None, "bpe", "merges"
        else:
            controls.open_in_tokenize(tokenizer, finding.example, add_special=finding.view == "wrapped")

    wanted = st.session_state.pop("wanted-finding", None)
    components.show(pictures.cards(tokenizer, found), key, opened, reveal=wanted and f"[data-code={wanted}]")


def findings(tokenizer: Tokenizer, report: Report) -> None:
    with st.container():
        if report.coverage:
            components.show(pictures.coverage_line(report.coverage), "coverage-line")
    with st.container():
        if report.findings:
            show_cards(tokenizer, report.findings, "findings")


def coverage(tokenizer: Tokenizer, report: Report) -> None:
    base = tokenizer.declared.base
    with st.container():
        if report.coverage:
            is_whole = base is not NO_BASE and not base.excerpt
            components.show(pictures.coverage_tables(report.coverage, is_whole=is_whole), "coverage")
        elif workspace().check_text.text and report.worst == "error":
            messages.info("Your text cannot be encoded until the errors above are mended.")


def other_checks(report: Report) -> None:
    components.show(pictures.others(report), "other-checks")
