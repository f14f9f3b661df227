"""Which entries of a vocabulary fit at a place in a word."""

from functools import cache
from typing import NamedTuple

from tok.core.token import TokenRef
from tok.tokenizer import Tokenizer


class Match(NamedTuple):
    """A token over the characters of a word from `start` up to `end`."""

    start: int
    end: int
    token: TokenRef


class Matcher:
    def __init__(self, tokenizer: Tokenizer) -> None:
        vocabulary = tokenizer.vocabulary
        self.id_of, self.spelling = vocabulary.id_of, vocabulary.spelling
        self._longest = vocabulary.longest_piece
        self._option = cache(lambda piece: TokenRef(vocabulary.id_of[piece], vocabulary.spelling.meaning(piece)))

    def fits(self, word: str, start: int) -> list[Match]:
        """Each entry that starts here, longest first. WordPiece spells all but a word's first with ##."""
        mark = self.spelling.prefix if start else ""
        return [
            Match(start, end, self._option(piece))
            for end in range(min(len(word), start + self._longest), start, -1)
            if (piece := mark + word[start:end]) in self.id_of
        ]
