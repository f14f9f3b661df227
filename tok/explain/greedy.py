"""WordPiece and longest match: take the longest token that fits, again and again."""

from typing import Literal, NamedTuple

from tok.explain.matching import Match, Matcher


class SearchStep(NamedTuple):
    """The search at one place. `fits` are longest first, and so the first is taken."""

    start: int
    fits: list[Match]


class GreedySearch(NamedTuple):
    turns: list[SearchStep]
    failure: Literal["nothing fits", "too long"] | None = None
    """Why the whole word became unknown, if it did. The last turn is then the one at which nothing fits."""


def greedy(matcher: Matcher, word: str, longest_word: int | None = None) -> GreedySearch:
    """There is no going back, even where a shorter token would have let the rest of the word fit.

    >>> import tok
    >>> [turn.fits[0].token.bytes for turn in greedy(Matcher(tok.load("demo-wordpiece")), "tokened").turns]
    [b'token', b'ed']
    """
    if longest_word is not None and len(word) > longest_word:
        return GreedySearch([], "too long")
    turns = []
    position = 0
    while position < len(word):
        turns.append(SearchStep(position, matcher.fits(word, position)))
        if not turns[-1].fits:
            return GreedySearch(turns, "nothing fits")
        position = turns[-1].fits[0].end
    return GreedySearch(turns)
