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
from tok.explain.bpe.tree import MergeTrace, add_word, merge_word
from tok.explain.bpe.variants import variant_of
from tok.explain.trace import in_merge_order, verify
from tok.tokenizer import Tokenizer, cached


class Lifespan(NamedTuple):
    """A token that the text has once `appears` merges are allowed, until `disappears` of them are."""

    id: int | None
    bytes: bytes
    appears: int
    disappears: int
    opens: bool = True
    """Whether a pre-token starts with it."""


@dataclass(frozen=True)
class Growth:
    merges: int
    lifespans: list[Lifespan]
    """In the order of the text."""

    def at(self, merges: int) -> list[Lifespan]:
        return [lifespan for lifespan in self.lifespans if lifespan.appears <= merges < lifespan.disappears]

    @property
    def curve(self) -> list[tuple[int, int]]:
        """Each number of merges at which the count of tokens changes, with that count."""
        changes = Counter(lifespan.appears for lifespan in self.lifespans)
        changes.subtract(lifespan.disappears for lifespan in self.lifespans)
        places = sorted(n for n, change in changes.items() if n <= self.merges and (change or not n))
        return list(zip(places, accumulate(changes[n] for n in places), strict=True))


@cached
def _sorted_ranks(tokenizer: Tokenizer) -> list[int]:
    return sorted(tokenizer.ranks.values())


def _word_lifespans(
    tokenizer: Tokenizer, word: Word, needed: Callable[[int | None], int], never: int
) -> Iterator[Lifespan]:
    if word.added_id is not None:
        yield Lifespan(word.added_id, tokenizer.bytes_of(word.added_id), 0, never)
        return
    variant, trace = variant_of(tokenizer), MergeTrace()
    add_word(trace, tokenizer, variant, merge_word(tokenizer, variant, variant.leaves(word.text)))
    end = never
    if (whole := variant.whole_word(word.text)) and len(trace.leaves) > 1:  # A look-up wins as soon as it is there.
        end = needed(None if whole.id is None else tokenizer.ranks.get(whole.id))
        yield Lifespan(whole.id, whole.data, end, never)
    appears, disappears = dict.fromkeys(trace.leaves, 0), {}
    for step, turn in zip(trace.steps, accumulate((needed(step.rank) for step in trace.steps), max), strict=True):
        appears[step.result] = disappears[step.left] = disappears[step.right] = turn
    for node in sorted(appears, key=lambda node: node.start):
        if appears[node] < (last := min(end, disappears.get(node, never))):
            yield Lifespan(node.id, node.bytes, appears[node], last, node.start == 0)


def growth(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> Growth:
    """A format with no list of merges has one for each token of two or more symbols, in order of rank or score."""
    tokenizer = in_merge_order(tokenizer)
    variant_of(tokenizer)
    listed = tokenizer.merges
    ranks = range(len(listed)) if listed is not None else _sorted_ranks(tokenizer)

    def needed(rank: int | None) -> int:
        return len(ranks) if rank is None else min(len(ranks), bisect_left(ranks, rank) + 1)

    words = tokenizer.words(text, parse_special)
    found = Growth(
        len(ranks),
        [lifespan for word in words for lifespan in _word_lifespans(tokenizer, word, needed, len(ranks) + 1)],
    )
    verify([lifespan.id for lifespan in found.at(found.merges)], tokenizer, text, parse_special)
    return found
