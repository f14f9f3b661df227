"""The ways in which files state BPE: a list of merges, or scores or ranks from which merges follow."""

from typing import NamedTuple, Protocol

from tok.core.origin import Base, SentencePieceProgram, TiktokenProgram, TokenizersProgram
from tok.core.text.spelling import byte_piece
from tok.core.vocabulary import Merges


class Leaf(NamedTuple):
    """A symbol before any merge, with the text that it stands for."""

    piece: str
    id: int | None
    data: bytes


class Rules(Protocol):
    def leaves(self, word: str) -> list[Leaf]:
        """What a word starts as."""

    def leaves_of_piece(self, piece: str) -> list[Leaf]:
        """What a vocabulary entry starts as."""

    def merge(self, left: str, right: str) -> tuple[float, str] | None: ...

    def whole_word(self, word: str) -> Leaf | None:
        """The token that takes the word at once, whatever merges would make of it."""

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        """What becomes of a run of leaves that have no id when merging ends."""

    def is_undone(self, token_id: int | None) -> bool:
        """Whether a finished token is taken apart again."""


def _byte_leaves(base: Base, data: bytes) -> list[Leaf] | None:
    id_of = base.vocabulary.id_of
    if not all(byte_piece(byte) in id_of for byte in data):
        return None
    return [Leaf(byte_piece(byte), id_of[byte_piece(byte)], bytes([byte])) for byte in data]


class ListedRules:
    """As in `tokenizers`: a pair merges if it is in the list, and its place there is its cost."""

    def __init__(self, base: Base, merges: Merges, program: TokenizersProgram) -> None:
        self._base, self._merges, self._options = base, merges, program.model
        self._spelling = base.vocabulary.spelling
        self._id_of = base.vocabulary.id_of

    def leaves(self, word: str, *, starts: bool = True, ends: bool = True) -> list[Leaf]:
        leaves: list[Leaf] = []
        # The library holds an unknown back until the next known character, so that it can fuse a run of them.
        unknown: list[Leaf] = []
        for index, character in enumerate(word):
            piece = self._spelling.placed(character, first=starts and index == 0, last=ends and index == len(word) - 1)
            data = self._spelling.meaning(piece)
            if piece in self._id_of:
                leaves += [*unknown, Leaf(piece, self._id_of[piece], data)]
                unknown = []
            elif self._options.get("byte_fallback") and (found := _byte_leaves(self._base, piece.encode())):
                leaves += found
            elif self._base.unk_id is not None:
                if unknown and self._options.get("fuse_unk"):
                    data = unknown.pop().data + data
                leaves += unknown
                unknown = [Leaf(self._options["unk_token"], self._base.unk_id, data)]
        return leaves + unknown

    def leaves_of_piece(self, piece: str) -> list[Leaf]:
        bare = self._spelling.bare(piece)
        return self.leaves(bare, starts=piece in (bare, bare + self._spelling.suffix), ends=not piece.endswith(bare))

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        rank = self._merges.rank_of.get((left, right))
        return None if rank is None else (rank, self._merges.results[rank])

    def whole_word(self, word: str) -> Leaf | None:
        if self._options.get("ignore_merges") and word in self._id_of:
            return Leaf(word, self._id_of[word], self._spelling.meaning(word))
        return None

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        return unmerged

    def is_undone(self, token_id: int | None) -> bool:
        return False


class ScoredRules:
    """As in `sentencepiece`: a pair merges if the joined piece is in the vocabulary, and the highest score wins."""

    def __init__(self, base: Base, program: SentencePieceProgram) -> None:
        self._base, self._program = base, program
        vocabulary = base.vocabulary
        self._id_of, self._spelling = vocabulary.id_of, vocabulary.spelling
        self._scores = vocabulary.scores or ()
        self._reserved = {*program.control, base.unk_id}
        if self._spelling.byte_fallback:
            self._reserved.update(self._id_of.get(byte_piece(byte)) for byte in range(256))
        self._frozen = {vocabulary.pieces[token_id] for token_id in program.user_defined} - {""}
        self._frozen_lengths = sorted(set(map(len, self._frozen)), reverse=True)

    def _leaf(self, piece: str) -> Leaf:
        return Leaf(piece, self._id_of.get(piece), self._spelling.meaning(piece))

    def leaves(self, word: str) -> list[Leaf]:
        leaves = []
        position = 0
        while position < len(word):
            whole = (word[position : position + length] for length in self._frozen_lengths)
            piece = next((piece for piece in whole if piece in self._frozen), word[position])
            leaves.append(self._leaf(piece))
            position += len(piece)
        return leaves

    def leaves_of_piece(self, piece: str) -> list[Leaf]:
        return self.leaves(piece)

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        token_id = self._id_of.get(left + right)
        if token_id is None or token_id in self._reserved or left in self._frozen or right in self._frozen:
            return None
        return -self._scores[token_id], left + right

    def whole_word(self, word: str) -> Leaf | None:
        return None

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        text = "".join(leaf.piece for leaf in unmerged)
        if self._spelling.byte_fallback:
            return _byte_leaves(self._base, text.encode()) or unmerged
        if self._base.excerpt or self._base.unk_id is None:
            return unmerged
        return [Leaf(text, self._base.unk_id, b"".join(leaf.data for leaf in unmerged))]

    def is_undone(self, token_id: int | None) -> bool:
        return token_id in self._program.unused


class UnnumberedRules(ListedRules):
    """As in subword-nmt: any character is a leaf, and nothing has an id."""

    def leaves(self, word: str, *, starts: bool = True, ends: bool = True) -> list[Leaf]:
        pieces = (self._spelling.placed(c, first=False, last=at == len(word) - 1) for at, c in enumerate(word))
        return [Leaf(piece, None, self._spelling.meaning(piece)) for piece in pieces]


class RankedRules:
    """As in `tiktoken`: a pair merges if the joined bytes are in the vocabulary, and their rank is the cost."""

    def __init__(self, base: Base) -> None:
        self._id_of, self._spelling = base.vocabulary.id_of, base.vocabulary.spelling

    def leaves(self, word: str) -> list[Leaf]:
        return [Leaf(byte, self._id_of.get(byte), self._spelling.meaning(byte)) for byte in word]

    def leaves_of_piece(self, piece: str) -> list[Leaf]:
        return self.leaves(piece)

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        token_id = self._id_of.get(left + right)
        return None if token_id is None else (token_id, left + right)

    def whole_word(self, word: str) -> Leaf | None:
        return Leaf(word, self._id_of[word], self._spelling.meaning(word)) if word in self._id_of else None

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        return unmerged

    def is_undone(self, token_id: int | None) -> bool:
        return False


def rules_of(base: Base) -> Rules | None:
    """None for a model that has no merges."""
    if isinstance(base.program, TokenizersProgram) and base.merges is not None:
        return (ListedRules if base.program.unnumbered is None else UnnumberedRules)(base, base.merges, base.program)
    if isinstance(base.program, TiktokenProgram):
        return RankedRules(base)
    if isinstance(base.program, SentencePieceProgram) and base.algorithm == "bpe":
        return ScoredRules(base, base.program)
    return None
