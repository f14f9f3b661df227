"""How an algorithm with no merges tokenizes a text, in scenes that can each be drawn: lattices, searches, look-ups."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from tok.core.encoding import Word
from tok.core.text.spelling import Spelling
from tok.core.token import TokenRef
from tok.explain.choices import GREEDY, search, trace_choices
from tok.explain.greedy import SearchStep
from tok.explain.lattice import Lattice, lattices
from tok.explain.trace import verify
from tok.tokenizer import Tokenizer, cached

_STEPS_IN_A_PART = 10


class Attempt(NamedTuple):
    """A candidate that was tried. Its `token` is None if the vocabulary lacks it."""

    start: int
    end: int
    token: TokenRef | None


@dataclass(frozen=True)
class Search:
    """Some steps of a greedy search of the pre-token `text`."""

    text: str
    steps: list[SearchStep]
    attempts: list[list[Attempt]]
    """For each step, from the longest down to the one that is taken."""
    tokens: list[TokenRef]
    failure: str | None
    spelling: Spelling

    def candidate(self, start: int, end: int) -> bytes:
        """As it is looked up: after a word's first token, WordPiece puts ## in front."""
        return (self.spelling.prefix.encode() if start else b"") + self.spelling.text_of(self.text[start:end])


@dataclass(frozen=True)
class Lookup:
    """A token that takes its text whole."""

    tokens: list[TokenRef]
    is_added: bool


Scene = Lattice | Search | Lookup


@cached
def _sorted_pieces(tokenizer: Tokenizer) -> list[str]:
    return sorted(tokenizer.vocabulary.id_of)


def _longest_tried(tokenizer: Tokenizer, word: str, start: int) -> int:
    """WordPiece starts from all the rest of the word. Longest match reads on only while some token starts that way."""
    if tokenizer.algorithm == "wordpiece":
        return len(word)
    pieces = _sorted_pieces(tokenizer)
    for end in range(start + 1, len(word)):
        at = bisect_left(pieces, word[start:end])
        if at == len(pieces) or not pieces[at].startswith(word[start:end]):
            return end
    return len(word)


def _attempts(tokenizer: Tokenizer, word: str, step: SearchStep) -> list[Attempt]:
    taken = step.fits[:1]
    failed = range(_longest_tried(tokenizer, word, step.start), taken[0].end if taken else step.start, -1)
    return [*(Attempt(step.start, end, None) for end in failed), *(Attempt(*fit) for fit in taken)]


def _searches(tokenizer: Tokenizer, word: str) -> Iterator[Search]:
    """Longest match may take a whole text as one word, so that is shown in parts."""
    found = search(tokenizer, word)
    parts: list[list[SearchStep]] = [[]]
    for step in found.steps:
        if tokenizer.algorithm == "longest-match" and parts[-1]:
            data, has_text = step.fits[0].token.bytes, any(t.fits[0].token.bytes.strip() for t in parts[-1])
            if (data[:1].isspace() and has_text) or (len(parts[-1]) >= _STEPS_IN_A_PART and data[0] & 0xC0 != 0x80):
                parts.append([])
        parts[-1].append(step)
    unknown = TokenRef(tokenizer.unk_id, tokenizer.spelling.text_of(word))
    for steps in parts:
        tokens = [unknown] if found.failure else [step.fits[0].token for step in steps]
        yield Search(
            word, steps, [_attempts(tokenizer, word, step) for step in steps], tokens, found.failure, tokenizer.spelling
        )


def _scenes_of(tokenizer: Tokenizer, word: Word, tokens: list[TokenRef]) -> Iterator[Scene]:
    if word.added_id is None and tokenizer.algorithm == "unigram":
        yield from lattices(tokenizer, word)
    elif word.added_id is None and tokenizer.algorithm in GREEDY:
        yield from _searches(tokenizer, word.text)
    else:
        yield from (Lookup([token], word.added_id is not None) for token in tokens)


def scenes(tokenizer: Tokenizer, text: str) -> list[Scene]:
    trace = trace_choices(tokenizer, text)
    found = [
        scene
        for index, steps in groupby(trace.steps, key=lambda step: step.word)
        for scene in _scenes_of(tokenizer, trace.words[index], [step.chosen for step in steps])
    ]
    verify([token.id for scene in found for token in scene.tokens], tokenizer, text)
    return found
