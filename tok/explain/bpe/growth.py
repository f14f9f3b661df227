"""One text under the first N merges of a BPE, for every N at once.

BPE always takes the earliest merge on offer. So with only the first N, it does just what it does with all of them,
until it first needs a later one, and there it stops.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from tok.core.encoding import Word
from tok.explain.bpe.tree import MergeTrace, add_word, merge_word, require_rules
from tok.explain.cache import per_tokenizer
from tok.explain.trace import in_merge_order, verify
from tok.tokenizer import Tokenizer


class Life(NamedTuple):
    """A token that the text has from `born` merges on, and no longer has at `dies`."""

    id: int | None
    bytes: bytes
    born: int
    dies: int
    opens: bool = True
    """Whether a pre-token starts with it."""


@dataclass(frozen=True)
class Growth:
    merges: int
    lives: list[Life]
    """In the order of the text."""

    def at(self, merges: int) -> list[Life]:
        return [life for life in self.lives if life.born <= merges < life.dies]

    @property
    def curve(self) -> list[tuple[int, int]]:
        """Each number of merges at which the count of tokens changes, with that count."""
        changes = Counter(life.born for life in self.lives)
        changes.subtract(life.dies for life in self.lives)
        places = sorted(n for n, change in changes.items() if n <= self.merges and (change or not n))
        return list(zip(places, accumulate(changes[n] for n in places), strict=True))


@per_tokenizer
def _sorted_ranks(tokenizer: Tokenizer) -> list[int]:
    return sorted(tokenizer.ranks.values())


def _word_lives(tokenizer: Tokenizer, word: Word, needed: Callable[[int | None], int], never: int) -> Iterator[Life]:
    if word.added_id is not None:
        yield Life(word.added_id, tokenizer.bytes_of(word.added_id), 0, never)
        return
    rules, trace = require_rules(tokenizer), MergeTrace()
    add_word(trace, tokenizer, rules, merge_word(tokenizer, rules, rules.leaves(word.text)))
    end = never
    if (whole := rules.whole_word(word.text)) and len(trace.leaves) > 1:  # A look-up wins as soon as it is there.
        end = needed(None if whole.id is None else tokenizer.ranks.get(whole.id))
        yield Life(whole.id, whole.data, end, never)
    born, dies = dict.fromkeys(trace.leaves, 0), {}
    for step, turn in zip(trace.steps, accumulate((needed(step.rank) for step in trace.steps), max), strict=True):
        born[step.result] = dies[step.left] = dies[step.right] = turn
    for node in sorted(born, key=lambda node: node.start):
        if born[node] < (last := min(end, dies.get(node, never))):
            yield Life(node.id, node.bytes, born[node], last, node.start == 0)


def growth(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> Growth:
    """A format with no list of merges has one for each token of two or more symbols, in order of rank or score."""
    tokenizer = in_merge_order(tokenizer)
    require_rules(tokenizer)
    listed = tokenizer.declared.base.merges
    ranks = range(len(listed)) if listed is not None else _sorted_ranks(tokenizer)

    def needed(rank: int | None) -> int:
        return len(ranks) if rank is None else min(len(ranks), bisect_left(ranks, rank) + 1)

    words = tokenizer.words(text, parse_special)
    found = Growth(
        len(ranks), [life for word in words for life in _word_lives(tokenizer, word, needed, len(ranks) + 1)]
    )
    verify([life.id for life in found.at(found.merges)], tokenizer, text, parse_special)
    return found
