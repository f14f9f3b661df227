"""A vocabulary and its merges, stored by column: 250,000 entries is an ordinary size."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tok.core.text.spelling import BYTE_ALPHABET, Spelling, byte_piece
from tok.core.value import Value, freeze, packed

# SentencePiece's piece types, which GGUF uses too.
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)


@dataclass(frozen=True, eq=False)
class Vocabulary(Value):
    """The entries of a model file in the file's order, duplicates and gaps included."""

    ids: Sequence[int]
    pieces: Sequence[str]
    """As the engine spells them."""
    spelling: Spelling
    scores: Sequence[float] | None = None
    written: Sequence[str] | None = None
    """As the file spells them, where that differs from `pieces`."""
    shadowed: frozenset[int] = frozenset()
    """Ids that no text can reach, because another id has the same piece and merges lead to that one."""
    mislabelled: frozenset[int] | None = None
    """Ids whose label in the file does not spell their bytes. None where the file has no labels beside its tokens."""
    types: bytes = b""
    """The type of each piece, for a SentencePiece model."""

    def __post_init__(self) -> None:
        freeze(self, "ids", "pieces", "scores", "written")

    def __len__(self) -> int:
        return len(self.ids)

    def content(self) -> object:
        columns = packed(self.ids, self.pieces, self.scores, self.written)
        return columns, self.spelling, self.shadowed, self.mislabelled, self.types

    def of_type(self, *types: int) -> set[int]:
        return {token_id for token_id, kind in zip(self.ids, self.types, strict=False) if kind in types}

    def missing_bytes(self, *, as_fallback: bool = False) -> list[int]:
        """The single bytes that have no token, in GPT-2's alphabet or else as byte fallback's `<0x0A>`."""
        pieces = map(byte_piece, range(256)) if as_fallback else BYTE_ALPHABET
        return [byte for byte, piece in enumerate(pieces) if piece not in self.id_of]

    @cached_property
    def data(self) -> list[bytes]:
        """The bytes of each row."""
        return self.spelling.meanings(self.pieces)

    @cached_property
    def id_of(self) -> dict[str, int]:
        """Each piece's id. Of two equal pieces the later wins, as it does in `tokenizers`."""
        pairs = zip(self.pieces, self.ids, strict=True)
        return dict((pair for pair in pairs if pair[1] not in self.shadowed) if self.shadowed else pairs)

    @cached_property
    def longest_piece(self) -> int:
        return max(map(len, self.pieces), default=0)

    @cached_property
    def largest_id(self) -> int:
        return max(self.ids, default=-1)

    @cached_property
    def size(self) -> int:
        """The characters in all its pieces."""
        return sum(map(len, self.pieces))

    @cached_property
    def text(self) -> str:
        """The whole characters of every entry, each entry on a line."""
        return b"\n".join(self.data).decode("utf-8", "ignore")

    @cached_property
    def characters(self) -> Counter[str]:
        return Counter(self.text)

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {token_id: row for row, token_id in enumerate(self.ids)}

    def row(self, token_id: int) -> int | None:
        if isinstance(self.ids, range):
            return self.ids.index(token_id) if token_id in self.ids else None
        return self._rows.get(token_id)

    def piece_of(self, token_id: int) -> str | None:
        row = self.row(token_id)
        return None if row is None else self.pieces[row]

    @cached_property
    def _met(self) -> dict[int, bytes | None]:
        return {}

    def data_of(self, token_id: int) -> bytes | None:
        if (data := self._met.get(token_id)) is None and (row := self.row(token_id)) is not None:
            data = self._met[token_id] = self.spelling.meaning(self.pieces[row])
        return data


def compact_ids(ids: list[int]) -> Sequence[int]:
    """A range where the ids are 0, 1, 2 and so on, which needs no look-up table."""
    dense = range(len(ids))
    return dense if ids == list(dense) else ids


@dataclass(frozen=True, eq=False)
class Merges(Value):
    """A merge list. A merge's rank is its index in the list, from 0."""

    lefts: Sequence[str]
    rights: Sequence[str]
    prefix: str = ""
    """The continuation mark that the right part loses on merging."""

    def __post_init__(self) -> None:
        freeze(self, "lefts", "rights")

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]]) -> "Merges":
        return cls([left for left, _ in pairs], [right for _, right in pairs])

    def __len__(self) -> int:
        return len(self.lefts)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return zip(self.lefts, self.rights, strict=True)

    def content(self) -> object:
        return packed(self.lefts, self.rights), self.prefix

    def among(self, pieces: Container[str]) -> "Merges":
        """Those whose parts and result are all among these pieces."""
        rows = zip(self.lefts, self.rights, self.results, strict=True)
        kept = [(left, right) for left, right, both in rows if both in pieces and left in pieces and right in pieces]
        return Merges([left for left, _ in kept], [right for _, right in kept], self.prefix)

    @cached_property
    def size(self) -> int:
        return sum(map(len, self.lefts))

    @cached_property
    def results(self) -> list[str]:
        return [left + right.removeprefix(self.prefix) for left, right in self]

    @cached_property
    def rank_of(self) -> dict[tuple[str, str], int]:
        """Each pair's rank. Of two equal pairs the later wins, as it does in `tokenizers`."""
        return {pair: rank for rank, pair in enumerate(self)}
