"""Byte-pair encoding, one merge at a time."""

import heapq
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Pair(NamedTuple):
    """Two neighbours that could merge. The least cost wins, and then the leftmost."""

    cost: float
    position: int
    left: int
    right: int
    result: str


class Replay(NamedTuple):
    """Symbols are numbered as they appear: the leaves first, and then one for each merge."""

    symbols: list[str]
    merges: list[Pair]
    runners_up: list[Pair | None]
    """For each merge, the best pair that had to wait."""
    seen: list[Pair]
    """Every pair that could have merged at some time."""


MergeCost = Callable[[str, str], tuple[float, str] | None]
"""The cost and the result of merging two symbols, or None if they do not merge."""


def replay(leaves: Sequence[str], cost_of: MergeCost) -> Replay:
    """Merge the cheapest pair of neighbours, again and again, until no pair can merge.

    >>> merges = {("a", "b"): (1, "ab"), ("b", "c"): (0, "bc")}
    >>> replay("abc", lambda left, right: merges.get((left, right))).symbols
    ['a', 'b', 'c', 'bc']
    """
    done = Replay(list(leaves), [], [], [])
    symbols = done.symbols
    positions = list(range(len(leaves)))
    # The row of symbols as a linked list. A symbol that has merged is in neither map.
    after = {index: index + 1 for index in range(len(leaves) - 1)}
    before = {right: left for left, right in after.items()}
    waiting: list[Pair] = []

    def consider(left: int, right: int) -> None:
        after[left], before[right] = right, left
        if found := cost_of(symbols[left], symbols[right]):
            pair = Pair(found[0], positions[left], left, right, found[1])
            heapq.heappush(waiting, pair)
            done.seen.append(pair)

    def best() -> Pair | None:
        while waiting and after.get(waiting[0].left) != waiting[0].right:
            heapq.heappop(waiting)
        return waiting[0] if waiting else None

    for index in range(len(leaves) - 1):
        consider(index, index + 1)
    while pair := best():
        heapq.heappop(waiting)
        done.merges.append(pair)
        done.runners_up.append(best())
        merged = len(symbols)
        symbols.append(pair.result)
        positions.append(pair.position)
        del after[pair.left], before[pair.right]
        if pair.left in before:
            consider(before.pop(pair.left), merged)
        if pair.right in after:
            consider(merged, after.pop(pair.right))
    return done
