"""Every merge of a BPE tokenizer, as a table that can be searched."""

from contextlib import suppress
from typing import NamedTuple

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


def search_merges(rows: list[MergeRow], query: str) -> list[MergeRow]:
    """Merges whose result holds the query, as text, as a label or as hex. A number also finds a rank or an id.

    Exact matches come first, and then those of the text, since a word such as "be" is hex too.
    """
    if not query:
        return rows
    text = query.encode("utf-8", "replace")
    labelled = as_hex = from_label(query) or text
    with suppress(ValueError):
        as_hex = bytes.fromhex(query) or text
    number = int(query) if query.strip().isdecimal() and len(query) < 12 else -1
    exact, by_text, by_hex = [], [], []
    for row in rows:
        data = row.result.bytes
        if data in (text, labelled, as_hex) or number in (row.rank, row.result.id):
            exact.append(row)
        elif text in data or labelled in data:
            by_text.append(row)
        elif as_hex in data:
            by_hex.append(row)
    return exact + by_text + by_hex
