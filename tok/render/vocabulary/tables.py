"""Tables of tokens, merges and score figures."""

from collections.abc import Sequence

import pandas as pd

from tok.analysis.vocabulary.merge_list import MergeRow
from tok.analysis.vocabulary.scores import first_of_each_script, scores, summary
from tok.checks.report import Finding
from tok.core.text.wording import count, listed
from tok.render.common.findings import badges
from tok.render.common.markup import Html, chip, join, label_html, number, table, tag
from tok.render.tokenize.cards import ALGORITHM_NAMES, bytes_html
from tok.sources.titles import title
from tok.tokenizer import Tokenizer


def entries_table(frame: pd.DataFrame, findings: Sequence[Finding], *, has_ranks: bool) -> Html:
    """Rows of `analysis.entries`."""
    names = ("id", "bytes", "score", "rank", "kind", "script", "length")
    rows = [
        [
            token_id,
            join([tag("span", label_html(data), class_="inline", data_token_id=token_id), badges(findings, token_id)]),
            bytes_html(data),
            number(score),
            *[number(rank)] * has_ranks,
            kind,
            script,
            length,
        ]
        for token_id, data, score, rank, kind, script, length in zip(*(frame[n].tolist() for n in names), strict=True)
    ]
    headings = ["Id", "Label", "Bytes", "Score", *["Merge rank"] * has_ranks, "Kind", "Script", "Length"]
    return table(headings, rows, numeric=(0, 3, 3 + has_ranks, len(headings) - 1))


def merges_table(rows: Sequence[MergeRow]) -> Html:
    cells = [(number(row.rank), *(chip(*part, opens=True) for part in row[1:])) for row in rows]
    return table(["Rank", "Left", "Right", "Result"], cells, numeric=(0,))


def summary_table(tokenizers: Sequence[Tokenizer]) -> Html:
    columns = [summary(tokenizer) for tokenizer in tokenizers]
    rows = [
        [name, *(value if isinstance(value := column[name], str) else number(value) for column in columns)]
        for name in columns[0]
    ]
    return table(["", *(title(tokenizer.name) for tokenizer in tokenizers)], rows, numeric=range(1, len(columns) + 1))


def meanings_table(tokenizers: Sequence[Tokenizer]) -> Html:
    """What each tokenizer's score is, and what was left out of the charts."""
    rows = []
    for tokenizer in tokenizers:
        found = scores(tokenizer)
        left_out = [
            count(n, noun)
            for n, noun in ((found.placeholders, "placeholder zero"), (found.sentinels, "sentinel score"))
            if n
        ]
        if found.measure is None:
            algorithm = ALGORITHM_NAMES[tokenizer.algorithm]
            name, meaning = (
                "no scores",
                f"Its files ({algorithm}) give no token a score or a rank, so only its scripts are charted.",
            )
        else:
            name, meaning = found.measure.name, found.measure.meaning
        aside = tag("span", f" Left out: {listed(left_out)}.", class_="quiet") if left_out else ""
        rows.append([title(tokenizer.name), tag("b", name, class_="together"), join([meaning, aside])])
    return table(["Tokenizer", "Score", "What it means"], rows)


def arrivals_table(tokenizers: Sequence[Tokenizer]) -> Html:
    """Where the first token of each main script stands in each tokenizer's order."""
    rows = []
    for tokenizer in tokenizers:
        firsts = first_of_each_script(tokenizer)
        total = len(scores(tokenizer).frame)
        columns = (firsts.index, firsts["script"], firsts["id"], firsts["bytes"], firsts["value"])
        for place, script, token_id, data, value in zip(*columns, strict=True):
            rows.append(
                [title(tokenizer.name), script, chip(token_id, data), number(value), f"{place + 1:,} of {total:,}"]
            )
    return table(["Tokenizer", "Script", "Its first token", "Score or rank", "Place"], rows, numeric=(3, 4))
