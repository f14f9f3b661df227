"""A vocabulary and its merges, stored by column: 250,000 entries is an ordinary size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tok.core.text.spelling import Spelling


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The entries of a base model in the file's order, duplicates and gaps included."""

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

    def __len__(self) -> int:
        return len(self.ids)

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
    def _rows(self) -> dict[int, int]:
        return {token_id: row for row, token_id in enumerate(self.ids)}

    def row(self, token_id: int) -> int | None:
        if isinstance(self.ids, range):
            return self.ids.index(token_id) if token_id in self.ids else None
        return self._rows.get(token_id)

    def data_of(self, token_id: int) -> bytes | None:
        row = self.row(token_id)
        return None if row is None else self.spelling.meaning(self.pieces[row])


def compact_ids(ids: list[int]) -> Sequence[int]:
    """A range where the ids are 0, 1, 2 and so on, which needs no look-up table."""
    dense = range(len(ids))
    return dense if ids == list(dense) else ids


@dataclass(frozen=True, eq=False)
class Merges:
    """A merge list. A merge's rank is its place in the list, from 0."""

    lefts: Sequence[str]
    rights: Sequence[str]
    prefix: str = ""
    """The continuation mark that the right part loses on merging."""

    def __len__(self) -> int:
        return len(self.lefts)

    @cached_property
    def results(self) -> list[str]:
        return [left + right.removeprefix(self.prefix) for left, right in zip(self.lefts, self.rights, strict=True)]

    @cached_property
    def rank_of(self) -> dict[tuple[str, str], int]:
        """Each pair's rank. Of two equal pairs the later wins, as it does in `tokenizers`."""
        return {pair: rank for rank, pair in enumerate(zip(self.lefts, self.rights, strict=True))}
