"""A quick BPE trainer that starts from any split of the words, and that can be told which pairs may merge."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WALL = -1
"""A symbol that merges with nothing."""
Places = NDArray[np.int64]


class Learned(NamedTuple):
    left: int
    right: int
    result: int
    times: int


def learn_merges(
    words: Sequence[Sequence[int]], counts: Sequence[int], join: Callable[[int, int], int | None]
) -> Iterator[Learned]:
    """The commonest pair first, until none is left. `join` gives a new symbol for a pair, or None to forbid it.

    A pair never gets commoner, since a merge only makes pairs with its own result. So a count is brought up to date
    only when its pair comes to the top.

    >>> new = iter([7, 8])
    >>> list(learn_merges([[1, 2, 3], [1, 2]], [5, 1], lambda left, right: next(new)))
    [Learned(left=1, right=2, result=7, times=6), Learned(left=7, right=3, result=8, times=5)]
    """
    # All the words lie in one row with walls between them, which is a linked list, so that nothing ever moves.
    symbols = np.fromiter(chain([WALL], chain.from_iterable((*word, WALL) for word in words)), np.int64)
    weights = np.repeat(np.array([0, *counts], np.int64), [1, *(len(word) + 1 for word in words)])
    after, before = np.arange(1, len(symbols) + 1), np.arange(-1, len(symbols) - 1)
    waiting: list[tuple[int, int, Places, int, int]] = []

    def offer(places: Places) -> None:
        """The pairs that start at these places."""
        places = places[(symbols[places] != WALL) & (symbols[after[places]] != WALL)]
        keys = symbols[places] << 32 | symbols[after[places]]
        order = np.argsort(keys, kind="stable")
        places, keys = places[order], keys[order]
        starts = np.flatnonzero(np.diff(keys, prepend=-1))
        totals, edges = np.add.reduceat(weights[places], starts).tolist(), [*starts.tolist(), len(places)]
        for total, key, start, end in zip(totals, keys[starts].tolist(), edges, edges[1:], strict=False):
            heapq.heappush(waiting, (-total, key, places, start, end))

    offer(np.arange(len(symbols) - 1))
    while waiting:
        cost, key, places, start, end = heapq.heappop(waiting)
        left, right = divmod(key, 1 << 32)
        places = places[start:end]
        places = places[(symbols[places] == left) & (symbols[after[places]] == right)]
        if (total := int(weights[places].sum())) < -cost:
            if total:
                heapq.heappush(waiting, (-total, key, places, 0, len(places)))
        elif (result := join(left, right)) is not None:
            places = _apart(places, after) if left == right else places
            seconds = after[places]
            symbols[places], symbols[seconds], after[places] = result, WALL, after[seconds]
            before[after[places]] = places
            offer(np.union1d(before[places], places))
            yield Learned(left, right, result, total)


def _apart(places: Places, after: Places) -> Places:
    """Of pairs that overlap, as in aaa, the leftmost merges."""
    kept, taken = [], -1
    for place, second in zip(places.tolist(), after[places].tolist(), strict=True):
        if place != taken:
            kept.append(place)
            taken = second
    return np.array(kept)
