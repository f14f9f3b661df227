"""Findings as cards and as badges, and the coverage of a user's text as tables."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence

from tok.analysis.text.coverage import Coverage, Loss
from tok.analysis.text.round_trips import Failure, RoundTrips
from tok.checks.report import LEVEL_NAMES, Evidence, Finding, Report
from tok.checks.run import CHECKS
from tok.core.errors import TokError
from tok.core.text.wording import count
from tok.render.common.highlight import strip
from tok.render.common.markup import Html, facts, id_attribute, inline, join, label_html, table, tag
from tok.render.common.running import text_html
from tok.render.compare.tables import fragmented_table
from tok.tokenizer import Tokenizer

_SIGNS = {"error": "✕", "warning": "!", "info": "i", None: "✓"}
_SHOWN, _FOLDED = 10, 150
_MOST_ROWS = 10


def _sign(severity: str | None) -> Html:
    return tag("i", _SIGNS[severity], class_="sign", aria_hidden="true")


def verdict(report: Report) -> Html:
    tally = f"Of {len(CHECKS)} checks, {len(report.passed)} passed and {len(report.not_run)} could not run."
    text = tag("div", tag("b", report.verdict), tag("div", tally, class_="quiet"))
    return tag("div", _sign(report.worst), text, class_=f"banner {report.worst or 'clean'}", role="status")


def _evidence(token: Evidence) -> Html:
    remark = " · ".join(filter(None, ["" if token.id is None else str(token.id), token.remark]))
    shown = label_html(token.bytes) if token.bytes or not token.remark else ""
    return tag(
        "span", shown, tag("small", remark) if remark else "", class_="chip", data_token_id=id_attribute(token.id)
    )


def _tokens(finding: Finding) -> Html:
    evidence = finding.evidence
    first = tag("span", *map(_evidence, evidence[:_SHOWN]), class_="chips")
    if len(evidence) <= _SHOWN:
        return first
    beyond = f"and {len(evidence) - _FOLDED:,} more, whose ids are in the JSON report" * (len(evidence) > _FOLDED)
    rest = tag("span", *map(_evidence, evidence[_SHOWN:_FOLDED]), tag("small", beyond), class_="chips")
    return join([first, tag("details", tag("summary", f"{len(evidence) - _SHOWN:,} more"), rest)])


def _example(tokenizer: Tokenizer, finding: Finding, text: str, *, opens: bool) -> Html:
    try:
        encoding = tokenizer.encode(text, add_special=finding.view == "wrapped", parse_special=True)
        drawn = strip(tokenizer, text, encoding)
    except TokError:
        drawn = tag("div", text_html(text), class_="running small")
    page = "Merge trees" if finding.view == "merges" else "Tokenize"
    button = tag("button", f"Open in {page}", class_="action", data_send=finding.code)
    return tag("div", drawn, button if opens and not tokenizer.refusal else "", class_="example")


def cards(tokenizer: Tokenizer, findings: Sequence[Finding], *, opens: bool = True) -> Html:
    """With `opens`, each example has a button that sends its finding's code."""

    def card(finding: Finding) -> Html:
        rows: list[tuple[str, object]] = [("Evidence", _tokens(finding))] if finding.evidence else []
        if finding.example:
            rows.append(("Try", _example(tokenizer, finding, finding.example, opens=opens)))
        rows += [("Why it matters", finding.why), ("Fix", finding.fix)]
        level = tag("span", _sign(finding.severity), LEVEL_NAMES[finding.severity], class_="level")
        return tag(
            "article",
            tag("header", level, tag("h3", finding.title), tag("code", finding.code)),
            tag("p", finding.message),
            facts(rows),
            class_=f"finding {finding.severity}",
            data_code=finding.code,
        )

    return join(map(card, findings))


def badges(findings: Sequence[Finding], token_id: int) -> Html:
    """A button for each finding that names this token. It sends the finding's code."""
    naming = (f for f in findings if f.ids[(at := bisect_left(f.ids, token_id)) : at + 1] == [token_id])
    return join(
        tag(
            "button",
            _sign(f.severity),
            f.code,
            class_=f"badge {f.severity}",
            title=f"{f.title}. {f.why}",
            data_send=f.code,
        )
        for f in naming
    )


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


def _inline(text: str) -> Html:
    return inline(text.encode()) if text else tag("span", "nothing", class_="quiet")


def _section(title: str, none: str, headings: Sequence[str], rows: Sequence[Sequence[object]], numeric: int) -> Html:
    if not rows:
        return tag("section", tag("h4", title), tag("p", f"✓ {none}"))
    first = table(headings, rows[:_MOST_ROWS], numeric=[numeric])
    summary = f"{len(rows) - _MOST_ROWS:,} more" + f", of which {_FOLDED} are listed" * (
        len(rows) > _MOST_ROWS + _FOLDED
    )
    rest = tag("details", tag("summary", summary), table(headings, rows[_MOST_ROWS:][:_FOLDED], numeric=[numeric]))
    return tag("section", tag("h4", title), first, rest if rows[_MOST_ROWS:] else "")


def _loss_rows(losses: Sequence[Loss], *, with_stage: bool) -> list[list[object]]:
    def name(text: str) -> str:
        return f"U+{ord(text):04X} {unicodedata.name(text, '').capitalize()}" if len(text) == 1 else "A whole word"

    return [
        [_inline(loss.text), f"{loss.times:,}", name(loss.text), *[loss.stage] * with_stage, text_html(loss.example)]
        for loss in losses
    ]


def _round_trips(trips: RoundTrips, characters: int) -> Html:
    if not trips.characters:
        return Html("")
    rows = [
        [_inline(lost), _inline(new), f"{times:,}", tag("b", stage), text_html(example)]
        for lost, new, stage, times, example in trips.failures
    ]
    title = "Changed by a round trip" + f", in the first {trips.characters:,} characters" * (
        trips.characters < characters
    )
    headings = ["You wrote", "It comes back as", "Times", "Caused by the", "First in"]
    return _section(title, "Encoding and decoding gives the text back.", headings, rows, 2)


def coverage_line(coverage: Coverage) -> Html:
    """The gist, with a button that leads down to the tables."""
    losses: dict[str, Sequence[Loss | Failure]] = {
        "unknown": coverage.unknown,
        "dropped": coverage.dropped,
        "round-trip change": coverage.round_trips.failures,
    }
    figures = [count(coverage.characters, "character"), count(coverage.tokens, "token")]
    for noun, items in losses.items():
        figures.append(count(sum(item.times for item in items), noun, "" if " " in noun else noun))
    return tag(
        "p", "Your text: ", " · ".join(figures), " ", tag("button", "Details", class_="action", data_show=".coverage")
    )


def coverage_tables(coverage: Coverage, *, is_whole: bool) -> Html:
    """`is_whole` is False where the files are only part of a tokenizer."""
    sections = [
        _section(
            "Unknown characters" if is_whole else "In no file given; the whole tokenizer may cover them",
            "Every character is known.",
            ["Character", "Times", "Name", "First in"],
            _loss_rows(coverage.unknown, with_stage=False),
            1,
        ),
        _section(
            "Dropped characters",
            "Nothing is dropped.",
            ["Character", "Times", "Name", "Dropped by the", "First in"],
            _loss_rows(coverage.dropped, with_stage=True),
            1,
        ),
        _round_trips(coverage.round_trips, coverage.characters),
        tag("section", tag("h4", "Most fragmented words"), fragmented_table(coverage.fragmented)),
    ]
    return tag("div", tag("h3", "Your text"), *sections, class_="coverage")
