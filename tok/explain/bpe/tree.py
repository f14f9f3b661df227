"""Merge trees: how BPE builds the tokens of a text, or one token of the vocabulary."""

from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from tok.core.notebook import Drawable
from tok.explain.bpe.replay import Pair, Replay, replay
from tok.explain.bpe.variants import Leaf, Variant, variant_of
from tok.tokenizer import Tokenizer

# A text this short may be traced again at each keystroke, and then most of its words are the same.
_TYPED_TEXT = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A leaf, or the result of a merge. It covers the leaves from `start` up to `end`."""

    id: int | None
    bytes: bytes
    word: int
    start: int
    end: int
    left: "Node | None" = None
    right: "Node | None" = None
    rank: int | None = None

    def __repr__(self) -> str:
        return f"Node(id={self.id}, bytes={self.bytes!r}, rank={self.rank})"


class Candidate(NamedTuple):
    """Two neighbours that could merge, and the rank of that merge."""

    left: Node
    right: Node
    rank: int


@dataclass(frozen=True)
class Merge:
    """One merge, applied at one position. `runner_up` is the best pair that had to wait, if any other could merge."""

    left: Node
    right: Node
    result: Node
    rank: int
    runner_up: Candidate | None

    def __repr__(self) -> str:
        return f"Merge({self.left.id} + {self.right.id} -> {self.result.id}, rank={self.rank})"


@dataclass(frozen=True)
class MergeTrace(Drawable):
    steps: list[Merge] = field(default_factory=list)
    """In the order in which they are applied."""
    leaves: list[Node] = field(default_factory=list)
    roots: list[Node] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    """Every pair that could have merged at some step."""
    looked_up: list[Node] = field(default_factory=list)
    """Words that are in the vocabulary whole, although no merges lead to them."""

    @property
    def ids(self) -> list[int | None]:
        return [root.id for root in self.roots]

    def __repr__(self) -> str:
        return self._short(ids=self.ids, steps=self.steps)


class MergedWord(NamedTuple):
    """One word's merges, before they have a place in a trace."""

    leaves: list[Leaf]
    done: Replay
    kept: list[int]
    """The merges that stand at the end, in order."""
    used: set[int]
    """The symbols that those use up."""
    looked_up: Leaf | None
    """The token that takes the word whole, if no merges lead to it."""


def _merged(tokenizer: Tokenizer, word: str) -> MergedWord:
    variant = variant_of(tokenizer)
    return merge_word(tokenizer, variant, variant.leaves(word), variant.whole_word(word))


def trace_merges(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> MergeTrace:
    """Each word is merged to the end before the next begins, as in the engine."""
    variant = variant_of(tokenizer)
    trace = MergeTrace()
    # A word that comes again merges in the same way.
    merged = cache(partial(tokenizer.of_word, _merged) if len(text) <= _TYPED_TEXT else partial(_merged, tokenizer))
    for index, word in enumerate(tokenizer.words(text, parse_special)):
        if word.added_id is not None:
            add_added_token(trace, tokenizer, word.text, word.added_id, index)
        else:
            add_word(trace, tokenizer, variant, merged(word.text), index)
    return trace


def trace_word(tokenizer: Tokenizer, word: str) -> MergeTrace:
    """Of one pre-token, in the vocabulary's spelling."""
    trace = MergeTrace()
    add_word(trace, tokenizer, variant_of(tokenizer), tokenizer.of_word(_merged, word))
    return trace


def trace_token(tokenizer: Tokenizer, token_id: int) -> MergeTrace:
    """What merge order makes of one token's own bytes. That is the token, unless no text can ever reach it."""
    variant = variant_of(tokenizer)
    token = tokenizer.token(token_id)
    vocabulary = tokenizer.vocabulary
    row = vocabulary.row(token_id)
    trace = MergeTrace()
    if token.kind == "normal" and row is not None:
        piece = vocabulary.pieces[row]
        merged = merge_word(tokenizer, variant, variant.leaves_of_piece(piece), variant.whole_word(piece))
        add_word(trace, tokenizer, variant, merged)
    else:
        _add_leaf(trace, Leaf(token.piece, token_id, token.bytes), 0, is_root=True)
    return trace


def _add_leaf(trace: MergeTrace, leaf: Leaf, word: int, *, is_root: bool = False) -> Node:
    node = Node(leaf.id, leaf.data, word, len(trace.leaves), len(trace.leaves) + 1)
    trace.leaves.append(node)
    if is_root:
        trace.roots.append(node)
    return node


def add_added_token(trace: MergeTrace, tokenizer: Tokenizer, text: str, token_id: int, word: int = 0) -> None:
    _add_leaf(trace, Leaf(text, token_id, tokenizer.bytes_of(token_id)), word, is_root=True)


def merge_word(tokenizer: Tokenizer, variant: Variant, leaves: list[Leaf], whole: Leaf | None = None) -> MergedWord:
    id_of = tokenizer.vocabulary.id_of
    done = replay([leaf.piece for leaf in leaves], variant.merge)
    kept: list[int] = []
    used: set[int] = set()
    for step, pair in reversed(list(enumerate(done.merges))):
        if len(leaves) + step in used or not variant.is_undone(id_of.get(pair.result)):
            kept.append(step)
            used.update((pair.left, pair.right))
    # A look-up wins at once. Where merges lead to the same token, they are drawn, because they explain it.
    is_built = whole is not None and done.symbols[-1:] == [whole.piece] and len(done.merges) == len(leaves) - 1
    return MergedWord(leaves, done, kept[::-1], used, None if is_built else whole)


def add_word(trace: MergeTrace, tokenizer: Tokenizer, variant: Variant, merged: MergedWord, word: int = 0) -> None:
    id_of = tokenizer.vocabulary.id_of
    leaves, done, kept, used, looked_up = merged
    if looked_up:
        trace.looked_up.append(_add_leaf(trace, looked_up, word, is_root=True))
        return

    nodes: dict[int, Node] = {}
    roots = []
    for stranded, run in groupby(range(len(leaves)), key=lambda index: leaves[index].id is None and index not in used):
        before = {index: leaves[index] for index in run}
        if stranded and (settled := variant.settle(list(before.values()))) != list(before.values()):
            roots += [_add_leaf(trace, leaf, word) for leaf in settled]
        else:
            nodes.update((index, _add_leaf(trace, leaf, word)) for index, leaf in before.items())

    def rank(pair: Pair) -> int:
        listed = tokenizer.merges is not None
        return int(pair.cost) if listed else tokenizer.ranks.get(id_of[pair.result], 0)

    def candidate(pair: Pair | None) -> Candidate | None:
        if pair is None or pair.left not in nodes or pair.right not in nodes:
            return None
        return Candidate(nodes[pair.left], nodes[pair.right], rank(pair))

    for step in kept:
        pair = done.merges[step]
        left, right = nodes[pair.left], nodes[pair.right]
        token_id = id_of.get(pair.result, None if len(leaves) + step in used else variant.absent_id)
        node = Node(token_id, left.bytes + right.bytes, word, left.start, right.end, left, right, rank(pair))
        nodes[len(leaves) + step] = node
        trace.steps.append(Merge(left, right, node, rank(pair), candidate(done.runners_up[step])))
    roots += [node for index, node in nodes.items() if index not in used]
    trace.roots.extend(sorted(roots, key=lambda node: node.start))
    trace.candidates.extend(filter(None, map(candidate, done.seen)))
