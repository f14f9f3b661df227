"""Engines that wrap another: one splits the text first, and one hides ids that the files never gave."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise

from tok.core.encoding import NO_ID_TEXT, Encoding, Word, character_starts, concatenate
from tok.core.spec import Spec
from tok.core.text import patterns
from tok.core.vocabulary import Merges, Vocabulary
from tok.engines.engine import Engine, Wrapper


class SplittingEngine(Wrapper):
    """Python's `regex` splits the text, with a bound on time. What the pattern does not match is dropped."""

    def __init__(self, inner: Engine, pattern: str) -> None:
        patterns.compile_pattern(patterns.NAMED.get(pattern, pattern))
        self._inner, self._pattern = inner, pattern

    def encode(self, text: str, parse_special: bool) -> Encoding:
        encode_word = cache(lambda word: self._inner.encode(word, parse_special))
        offsets = character_starts(text.encode()).tolist()
        return concatenate(
            [(offsets[start], encode_word(text[start:end])) for start, end in patterns.matches(self._pattern, text)]
        )

    def batch_ids(self, texts: list[str], parse_special: bool) -> list[list[int | None]]:
        split = [[text[start:end] for start, end in patterns.matches(self._pattern, text)] for text in texts]
        words = list(dict.fromkeys(chain.from_iterable(split)))
        ids = dict(zip(words, self._inner.batch_ids(words, parse_special), strict=True))
        return [list(chain.from_iterable(map(ids.__getitem__, row))) for row in split]

    def words(self, text: str, parse_special: bool) -> list[Word]:
        found = patterns.matches(self._pattern, text)
        return [word for start, end in found for word in self._inner.words(text[start:end], parse_special)]


def with_own_numbers(spec: Spec) -> Spec:
    """A list of merges with a vocabulary made up for it. The empty piece stands for any character that it lacks."""
    merges = spec.merges or Merges((), ())
    pieces = list(
        dict.fromkeys(["", *merges.lefts, *merges.rights, *merges.results, spec.vocabulary.spelling.start_mark])
    )
    return replace(spec, vocabulary=Vocabulary(range(len(pieces)), pieces, spec.vocabulary.spelling))


class UnnumberedEngine(Wrapper):
    """The library needs numbers to run a list of merges. They are ours, so none of them gets out."""

    def __init__(self, inner: Engine, hidden: Vocabulary) -> None:
        self._inner, self._hidden = inner, hidden

    def encode(self, text: str, parse_special: bool) -> Encoding:
        data, found = text.encode(), self._inner.encode(text, parse_special)
        spans, lone_start = list(found.spans), self._hidden.id_of.get(self._hidden.spelling.start_mark) or None
        for at, (first, second) in enumerate(pairwise(found.ids)):
            if first == lone_start and not second:  # The mark has taken the text of the unknown character after it.
                start = spans[at][0]
                spans[at : at + 2] = (start, start), (start, spans[at + 1][1])
        meanings = (
            (self._hidden.data_of(n) or b"") if n else data[start:end]
            for n, (start, end) in zip(found.ids, spans, strict=True)
        )
        keeps_marks = not self._hidden.spelling.drops_lone_marks
        kept = [(span, meaning) for span, meaning in zip(spans, meanings, strict=True) if meaning or keeps_marks]
        return Encoding([None] * len(kept), [span for span, _ in kept], dict(enumerate(data for _, data in kept)))

    def decode(self, ids: Sequence[int | None], skip_special: bool) -> str:
        return NO_ID_TEXT * len(ids)

    def model_ids(self, words: Sequence[str]) -> None:
        return None
