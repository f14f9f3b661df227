"""A short stretch of a long text, which can be explained in place of all of it."""

from typing import NamedTuple

from tok.core.encoding import Encoding, Span, character_start
from tok.tokenizer import Tokenizer

_BLANKS = (b" ", b"\n", b"\t")
_LONGEST_WORD = 150


class InWord(NamedTuple):
    """A token's word, and its position among that word's tokens."""

    word: str
    position: int


def occurrence(data: bytes, part: bytes, index: int) -> Span:
    """Where the part stands after `index` earlier times.

    >>> occurrence(b"to be or not to be", b"be", 1)
    (16, 18)
    """
    end = len(data) - len(data.split(part, index + 1)[-1])
    return end - len(part), end


def surroundings(data: bytes, span: Span, reach: int = 0) -> Span:
    """The span and `reach` bytes on each side, out to whole words. A word keeps the space before it.

    >>> surroundings(b"one two three", (5, 6))
    (3, 7)
    """
    low, high = max(0, span[0] - reach), min(len(data), span[1] + reach)
    least, most = max(0, low - _LONGEST_WORD), min(len(data), high + _LONGEST_WORD)
    start = max(least, *(data.rfind(blank, least, low + 1) for blank in _BLANKS))
    end = min((at for blank in _BLANKS if (at := data.find(blank, high, most)) >= 0), default=most)
    return character_start(data, start), character_start(data, end)


def word_of(tokenizer: Tokenizer, text: str, encoding: Encoding, position: int) -> InWord:
    """The shortest stretch of whole words that, tokenized alone, still has this token in this place.

    Failing that, as inside a special token that was not matched, it is the token's own text.
    """
    data, token_id, (start, end) = text.encode(), encoding.ids[position], encoding.spans[position]
    low, high = surroundings(data, (start, max(end, start + 1)))
    bare = low + data.startswith(b" ", low)
    for first, last in ((bare, high), (low, high), surroundings(data, (start, end), reach=20)):
        word = data[first:last].decode()
        alone = tokenizer.encode(word)
        for at, (own_id, (_, own_end)) in enumerate(zip(alone.ids, alone.spans, strict=True)):
            if (own_id, first + own_end) == (token_id, end):
                return InWord(word, at)
    return InWord(data[start:end].decode("utf-8", "ignore") or data[low:high].decode(), 0)
