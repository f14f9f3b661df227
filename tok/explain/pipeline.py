"""A text after every stage, split into columns so that the stages can be laid under each other."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from tok.core.encoding import Encoding, Word
from tok.core.text.clusters import CLUSTER
from tok.explain.stages import normalized, word_text
from tok.explain.trace import TracedToken, traced_tokens
from tok.tokenizer import Tokenizer

_MOST_TOKENS = 20


class Stretch(NamedTuple):
    """Part of the text, which is an added token or is for the later stages."""

    text: str
    added_id: int | None


class PreTokenPart(NamedTuple):
    """What one column holds of a pre-token."""

    text: str
    starts: bool
    ends: bool
    is_added: bool


@dataclass(frozen=True)
class Column:
    stretches: list[Stretch]
    normalized: str
    parts: list[PreTokenPart]
    tokens: range
    decoded: str | None
    """None where the tokens have no ids."""

    @property
    def text(self) -> str:
        return "".join(stretch.text for stretch in self.stretches)


@dataclass(frozen=True)
class PipelineTrace:
    columns: list[Column]
    tokens: list[TracedToken]
    before: list[int | None]
    after: list[int | None]
    """What the post-processor puts round the tokens."""

    @property
    def ids(self) -> list[int | None]:
        return [*self.before, *(token.id for token in self.tokens), *self.after]


def _carried(boundaries: Sequence[int], old: str, new: str) -> list[int]:
    """Where the boundaries of `old` fall in `new`. A space that is put in at a boundary goes with what follows it."""
    earliest, latest = {len(old): len(new)}, {len(old): len(new)}
    for _, start, end, new_start, new_end in Levenshtein.opcodes(old, new).as_list():
        for place in range(start, end + 1):
            there = new_end if place == end else min(new_start + place - start, new_end)
            earliest[place], latest[place] = min(there, earliest.get(place, there)), max(there, latest.get(place, 0))
        earliest[start] = min(earliest[start], new_start)  # For an insertion, whose start is also its end.
    inner = (
        earliest[boundary] + len(new[earliest[boundary] : latest[boundary]].partition(" ")[0])
        for boundary in boundaries[1:-1]
    )
    return [0, *inner, len(new)]


def _column_starts(text: str, encoding: Encoding, added: set[int]) -> Iterator[tuple[int, int]]:
    """Each later column's first token and first character. A column is a word, and never ends inside a cluster."""
    clusters = CLUSTER.findall(text)
    offsets = accumulate((len(cluster.encode()) for cluster in clusters), initial=0)
    edges = dict(zip(offsets, accumulate(map(len, clusters), initial=0), strict=True))
    first = start = 0
    for at in range(1, len(encoding)):
        last_start, last_end = encoding.spans[at - 1]
        place = edges.get(last_end)
        if place is None or not start < place < len(text) or last_start == last_end:
            continue
        at_space = text[place].isspace() or text[place - 1].isspace()
        apart = at in added or at - 1 in added or at - first >= _MOST_TOKENS
        if (at_space and text[start:place].strip()) or apart:
            first, start = at, place
            yield first, start


def _stretches(text: str, encoding: Encoding, added: set[int]) -> list[Stretch]:
    data, position, found = text.encode(), 0, []
    for at in sorted(added):
        start, end = encoding.spans[at]
        found += [Stretch(data[position:start].decode(), None), Stretch(data[start:end].decode(), encoding.ids[at])]
        position = end
    return [stretch for stretch in (*found, Stretch(data[position:].decode(), None)) if stretch.text]


def _normalized(tokenizer: Tokenizer, stretches: list[Stretch]) -> str:
    """The normalizer runs afresh between added tokens, except those that are matched after it."""
    late = {token.id for token in tokenizer.added_tokens if token.normalized} | {None}
    late = late if tokenizer.engine.normalizes_added else {None}
    runs = groupby(stretches, key=lambda stretch: stretch.added_id in late)
    joined = ((is_late, "".join(stretch.text for stretch in run)) for is_late, run in runs)
    return "".join(normalized(tokenizer, text) if is_late else text for is_late, text in joined)


def _sliced(texts: Sequence[str], start: int, end: int) -> Iterator[tuple[int, str, bool, bool]]:
    """What lies between two places in several texts laid end to end, and whether each starts and ends there."""
    starts = list(accumulate(map(len, texts), initial=0))
    for index in range(bisect_right(starts, start) - 1, len(texts)):
        if starts[index] >= end or start == end:
            return
        part = texts[index][max(0, start - starts[index]) : end - starts[index]]
        yield index, part, start <= starts[index], starts[index + 1] <= end


def _within(stretches: list[Stretch], start: int, end: int) -> list[Stretch]:
    shares = _sliced([stretch.text for stretch in stretches], start, end)
    return [Stretch(text, stretches[at].added_id) for at, text, _, _ in shares]


def _normalized_boundaries(
    tokenizer: Tokenizer, stretches: list[Stretch], boundaries: Sequence[int], changed: str
) -> Iterator[int]:
    """Normalizing the text up to a boundary shows where it falls, unless the normalizer treats an end apart."""
    if (text := "".join(stretch.text for stretch in stretches)) == changed:
        yield from boundaries
        return
    guesses = _carried(boundaries, text, changed)
    for boundary, guess in zip(boundaries[:-1], guesses, strict=False):
        head = _normalized(tokenizer, _within(stretches, 0, boundary))
        yield len(head) if changed.startswith(head) else guess
    yield len(changed)


def _parts(
    tokenizer: Tokenizer, words: list[Word], boundaries: list[int], changed: str
) -> Iterator[list[PreTokenPart]]:
    texts = [word_text(tokenizer, word) for word in words]
    for start, end in pairwise(_carried(boundaries, changed, "".join(texts))):
        shares = _sliced(texts, start, end)
        yield [PreTokenPart(text, starts, ends, words[at].added_id is not None) for at, text, starts, ends in shares]


def pipeline(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> PipelineTrace:
    """Each stage's text is the engine's own. Only where it is split into columns is found by comparing texts."""
    encoding, words = tokenizer.encode(text, parse_special=parse_special), tokenizer.words(text, parse_special)
    tokens = traced_tokens(tokenizer, text, parse_special)
    added = {at for at, token in enumerate(tokens) if words[token.word].added_id is not None}
    firsts, boundaries = zip((0, 0), *_column_starts(text, encoding, added), (len(tokens), len(text)), strict=True)
    stretches = _stretches(text, encoding, added)
    changed = _normalized(tokenizer, stretches)
    changed_boundaries = list(accumulate(_normalized_boundaries(tokenizer, stretches, boundaries, changed), max))
    back = None if not tokenizer.has_ids else tokenizer.decode(encoding.ids)
    heads = (min(len(back), len(tokenizer.decode(encoding.ids[:first]))) if back else 0 for first in firsts)
    back_boundaries = list(boundaries if back == text else accumulate(heads, max))
    columns = [
        Column(
            _within(stretches, *boundaries[n : n + 2]),
            changed[changed_boundaries[n] : changed_boundaries[n + 1]],
            parts,
            range(*firsts[n : n + 2]),
            None if back is None else back[back_boundaries[n] : back_boundaries[n + 1]],
        )
        for n, parts in enumerate(_parts(tokenizer, words, changed_boundaries, changed))
    ]
    wrapped = tokenizer.wrapping.around(encoding, len(text.encode())).ids
    lead = next((n for n, slot in enumerate(tokenizer.wrapping.single) if not isinstance(slot.content, int)), 0)
    return PipelineTrace(columns, tokens, wrapped[:lead], wrapped[lead + len(tokens) :])
