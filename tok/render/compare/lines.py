"""The lines that two tokenizers tokenize differently: as HTML, as JSON, and for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from tok.analysis.compare.lines import DifferingLine, LineDiff
from tok.core.text.labels import label, visible
from tok.core.text.wording import shorten
from tok.core.token import TokenRef
from tok.render.common.markup import Html, chip, chips, concat, facts, id_text, join, tag
from tok.render.common.running import text_html

_CONTEXT, _MOST_TOKENS = 3, 24


def _windows(line: DifferingLine) -> Iterator[tuple[list[TokenRef], range, slice]]:
    """Each row, the places in it to show, and those that differ."""
    for row, part in zip((line.left, line.right), line.differing, strict=True):
        first = max(0, part.start - _CONTEXT)
        yield row, range(first, min(len(row), part.stop + _CONTEXT, first + _MOST_TOKENS)), part


def lines_html(lines: Sequence[DifferingLine], titles: tuple[str, str]) -> Html:
    def tokens(row: list[TokenRef], shown: range, part: slice) -> Html:
        drawn = (chip(*row[at], classes=f"c{at % 2}" if part.start <= at < part.stop else "") for at in shown)
        return chips("…" if shown.start else "", *drawn, "…" if shown.stop < len(row) else "")

    def card(line: DifferingLine) -> Html:
        rows = facts((title, tokens(*window)) for title, window in zip(titles, _windows(line), strict=True))
        heading = concat(tag("b", f"Line {line.number:,} "), text_html(shorten(line.text, 200)))
        return tag("article", tag("p", heading), rows, class_="finding differing-line")

    return join(map(card, lines))


def lines_json(found: LineDiff) -> dict[str, Any]:
    examples = [
        {"line": number, "text": text, "left": [token.id for token in left], "right": [token.id for token in right]}
        for number, text, left, right in found.examples
    ]
    return {"lines": found.numbers, "lines_read": found.total, "line_examples": examples}


def lines_text(lines: Sequence[DifferingLine]) -> Iterator[str]:
    for line in lines:
        yield f"  line {line.number}: {shorten(visible(line.text).replace('␣', ' '), 100)}"
        for side, (row, shown, _) in zip(("left ", "right"), _windows(line), strict=True):
            tokens = " ".join(f"{label(row[at].bytes)}[{id_text(row[at].id)}]" for at in shown)
            yield f"    {side}  {'… ' if shown.start else ''}{tokens}{' …' if shown.stop < len(row) else ''}"
