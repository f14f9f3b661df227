"""Splits a very long word into stretches that can be explained apart, because no token reaches from one to the next.

SentencePiece, and any tokenizer with no split pattern, takes a whole text as one word.
"""

from collections.abc import Iterable, Iterator

from tok.core.encoding import Word
from tok.explain.bpe.replay import replay
from tok.explain.bpe.variants import Leaf, Variant, variant_of
from tok.explain.lattice import placed_tokens
from tok.explain.matching import Matcher
from tok.tokenizer import Tokenizer, cached

MOST_LEAVES = 4000
_TOKENS_HELD_BACK = 100


@cached
def _joinable(tokenizer: Tokenizer) -> frozenset[str]:
    """Each two characters that a merge can join or, with no list of merges, that stand side by side in a token."""
    if (merges := tokenizer.merges) is not None:
        return frozenset(left[-1:] + right[:1] for left, right in zip(merges.lefts, merges.rights, strict=True))
    return frozenset(piece[at : at + 2] for piece in tokenizer.vocabulary.pieces for at in range(len(piece) - 1))


def merge_stretches(tokenizer: Tokenizer, leaves: Iterable[Leaf]) -> Iterator[tuple[Leaf, ...]]:
    """A stretch of BPE's leaves ends between two characters that no merge joins.

    >>> import tok
    >>> tokenizer = tok.load("demo-bpe")
    >>> stretches = merge_stretches(tokenizer, variant_of(tokenizer).leaves("theĠend"))
    >>> [b"".join(leaf.data for leaf in stretch) for stretch in stretches]
    [b'the', b' end']
    """
    variant, joinable = variant_of(tokenizer), _joinable(tokenizer)
    held: list[Leaf] = []
    most = MOST_LEAVES
    for leaf in leaves:
        if held and held[-1].piece[-1:] + leaf.piece[:1] not in joinable and not variant.may_fuse(held[-1], leaf):
            yield tuple(held)
            held = []
        elif len(held) >= most:
            if boundary := _early_boundary(variant, held):
                yield tuple(held[:boundary])
                del held[:boundary]
            most = max(MOST_LEAVES, 2 * len(held))
        held.append(leaf)
    if held:
        yield tuple(held)


def _early_boundary(variant: Variant, leaves: list[Leaf]) -> int:
    """For a run such as "aaaa…", where any neighbours may merge: a token boundary well before its end, or else 0.

    What follows the run could move that boundary only through every token in between. The ids would then differ
    from the engine's, so that such an explanation is never shown.
    """
    starts = list(range(len(leaves)))
    joined = set()
    for pair in replay([leaf.piece for leaf in leaves], variant.merge).merges:
        starts.append(pair.position)
        joined.add(starts[pair.right])
    boundaries = [
        at for at in range(1, len(leaves)) if at not in joined and not variant.may_fuse(leaves[at - 1], leaves[at])
    ]
    return boundaries[-_TOKENS_HELD_BACK] if len(boundaries) >= _TOKENS_HELD_BACK else 0


def lattice_stretches(tokenizer: Tokenizer, matcher: Matcher, word: Word) -> Iterator[Word]:
    """A stretch of a Unigram word ends before a space that no token crosses, as a lattice does."""
    text, joinable = word.text, _joinable(tokenizer)

    def is_crossed(at: int) -> bool:
        starts = range(at - 1, max(0, at - tokenizer.vocabulary.longest_piece) - 1, -1)
        fits = (fit for start in starts for fit in matcher.fits(text, start))
        return text[at - 1 : at + 1] in joinable and any(fit.end > at for fit in fits)

    first = first_token = 0
    for index, (start, end, _) in enumerate(placed_tokens(matcher, word)):
        if first < start < end and matcher.spelling.text_of(text[start]).isspace() and not is_crossed(start):
            yield Word(text[first:start], path=word.path[first_token:index])
            first, first_token = start, index
    yield Word(text[first:], path=word.path[first_token:])
