"""The lattice of a Unigram word: every token that fits anywhere in it, scored as its library scores them."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from tok.core.encoding import Word
from tok.core.token import TokenRef
from tok.core.vocabulary import BYTE, CONTROL, UNKNOWN, UNUSED, USER_DEFINED
from tok.explain.matching import Matcher
from tok.explain.viterbi import Edge, Path, best_paths, best_whole_paths
from tok.tokenizer import Tokenizer, cached

UNKNOWN_PENALTY = 10.0
"""Both libraries score an unknown character this far below the lowest token."""
TOLERANCE = 1e-4
"""sentencepiece adds scores in 32 bits, so totals this close are a tie."""
_RUNNERS_UP = 3


@dataclass(frozen=True)
class Lattice:
    """A stretch of a pre-token that no token reaches into or out of."""

    text: str
    edges: list[Edge]
    taken: Path
    """The engine's own path. Among paths that tie, each library picks its own."""
    tokens: list[TokenRef]
    """What the engine makes of that path: a run of unknowns may be fused, or spelled in bytes."""

    @cached_property
    def paths(self) -> dict[int, list[Path]]:
        return best_paths(self.edges, 0, len(self.text), _RUNNERS_UP + 1)

    @property
    def runners_up(self) -> list[Path]:
        best = best_whole_paths(self.edges, len(self.text), _RUNNERS_UP + 1)
        return [path for path in best if path.edges != self.taken.edges][:_RUNNERS_UP]

    def best_to(self, place: int) -> Path:
        """Where the engine's path passes this place, that is the one, even if another ties with it."""
        edges = tuple(edge for edge in self.taken.edges if edge.end <= place)
        on_path = edges and edges[-1].end == place
        return Path(math.fsum(edge.score for edge in edges), edges) if on_path else self.paths[place][0]

    def best_through(self, edge: Edge) -> Path:
        """The best path that is made to use this edge."""
        before, after = self.paths[edge.start][0], best_paths(self.edges, edge.end, len(self.text))[len(self.text)][0]
        return Path(before.total + edge.score + after.total, (*before.edges, edge, *after.edges))


@cached
def _scoring(tokenizer: Tokenizer) -> tuple[dict[int, float | None], float]:
    """The entries that do not score as the file says (None if they are never matched), and an unknown's score."""
    vocabulary = tokenizer.vocabulary
    special: dict[int, float | None] = dict.fromkeys(vocabulary.of_type(CONTROL, UNUSED, UNKNOWN, BYTE))
    special |= {n: 0.1 * (len(vocabulary.pieces[n].encode()) - 1) for n in vocabulary.of_type(USER_DEFINED)}
    lowest = min((score for n, score in enumerate(vocabulary.scores or ()) if n not in special), default=0.0)
    return special, lowest - UNKNOWN_PENALTY


def _edges(tokenizer: Tokenizer, matcher: Matcher, word: str) -> Iterator[Edge]:
    special, unknown_score = _scoring(tokenizer)
    scores = tokenizer.vocabulary.scores or ()
    for start, character in enumerate(word):
        has_single = False
        for _, end, token in matcher.fits(word, start):
            if token.id is not None and (score := special.get(token.id, scores[token.id])) is not None:
                has_single |= end == start + 1
                yield Edge(start, end, token, score)
        if not has_single:
            yield Edge(
                start, start + 1, TokenRef(tokenizer.unk_id, matcher.spelling.text_of(character)), unknown_score, False
            )


def placed_tokens(matcher: Matcher, word: Word) -> Iterator[tuple[int, int, TokenRef]]:
    """The engine's tokens, each with the characters that it starts. A character's later bytes start none."""
    data = word.text.encode()
    offset = position = 0
    for token_id, length in word.path:
        surface = data[offset : offset + length]
        text = surface.decode("utf-8", "ignore")
        characters = sum(byte & 0xC0 != 0x80 for byte in surface)
        yield position, position + characters, TokenRef(token_id, matcher.spelling.text_of(text) if text else surface)
        offset, position = offset + length, position + characters


def lattices(tokenizer: Tokenizer, word: Word) -> Iterator[Lattice]:
    """sentencepiece takes a whole text as one word. It falls apart at each space that no token crosses."""
    matcher = Matcher(tokenizer)
    text, edges = word.text, list(_edges(tokenizer, matcher, word.text))
    placed = list(placed_tokens(matcher, word))
    reach = [0] * len(text)
    for start, end in [(edge.start, edge.end) for edge in edges] + [(start, end) for start, end, _ in placed]:
        if start < end:
            reach[start] = max(reach[start], end)
    farthest = list(accumulate(reach, max))
    boundaries = [
        at for at in range(1, len(text)) if farthest[at - 1] == at and matcher.spelling.text_of(text[at]).isspace()
    ]
    starts, ends = [edge.start for edge in edges], [end for _, end, _ in placed]
    for first, last in pairwise([0, *boundaries, len(text)]):
        own = {
            (edge.start, edge.end): edge._replace(start=edge.start - first, end=edge.end - first)
            for edge in edges[bisect_left(starts, first) : bisect_left(starts, last)]
        }
        tokens = placed[bisect_right(ends, first) : bisect_right(ends, last)]
        taken: list[Edge] = []
        for start, end, token in tokens:
            whole = own.get((start, end))
            is_edge = whole is not None and whole.token.id == token.id
            taken += [own[start, end]] if is_edge else [own[at, at + 1] for at in range(start, end)]
        path = Path(math.fsum(edge.score for edge in taken), tuple(taken))
        yield Lattice(text[first:last], list(own.values()), path, [token for _, _, token in tokens])
