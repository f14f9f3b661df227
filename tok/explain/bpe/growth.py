"""One text under the first N merges of a BPE, for every N at once.

BPE always takes the earliest merge on offer. So with only the first N, it does just what it does with all of them,
until it first needs a later one, and there it stops.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from tok.explain.bpe.tree import MergeTrace, add_word, merge_word
from tok.explain.bpe.variants import Leaf, variant_of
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


def _merge_ranks(tokenizer: Tokenizer) -> Sequence[int]:
    """A format with no list of merges has one for each token of two or more symbols, in order of rank or score."""
    return range(len(tokenizer.merges)) if tokenizer.merges is not None else _sorted_ranks(tokenizer)


def _lifelong(tokenizer: Tokenizer, token_id: int) -> Lifespan:
    return Lifespan(token_id, tokenizer.bytes_of(token_id), 0, len(_merge_ranks(tokenizer)) + 1)


def _lifespans(tokenizer: Tokenizer, leaves: list[Leaf], whole: Leaf | None) -> Iterator[Lifespan]:
    """Of the word that starts as `leaves`. `whole` is the token that takes it at once, if one does."""
    variant, trace, ranks = variant_of(tokenizer), MergeTrace(), _merge_ranks(tokenizer)

    def needed(rank: int | None) -> int:
        return len(ranks) if rank is None else min(len(ranks), bisect_left(ranks, rank) + 1)

    add_word(trace, tokenizer, variant, merge_word(tokenizer, variant, leaves))
    end = never = len(ranks) + 1
    if whole and len(trace.leaves) > 1:  # A look-up wins as soon as it is there.
        end = needed(None if whole.id is None else tokenizer.ranks.get(whole.id))
        yield Lifespan(whole.id, whole.data, end, never)
    appears, disappears = dict.fromkeys(trace.leaves, 0), {}
    for step, turn in zip(trace.steps, accumulate((needed(step.rank) for step in trace.steps), max), strict=True):
        appears[step.result] = disappears[step.left] = disappears[step.right] = turn
    for node in sorted(appears, key=lambda node: node.start):
        if appears[node] < (last := min(end, disappears.get(node, never))):
            yield Lifespan(node.id, node.bytes, appears[node], last, node.start == 0)


def _word_lifespans(tokenizer: Tokenizer, word: str) -> list[Lifespan]:
    variant = variant_of(tokenizer)
    return list(_lifespans(tokenizer, variant.leaves(word), variant.whole_word(word)))


def growth(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> Growth:
    tokenizer = in_merge_order(tokenizer)
    found = Growth(len(_merge_ranks(tokenizer)), [])
    for word in tokenizer.words(text, parse_special):
        if word.added_id is None:
            found.lifespans.extend(tokenizer.of_word(_word_lifespans, word.text))
        else:
            found.lifespans.append(_lifelong(tokenizer, word.added_id))
    verify([lifespan.id for lifespan in found.at(found.merges)], tokenizer, text, parse_special)
    return found


def token_growth(tokenizer: Tokenizer, token_id: int) -> Growth:
    """Of one token's own bytes, which need not be a text. It ends in the tokens that `trace_token` does."""
    tokenizer = in_merge_order(tokenizer)
    variant, merges = variant_of(tokenizer), len(_merge_ranks(tokenizer))
    piece = tokenizer.vocabulary.piece_of(token_id)
    if tokenizer.token(token_id).kind != "normal" or piece is None:
        return Growth(merges, [_lifelong(tokenizer, token_id)])
    return Growth(merges, list(_lifespans(tokenizer, variant.leaves_of_piece(piece), variant.whole_word(piece))))
