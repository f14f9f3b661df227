"""Which entries of a vocabulary fit at a place in a word."""

from typing import NamedTuple

from tok.tokenizer import Tokenizer


class Option(NamedTuple):
    """A token that fits at some place."""

    id: int | None
    bytes: bytes


class Fit(NamedTuple):
    """A token over the characters of a word from `start` up to `end`."""

    start: int
    end: int
    token: Option


class Matcher:
    def __init__(self, tokenizer: Tokenizer) -> None:
        vocabulary = tokenizer.declared.base.vocabulary
        self.id_of, self.spelling = vocabulary.id_of, vocabulary.spelling
        self._longest = vocabulary.longest_piece

    def piece(self, word: str, start: int, end: int) -> str:
        """How the vocabulary would spell this part of the word: WordPiece marks all but the first with ##."""
        return self.spelling.placed(word[start:end], first=start == 0, last=False)

    def fits(self, word: str, start: int) -> list[Fit]:
        """Each entry that starts here, longest first."""
        pieces = (
            (end, self.piece(word, start, end)) for end in range(min(len(word), start + self._longest), start, -1)
        )
        return [
            Fit(start, end, Option(self.id_of[piece], self.spelling.meaning(piece)))
            for end, piece in pieces
            if piece in self.id_of
        ]
