"""Unigram's search: of all the ways to split a word, find those whose scores add up to the most."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tok.core.token import TokenRef


class Edge(NamedTuple):
    """A token over the characters from `start` up to `end`, with its log-probability."""

    start: int
    end: int
    token: TokenRef
    score: float
    is_known: bool = True
    """False for a character that no token covers alone."""


class Path(NamedTuple):
    total: float
    edges: tuple[Edge, ...]


def best_paths(edges: Iterable[Edge], start: int, end: int, most: int = 1) -> dict[int, list[Path]]:
    """For each place from `start` to `end`, the best paths that lead to it from `start`.

    The best way to a place is the best way to some earlier place, and then one more token.

    >>> a, b, ab = TokenRef(1, b"a"), TokenRef(2, b"b"), TokenRef(3, b"ab")
    >>> edges = [Edge(0, 1, a, -2), Edge(1, 2, b, -2), Edge(0, 2, ab, -3)]
    >>> [(path.total, len(path.edges)) for path in best_paths(edges, 0, 2, most=2)[2]]
    [(-3.0, 1), (-4.0, 2)]
    """
    arriving: dict[int, list[Edge]] = {place: [] for place in range(start + 1, end + 1)}
    for edge in edges:
        if start <= edge.start and edge.end <= end:
            arriving[edge.end].append(edge)
    paths = {start: [Path(0.0, ())]}
    for place, last_edges in arriving.items():
        ways = [(path.total + edge.score, path, edge) for edge in last_edges for path in paths[edge.start]]
        best = heapq.nlargest(most, ways, key=lambda way: way[0])
        paths[place] = [Path(total, (*path.edges, edge)) for total, path, edge in best]
    return paths


class _Way(NamedTuple):
    """A path, as its last edge and the way to that."""

    total: float
    last: "tuple[_Way, Edge] | None" = None


def best_whole_paths(edges: Iterable[Edge], end: int, most: int) -> list[Path]:
    """The same as `best_paths(edges, 0, end, most)[end]`. Paths share their beginnings, so a long word fits in memory.

    >>> a, aa = TokenRef(1, b"a"), TokenRef(2, b"aa")
    >>> edges = [Edge(0, 1, a, -2), Edge(1, 2, a, -2), Edge(0, 2, aa, -3)]
    >>> best_whole_paths(edges, 2, most=2) == best_paths(edges, 0, 2, most=2)[2]
    True
    """
    ways: list[list[_Way]] = [[_Way(0.0)], *([] for _ in range(end))]
    for edge in sorted(edges, key=lambda edge: edge.end):
        more = [_Way(way.total + edge.score, (way, edge)) for way in ways[edge.start]]
        ways[edge.end] = sorted(ways[edge.end] + more, key=lambda way: -way.total)[:most]
    return [Path(way.total, tuple(_edges_backwards(way))[::-1]) for way in ways[end]]


def _edges_backwards(way: _Way) -> Iterator[Edge]:
    while way.last:
        way, edge = way.last
        yield edge
