"""A corpus, or a list of names, as a caller gives it."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from tok.core.encoding import utf8
from tok.core.errors import TokError

_BLOCK = 500


def documents(texts: Iterable[str] | str) -> Iterator[str]:
    """One string is a text with a document on each line. They are read once, as a stream."""
    if isinstance(texts, bytes | os.PathLike) or not isinstance(texts, Iterable):
        raise TokError(f"The texts are {type(texts).__name__}, not strings. Pass a list of strings, or an open file.")
    is_empty = True
    for text in texts.split("\n") if isinstance(texts, str) else texts:
        utf8(text)
        is_empty = is_empty and not text.strip()
        yield text
    if is_empty:
        raise TokError("The corpus is empty. Give a text of the language or the domain, with a document on each line.")


def with_line_ends(numbered: Iterable[tuple[int, str]]) -> Iterator[str]:
    r"""Each line, and the same lines joined again in blocks, since a file may be encoded either way.

    >>> list(with_line_ends([(1, "a"), (3, "b")]))
    ['a', 'b', 'a\n\nb\n']
    """
    rest, last = iter(numbered), 1
    while block := list(islice(rest, _BLOCK)):
        yield from (line for _, line in block)
        starts = [last, *(number for number, _ in block)]
        yield "".join("\n" * (n - start) + line for (n, line), start in zip(block, starts, strict=False)) + "\n"
        last = starts[-1]


def names(given: Iterable[str] | str) -> list[str]:
    """
    >>> names("a, b"), names(["a", "b,c"])
    (['a', 'b'], ['a', 'b', 'c'])
    """
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [name.strip() for each in several for name in str(each).split(",")]
