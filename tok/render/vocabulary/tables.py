"""The tables that go with the score charts."""

from collections.abc import Sequence

from tok.analysis.vocabulary.scores import first_of_each_script, scores, summary
from tok.core.text.wording import count, listed
from tok.render.common.markup import Html, chip, concat, number, table, tag
from tok.render.common.names import ALGORITHM_NAMES
from tok.sources.titles import title
from tok.tokenizer import Tokenizer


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
        found, algorithm = scores(tokenizer), ALGORITHM_NAMES[tokenizer.algorithm]
        none = "no scores", f"Its files ({algorithm}) give no token a score or a rank, so only its scripts are charted."
        name, meaning = found.measure[:2] if found.measure else none
        kinds = (found.placeholders, "placeholder zero"), (found.sentinels, "sentinel score")
        left_out = listed(count(*kind) for kind in kinds if kind[0])
        aside = tag("span", f" Left out: {left_out}.", class_="quiet") if left_out else ""
        rows.append([title(tokenizer.name), tag("b", name, class_="together"), concat(meaning, aside)])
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
    return table(["Tokenizer", "Script", "Its first token", "Score or rank", "Position"], rows, numeric=(3, 4))
