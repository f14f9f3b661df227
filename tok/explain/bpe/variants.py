"""The variants of BPE. Files give a list of merges, or else scores or ranks from which the merges follow."""

from collections.abc import Iterator
from typing import NamedTuple

from tok.core.errors import TokError
from tok.core.text.spelling import byte_piece
from tok.core.vocabulary import BYTE, CONTROL, UNKNOWN, UNUSED, USER_DEFINED, Merges
from tok.tokenizer import Tokenizer, cached


class Leaf(NamedTuple):
    """A symbol before any merge, with the text that it stands for."""

    piece: str
    id: int | None
    data: bytes


class Variant:
    """How one library starts a word, which pairs it merges, and what it does with the rest."""

    absent_id: int | None = None
    """The id of a finished token that merges built, but that the vocabulary lacks."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._id_of, self._spelling, self._unk_id = tokenizer.vocabulary.id_of, tokenizer.spelling, tokenizer.unk_id

    def leaves(self, word: str) -> list[Leaf]:
        """What a word starts as."""
        return list(self.each_leaf(word))

    def each_leaf(self, word: str) -> Iterator[Leaf]:
        """The same leaves one at a time, since a word may be a whole book."""
        return map(self._leaf, word)

    def leaves_of_piece(self, piece: str) -> list[Leaf]:
        """What a vocabulary entry starts as."""
        return self.leaves(piece)

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        """The cost and the result of merging two symbols, or None if they do not merge."""
        raise NotImplementedError

    def whole_word(self, word: str) -> Leaf | None:
        """The token that takes the word at once, whatever merges would make of it."""
        return None

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        """What becomes of a run of leaves that have no id when merging ends."""
        return unmerged

    def may_fuse(self, left: Leaf, right: Leaf) -> bool:
        """Whether `settle` may make one token of these neighbours."""
        return False

    def is_undone(self, token_id: int | None) -> bool:
        """Whether a finished token is taken apart again."""
        return False

    def _leaf(self, piece: str) -> Leaf:
        return Leaf(piece, self._id_of.get(piece), self._spelling.meaning(piece))

    def _byte_leaves(self, text: str) -> list[Leaf]:
        """Byte fallback's tokens for a text, or nothing if one of them is absent."""
        leaves = [self._leaf(byte_piece(byte))._replace(data=bytes([byte])) for byte in text.encode()]
        return leaves if all(leaf.id is not None for leaf in leaves) else []


class ByMergeList(Variant):
    """As in `tokenizers`: a pair merges if it is in the list, and its rank there is its cost."""

    def __init__(self, tokenizer: Tokenizer, merges: Merges) -> None:
        super().__init__(tokenizer)
        self._merges, self._options = merges, tokenizer.pipeline.model

    def each_leaf(self, word: str, *, starts: bool = True, ends: bool = True) -> Iterator[Leaf]:
        # The library holds an unknown back until the next known character, so that it can fuse a run of them.
        unknown: list[Leaf] = []
        for index, character in enumerate(word):
            piece = self._spelling.placed(character, first=starts and index == 0, last=ends and index == len(word) - 1)
            data = self._spelling.meaning(piece)
            if piece in self._id_of:
                yield from unknown
                yield Leaf(piece, self._id_of[piece], data)
                unknown = []
            elif self._options.get("byte_fallback") and (found := self._byte_leaves(piece)):
                yield from found
            elif self._unk_id is not None:
                if unknown and self._options.get("fuse_unk"):
                    data = unknown.pop().data + data
                yield from unknown
                unknown = [Leaf(self._options["unk_token"], self._unk_id, data)]
        yield from unknown

    def leaves_of_piece(self, piece: str) -> list[Leaf]:
        bare = self._spelling.bare(piece)
        starts = piece in (bare, bare + self._spelling.suffix)
        return list(self.each_leaf(bare, starts=starts, ends=not piece.endswith(bare)))

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        rank = self._merges.rank_of.get((left, right))
        return None if rank is None else (rank, self._merges.results[rank])

    def whole_word(self, word: str) -> Leaf | None:
        return self._leaf(word) if self._options.get("ignore_merges") and word in self._id_of else None


class WithoutIds(ByMergeList):
    """As in subword-nmt: any character is a leaf, and nothing has an id."""

    def each_leaf(self, word: str, *, starts: bool = True, ends: bool = True) -> Iterator[Leaf]:
        return (self._leaf(self._spelling.placed(c, first=False, last=n == len(word))) for n, c in enumerate(word, 1))

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        return [leaf for leaf in unmerged if leaf.data or not self._spelling.drops_lone_marks]


class LookedUpAfterwards(WithoutIds):
    """As in fairseq and the classes that follow it: merges come first, and a result with no id becomes unknown."""

    def __init__(self, tokenizer: Tokenizer, merges: Merges) -> None:
        super().__init__(tokenizer, merges)
        self.absent_id = tokenizer.unk_id

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        return [leaf._replace(id=self.absent_id) for leaf in unmerged]


class ByScore(Variant):
    """As in `sentencepiece`: a pair merges if the joined piece is in the vocabulary, and the highest score wins."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        super().__init__(tokenizer)
        vocabulary = tokenizer.vocabulary
        self._scores, self._is_excerpt = vocabulary.scores or (), tokenizer.is_excerpt
        self._reserved, self._unused = vocabulary.of_type(CONTROL, UNKNOWN, BYTE), vocabulary.of_type(UNUSED)
        self._frozen = {vocabulary.pieces[token_id] for token_id in vocabulary.of_type(USER_DEFINED)} - {""}
        self._frozen_lengths = sorted(set(map(len, self._frozen)), reverse=True)

    def each_leaf(self, word: str) -> Iterator[Leaf]:
        position = 0
        while position < len(word):
            whole = (word[position : position + length] for length in self._frozen_lengths)
            piece = next((piece for piece in whole if piece in self._frozen), word[position])
            yield self._leaf(piece)
            position += len(piece)

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        token_id = self._id_of.get(left + right)
        if token_id is None or token_id in self._reserved or left in self._frozen or right in self._frozen:
            return None
        return -self._scores[token_id], left + right

    def settle(self, unmerged: list[Leaf]) -> list[Leaf]:
        if self._spelling.byte_fallback:
            return [byte for leaf in unmerged for byte in self._byte_leaves(leaf.piece) or [leaf]]
        if self._is_excerpt or self._unk_id is None:
            return unmerged
        text = "".join(leaf.piece for leaf in unmerged)
        return [Leaf(text, self._unk_id, b"".join(leaf.data for leaf in unmerged))]

    def may_fuse(self, left: Leaf, right: Leaf) -> bool:
        return left.id is None and right.id is None and not (self._spelling.byte_fallback or self._is_excerpt)

    def is_undone(self, token_id: int | None) -> bool:
        return token_id in self._unused


class ById(Variant):
    """As in `tiktoken`: a pair merges if the joined bytes are in the vocabulary, and their id is the cost."""

    def merge(self, left: str, right: str) -> tuple[float, str] | None:
        token_id = self._id_of.get(left + right)
        return None if token_id is None else (token_id, left + right)

    def whole_word(self, word: str) -> Leaf | None:
        return self._leaf(word) if word in self._id_of else None


@cached
def variant_of(tokenizer: Tokenizer) -> Variant:
    if tokenizer.merges is not None and tokenizer.library == "transformers":
        return LookedUpAfterwards(tokenizer, tokenizer.merges)
    if tokenizer.merges is not None:
        return (ByMergeList if tokenizer.has_ids else WithoutIds)(tokenizer, tokenizer.merges)
    if tokenizer.algorithm != "bpe":
        raise TokError(
            f"{tokenizer.name} has no merges: its algorithm is {tokenizer.algorithm}. "
            "Merge trees need a BPE tokenizer, such as supernova-nepali or skyer-vocab."
        )
    return ById(tokenizer) if tokenizer.vocabulary.scores is None else ByScore(tokenizer)
