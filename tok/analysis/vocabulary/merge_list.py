"""Every merge of a BPE tokenizer, as a table that can be searched."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tok.analysis.vocabulary.byte_search import ByteColumn
from tok.core.text.labels import from_label
from tok.core.token import TokenRef
from tok.explain.bpe.replay import replay
from tok.explain.bpe.variants import variant_of
from tok.tokenizer import Tokenizer, cached


class MergeRow(NamedTuple):
    rank: int
    left: TokenRef
    right: TokenRef
    result: TokenRef


@cached
def merge_list(tokenizer: Tokenizer) -> list[MergeRow]:
    """In order of rank. SentencePiece stores no merges, so each piece's is found by encoding the piece itself."""
    variant = variant_of(tokenizer)
    vocabulary = tokenizer.vocabulary
    parts = dict(zip(vocabulary.pieces, map(TokenRef, vocabulary.ids, vocabulary.data), strict=True))

    def row(rank: int, *pieces: str) -> MergeRow:
        return MergeRow(
            rank, *(parts.get(piece) or TokenRef(None, vocabulary.spelling.meaning(piece)) for piece in pieces)
        )

    if (merges := tokenizer.merges) is not None:
        return [
            row(rank, *pieces)
            for rank, pieces in enumerate(zip(merges.lefts, merges.rights, merges.results, strict=True))
        ]
    rows = []
    for token_id, piece in zip(vocabulary.ids, vocabulary.pieces, strict=True):
        if token_id in tokenizer.ranks:
            done = replay(piece, variant.merge)
            if done.merges and (last := done.merges[-1]).result == piece:
                rows.append(row(tokenizer.ranks[token_id], done.symbols[last.left], done.symbols[last.right], piece))
    return sorted(rows, key=lambda merge: merge.rank)


def built_from(tokenizer: Tokenizer, part: TokenRef) -> list[MergeRow]:
    """The merges that take this token as their left or right part."""
    return [row for row in merge_list(tokenizer) if part in (row.left, row.right)]


@cached
def _columns(tokenizer: Tokenizer) -> tuple[ByteColumn, NDArray[np.int64]]:
    """Each row's result, and its rank and id."""
    rows = merge_list(tokenizer)
    numbers = [[row.rank for row in rows], [-1 if row.result.id is None else row.result.id for row in rows]]
    return ByteColumn([row.result.bytes for row in rows]), np.array(numbers, dtype=np.int64)


def search_merges(tokenizer: Tokenizer, query: str) -> NDArray[np.intp]:
    """The places in `merge_list` whose result holds the query, as text, as a label or as hex.

    A number also finds a rank or an id. Exact matches come first, and then those of the text, since a word such as
    "be" is hex too.
    """
    if not query:
        return np.arange(len(merge_list(tokenizer)))
    results, numbers = _columns(tokenizer)
    text = query.encode("utf-8", "replace")
    labelled = as_hex = from_label(query) or text
    with suppress(ValueError):
        as_hex = bytes.fromhex(query) or text
    exact = results.equals(text, labelled, as_hex)
    if query.strip().isdecimal() and len(query) < 12:
        exact |= (numbers == int(query)).any(axis=0)
    by_text = results.holds(text, labelled) & ~exact
    by_hex = results.holds(*{as_hex} - {text, labelled}) & ~exact & ~by_text
    return np.concatenate([np.flatnonzero(mask) for mask in (exact, by_text, by_hex)])
