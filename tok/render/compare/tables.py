"""The tables of the Compare page: a diff, corpus statistics, and the cost of each language."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from tok.analysis.compare.diff import Diff
from tok.analysis.text.corpus import LOSSY_FROM, Row, relative_costs
from tok.render.common.findings import banner
from tok.render.common.markup import Html, concat, inline, quiet, table, tag
from tok.render.common.running import text_html
from tok.render.compare.diff_reports import verdict_words
from tok.render.compare.metrics import LOSSY, METRICS, shown
from tok.sources.titles import title

_BANNERS = {"identical": ("clean", "="), "extension": ("info", "+"), "incompatible": ("error", "✕")}
_MOST_SCRIPTS = 8
_DEAREST = 8


def verdict(found: Diff) -> Html:
    (level, mark), (headline, reason) = _BANNERS[found.verdict], verdict_words(found)
    return banner(level, tag("i", mark, class_="sign", aria_hidden="true"), headline, tag("div", reason))


def scripts_table(found: Diff) -> Html:
    def row(name: object, left: int, shared: int, right: int) -> list[object]:
        parts = (
            tag("i", class_=colour, style=f"flex-grow:{n}")
            for colour, n in (("c0", left), ("both", shared), ("c1", right))
            if n
        )
        return [name, f"{left:,}", f"{shared:,}", f"{right:,}", tag("div", *parts, class_="shares", aria_hidden="true")]

    def keyed(colour: str, words: str) -> Html:
        return concat(tag("i", class_=f"swatch {colour}"), words)

    rows = [row(tag("b", "All"), len(found.only_left), len(found.shared), len(found.only_right))]
    rows += [row(one.script, one.only_left, one.shared, one.only_right) for one in found.scripts]
    left, right = (f"Only {title(side.name)}" for side in (found.left, found.right))
    headings = ["Script", keyed("c0", left), keyed("both", "Shared"), keyed("c1", right), ""]
    first, rest = (table(headings, part, numeric=(1, 2, 3)) for part in (rows[:_MOST_SCRIPTS], rows[_MOST_SCRIPTS:]))
    more = len(rows) - _MOST_SCRIPTS
    return concat(first, tag("details", tag("summary", f"{more:,} more scripts"), rest) if more > 0 else "")


def tokens_table(records: Sequence[Mapping[str, Any]], headings: tuple[str, str]) -> Html:
    rows = [
        [
            inline(bytes.fromhex(record["bytes"])),
            record["script"],
            *("–" if record[key] is None else record[key] for key in ("left_id", "right_id")),
        ]
        for record in records
    ]
    return table(["Token", "Script", *(f"Id in {name}" for name in headings)], rows, numeric=(2, 3))


def pipeline_table(found: Diff) -> Html:
    rows = [
        [name, *(tag("code", text_html(side), class_="value") for side in sides)] for name, *sides in found.pipeline
    ]
    return table(["Part", title(found.left.name), title(found.right.name)], rows)


def _warning(row: Row) -> Html:
    return tag("span", " ⚠", class_="bad", title=LOSSY) if row.lossy else Html("")


def metrics_table(rows: Sequence[Row]) -> Html:
    """For one corpus. Each metric's definition is its tooltip, which the keyboard reaches too."""
    lines = [
        [
            tag("span", metric.title, class_="defined", title=metric.meaning, data_meaning=metric.meaning, tabindex=0),
            *(concat(shown(row, name), _warning(row) if name == "tokens" else "") for row in rows),
        ]
        for name, metric in METRICS.items()
    ]
    drawn = table(["", *(title(row.tokenizer) for row in rows)], lines, numeric=range(1, len(rows) + 1))
    return concat(drawn, quiet(f"⚠ {LOSSY}") if any(row.lossy for row in rows) else "")


def cost_map(rows: Sequence[Row], reference: str) -> Html:
    """A row for each language. A count that comes of losing text gets no colour, and is never the fewest."""
    costs = dict(zip(((row.tokenizer, row.corpus) for row in rows), relative_costs(rows, reference), strict=True))
    unsound = {row.tokenizer for row in rows if row.corpus == reference and row.lossy}

    def cell(row: Row, fewest: int | None) -> Html:
        cost = costs[row.tokenizer, row.corpus]
        ratio = "–" if cost is None else f"{cost:.2f}×"
        if row.lossy:
            lost = row.lost_rate or 0
            loss = f"loses {lost:.0%}" if lost >= LOSSY_FROM else f"{row.unknown_rate or 0:.0%} unknown"
            detail = f"{row.tokens:,} · ⚠ {loss}"
            return tag("td", tag("s", ratio), tag("small", detail), class_="lossy", title=LOSSY)
        heat = max(-1.0, min(1.0, math.log(cost or 1, _DEAREST)))
        style = f"--hue:{'#d55e00' if heat > 0 else '#56b4e9'};--heat:{abs(heat) * 65:.0f}%"
        detail = f"{row.tokens:,}" + (" · ★ fewest" if row.tokens == fewest else "")
        return tag("td", tag("b", ratio + ("?" if row.tokenizer in unsound else "")), tag("small", detail), style=style)

    lines = []
    for corpus in dict.fromkeys(row.corpus for row in rows):
        own = [row for row in rows if row.corpus == corpus]
        fewest = min((row.tokens for row in own if not row.lossy), default=None) if own[1:] else None
        lines.append(tag("tr", tag("th", corpus, scope="row"), *(cell(row, fewest) for row in own)))
    head = tag("tr", tag("th"), *(tag("th", title(name)) for name in dict.fromkeys(row.tokenizer for row in rows)))
    notes = [
        f"Each cell gives tokens relative to {reference} under the same tokenizer, and then the count. Orange costs "
        "more, and blue less.",
        f"⚠ {LOSSY}" if any(row.lossy for row in rows) else "",
        f"? This tokenizer loses some of {reference} itself."
        if any(row.tokenizer in unsound and not row.lossy for row in rows)
        else "",
    ]
    return concat(
        tag("div", tag("table", head, *lines), class_="table heat", tabindex=0),
        quiet(" ".join(notes)),
    )
