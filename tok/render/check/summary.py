"""The verdict of a report, and the checks that found nothing."""

from tok.checks.report import Report
from tok.checks.run import CHECKS
from tok.render.common.findings import banner, sign
from tok.render.common.markup import Html, join, pending, table, tag


def verdict(report: Report, checked_so_far: int | None = None) -> Html:
    """`checked_so_far` is the characters of a long text that the report is on, while that on the whole is pending."""
    tally: str = f"Of {len(CHECKS)} checks, {len(report.passed)} passed and {len(report.not_run)} could not run."
    if checked_so_far:
        tally = pending(f"The whole text is pending. This is for {checked_so_far:,} characters round the cursor.")
    return banner(report.worst or "clean", sign(report.worst), report.verdict, tag("div", tally, class_="quiet"))


def others(report: Report) -> Html:
    passed = [(tag("code", code), CHECKS[code].title) for code in report.passed]
    not_run = [(tag("code", code), report.reasons[code]) for code in report.not_run]
    folds = (
        (f"Passed ({len(passed)})", ["Check", "Looked for, and not found"], passed),
        (f"Not run ({len(not_run)})", ["Check", "Why not"], not_run),
    )
    return join(
        tag("details", tag("summary", title), table(headings, rows), class_="fold")
        for title, headings, rows in folds
        if rows
    )
