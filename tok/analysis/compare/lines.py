"""The lines of a corpus that two tokenizers tokenize differently, which is how a conversion is checked."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import NamedTuple

from tok.analysis.compare.counterexample import tokens_of
from tok.analysis.text.differences import first_difference
from tok.core.text.wording import count
from tok.core.token import TokenRef
from tok.tokenizer import Tokenizer

MOST_EXAMPLES = 200
_BATCH = 1000


class DifferingLine(NamedTuple):
    number: int
    text: str
    left: list[TokenRef]
    right: list[TokenRef]

    @property
    def differing(self) -> tuple[slice, slice]:
        """In each row, the tokens between what the two share at the start and what they share at the end."""
        start = first_difference(self.left, self.right) or 0
        shared_end = first_difference(self.left[start:][::-1], self.right[start:][::-1]) or 0
        return slice(start, len(self.left) - shared_end), slice(start, len(self.right) - shared_end)


@dataclass
class LineDiff:
    total: int = 0
    numbers: list[int] = field(default_factory=list)
    """Of every line that differs, counted from 1."""
    renumbered: int = 0
    """How many of those are split alike, and differ only in their ids."""
    examples: list[DifferingLine] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.numbers:
            return f"Both give the same tokens for all {count(self.total, 'line')}."
        alike = (
            f" In {self.renumbered:,} of them the split is the same, and only ids differ." if self.renumbered else ""
        )
        return f"Tokenized differently: {len(self.numbers):,} of {count(self.total, 'line')}.{alike}"


def differing_lines(left: Tokenizer, right: Tokenizer, lines: Iterable[tuple[int, str]]) -> LineDiff:
    """`lines` has each text with its number. It is read as a stream."""
    found, rest = LineDiff(), iter(lines)
    meanings = [cache(each.bytes_of) for each in (left, right)]
    while batch := list(islice(rest, _BATCH)):
        found.total += len(batch)
        texts = [text for _, text in batch]
        ids = (each.engine.batch_ids(texts, each.matches_special) for each in (left, right))
        for (number, text), *rows in zip(batch, *ids, strict=True):
            ours, theirs = (
                [token.bytes for token in tokens_of(each, text)] if None in row else list(map(meaning, row))
                for each, meaning, row in zip((left, right), meanings, rows, strict=True)
            )
            if rows[0] != rows[1] or ours != theirs:
                found.numbers.append(number)
                found.renumbered += ours == theirs
                if len(found.examples) < MOST_EXAMPLES:
                    found.examples.append(DifferingLine(number, text, tokens_of(left, text), tokens_of(right, text)))
    return found
