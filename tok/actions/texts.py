"""A corpus as a caller gives it."""

import os
from collections.abc import Iterable, Iterator

from tok.core.encoding import utf8
from tok.core.errors import TokError


def documents(texts: Iterable[str] | str) -> Iterator[str]:
    """One string is a text with a document on each line. It is read once, as a stream."""
    if isinstance(texts, bytes | os.PathLike) or not isinstance(texts, Iterable):
        raise TokError(f"The texts are {type(texts).__name__}, not strings. Pass a list of strings, or an open file.")
    is_empty = True
    for text in texts.split("\n") if isinstance(texts, str) else texts:
        utf8(text)
        is_empty = is_empty and not text.strip()
        yield text
    if is_empty:
        raise TokError("The corpus is empty. Give a text of the language or the domain, with a document on each line.")
