"""Ranks tokens by how near their rows are to those that training never reached.

The method is from Land and Bartolo, "Fishing for Magikarp" (2024). Rows that are never the right answer all get the
same small push at each step, and so end up alike.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tok.core.errors import TokError
from tok.core.pipeline import inserted_tokens
from tok.core.progress import Progress, silent
from tok.core.text.spelling import BYTE_ALPHABET, byte_piece
from tok.core.token import MARKER
from tok.formats.embeddings import Embeddings
from tok.tokenizer import Tokenizer
from tok.weights.matrix import Matrix, Rows, matrix_of

CAVEAT = "These are candidates, not verdicts: a rare token can look alike. Ask the model to repeat one, to be sure."
_NEVER_IN_UTF8 = range(0xF5, 0x100)
_PLACEHOLDER = re.compile("unused|reserved", re.IGNORECASE)
_MOST_REFERENCES = 1000
_LEAST_ALIKE = 0.5
# A candidate lies within this share of the way from the unused rows to the median row, and is an outlier too.
_SHARE_OF_THE_WAY, _DEVIATIONS = 0.4, 3
_SPREADS, _ROUNDING = 3, 0.002
_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Ranking:
    embeddings: Embeddings
    distances: Rows
    """For each row, its cosine distance to the mean of the reference rows."""
    reference: list[int]
    reference_name: str
    ranked: NDArray[np.int64]
    """The ids, nearest first. Single bytes and special tokens with no use are left out, since they are often unused."""
    threshold: float

    @property
    def flagged(self) -> list[int]:
        """Those whose rows sit among the unused ones."""
        return [int(n) for n in self.ranked[self.distances[self.ranked] < self.threshold]]

    def is_unmoved(self, token_id: int) -> bool:
        """Whether it is as near as the unused rows are themselves. Fine-tuning moves a row only a little."""
        return bool(self.distances[token_id] <= _SPREADS * self.distances[self.reference].max() + _ROUNDING)


def needed_tokens(tokenizer: Tokenizer) -> dict[int, str]:
    """The added tokens that the model must know, each with the reason."""
    templates = "\n".join(tokenizer.spec.chat_templates.values())
    written = (token for token in tokenizer.added_tokens if token.content.strip() and token.content in templates)
    roles = ((tokenizer.id_of(content), role) for role, content in tokenizer.roles.items())
    return {
        **{token_id: "put round each text" for _, token_id in inserted_tokens(tokenizer.pipeline.post_processor)},
        **{token_id: f"the {role} token" for token_id, role in roles if token_id is not None},
        **{token.id: "written by the chat template" for token in written},
    }


def _spare_tokens(tokenizer: Tokenizer) -> list[int]:
    used = needed_tokens(tokenizer)
    named = (
        n for piece, n in tokenizer.vocabulary.id_of.items() if MARKER.fullmatch(piece) and _PLACEHOLDER.search(piece)
    )
    return sorted({*(token.id for token in tokenizer.added_tokens if token.special), *named} - used.keys())


def _references(tokenizer: Tokenizer, rows: int) -> Iterator[tuple[str, list[int]]]:
    """Sets of rows that no text should have reached, the surest first."""
    spelling, id_of = tokenizer.spelling, tokenizer.vocabulary.id_of
    pieces = (BYTE_ALPHABET[byte] if spelling.byte_level else byte_piece(byte) for byte in _NEVER_IN_UTF8)
    yield "bytes that UTF-8 never has", [id_of[piece] for piece in pieces if piece in id_of]
    yield "spare rows past the vocabulary", list(range(tokenizer.ids[-1] + 1, rows)[:_MOST_REFERENCES])
    yield "special tokens with no use", _spare_tokens(tokenizer)[:_MOST_REFERENCES]


def _largest_cluster(rows: Rows) -> list[int]:
    """The places of the most rows that point one way, if a tenth do. Some of a set may have been trained after all."""
    with np.errstate(all="ignore"):
        units = np.nan_to_num(rows / np.linalg.norm(rows, axis=1, keepdims=True), posinf=0, neginf=0)
    cosines = units @ units.T
    np.fill_diagonal(cosines, -1)
    middle = int(np.argmax(np.where(cosines >= _LEAST_ALIKE, cosines, 0).sum(axis=1)))
    near = 1 - cosines[middle][cosines[middle] >= _LEAST_ALIKE]
    if not len(near) or 10 * (len(near) + 1) < len(rows):
        return []
    reach = min(1 - _LEAST_ALIKE, max(0.02, 4 * float(np.median(near))))
    return sorted([middle, *np.flatnonzero(1 - cosines[middle] <= reach).tolist()])


def _measured(tokenizer: Tokenizer, matrix: Matrix, progress: Progress) -> Iterator[tuple[str, list[int], Rows]]:
    """Each set of rows that can serve as the reference, with every row's distance from it."""
    size = matrix.embeddings.matrix.rows
    sets = {name: own for name, ids in _references(tokenizer, size) if (own := [n for n in ids if n < size])}
    alike = {
        name: [ids[place] for place in places]
        for name, ids in sets.items()
        if (places := _largest_cluster(matrix.rows(ids)))
    }
    means = [matrix.rows(ids).mean(axis=0) for ids in alike.values()]
    cosines = matrix.cosines(np.array(means or [np.ones(matrix.embeddings.matrix.columns)], np.float32), progress)
    # A row of zeros has no direction. Nothing has been learned there either.
    for (name, ids), column in zip(alike.items(), cosines.T, strict=False):
        yield name, ids, np.maximum(0, 1 - np.nan_to_num(column, nan=1.0)).astype(np.float32)
    is_zero = np.isnan(cosines[:, 0])
    if not alike and (zeros := [n for ids in sets.values() for n in ids if is_zero[n]]):
        yield "unused rows, which are all zeros", zeros, (~is_zero).astype(np.float32)


def ranking(tokenizer: Tokenizer, progress: Progress = silent) -> Ranking:
    """By the surest reference that has any token among its rows. Spare rows may hold a mean, and so match none."""
    if not tokenizer.is_whole or not tokenizer.has_ids or not len(tokenizer):
        raise TokError(f"{tokenizer.name} is not a whole vocabulary, so rows cannot be matched to it. Load all of it.")
    matrix, spare = matrix_of(tokenizer), set(_spare_tokens(tokenizer))
    rows = range(matrix.embeddings.matrix.rows)
    ids = np.array([n for n in tokenizer.ids if n in rows and n not in spare and tokenizer.kind(n) != "byte"], np.int64)
    if not len(ids):
        raise TokError(f"{tokenizer.name} has only single bytes and special tokens, so there is nothing to rank.")
    found = []
    for name, reference, distances in _measured(tokenizer, matrix, progress):
        unused, median = float(np.median(distances[reference])), float(np.median(distances[ids]))
        deviation = 1.4826 * float(np.median(np.abs(distances[ids] - median)))  # As a standard deviation, but robust.
        threshold = min(unused + _SHARE_OF_THE_WAY * (median - unused), median - _DEVIATIONS * deviation)
        ranked = ids[np.argsort(distances[ids], kind="stable")]
        found.append(Ranking(matrix.embeddings, distances, reference, name, ranked, threshold))
    if not found:
        raise TokError(
            "There are no unused rows to compare with: neither bytes that UTF-8 never has, spare rows nor unused "
            "special tokens have rows that are alike. Check that the weights belong to this tokenizer, and are trained."
        )
    return next((each for each in found if each.flagged), found[0])


def neighbours(tokenizer: Tokenizer, ids: Sequence[int], progress: Progress = silent) -> list[list[int]]:
    """For each token, the others whose rows point most nearly the same way. Single bytes are passed over."""
    matrix = matrix_of(tokenizer)
    cosines = np.nan_to_num(matrix.cosines(matrix.rows(ids), progress), nan=-2)

    def nearest(own: int, column: Rows) -> list[int]:
        rows = np.argsort(-column, kind="stable").tolist()
        return list(
            islice((n for n in rows if n != own and tokenizer.has(n) and tokenizer.kind(n) != "byte"), _NEIGHBOURS)
        )

    return list(map(nearest, ids, cosines.T))
