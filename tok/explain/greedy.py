"""WordPiece and longest match: take the longest token that fits, again and again."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tok.explain.matching import Match, Matcher


class SearchStep(NamedTuple):
    """The search at one place. `fits` are longest first, and so the first is taken."""

    start: int
    fits: list[Match]


class GreedySearch(NamedTuple):
    steps: list[SearchStep]
    failure: Literal["nothing fits", "too long"] | None = None
    """Why the whole word became unknown, if it did. The last step is then the one at which nothing fits."""


def greedy(matcher: Matcher, word: str, longest_word: int | None = None) -> GreedySearch:
    """There is no going back, even where a shorter token would have let the rest of the word fit.

    >>> import tok
    >>> [step.fits[0].token.bytes for step in greedy(Matcher(tok.load("demo-wordpiece")), "tokened").steps]
    [b'token', b'ed']
    """
    if longest_word is not None and len(word) > longest_word:
        return GreedySearch([], "too long")
    steps = list(search_steps(matcher, word))
    return GreedySearch(steps, "nothing fits" if steps and not steps[-1].fits else None)


def search_steps(matcher: Matcher, word: str) -> Iterator[SearchStep]:
    """Up to the end of the word, or to the first place at which nothing fits."""
    position = 0
    while position < len(word):
        fits = matcher.fits(word, position)
        yield SearchStep(position, fits)
        if not fits:
            return
        position = fits[0].end
