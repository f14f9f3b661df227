"""Reads the rows of a data set as a stream: JSON Lines, a JSON array or Parquet."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

from tok.core.errors import TokError
from tok.core.text.wording import shorten
from tok.formats.corpus import peeked
from tok.formats.input.text import encoding_of

Row = tuple[int, object]
"""Its line, or in an array or in Parquet its place, from 1. Then its value, or the TokError that it raised."""
_LONGEST_LINE = 50_000_000
_BLOCK = 1 << 16
_GAP = re.compile(r"\s*,?\s*")
_UNDECODED = re.compile("[\ud800-\udfff]")
_LIST_OF_MESSAGES = re.compile(r'\s*\[ ?\{ ?"(role|from|content|value)"')


def _lines(text: io.TextIOWrapper, encoding: str) -> Iterator[Row]:
    for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), start=1):
        if len(line) == _LONGEST_LINE:
            raise TokError(f"Line {number:,} has over {_LONGEST_LINE:,} characters. Put each row on a line of its own.")
        try:
            line.isascii() or line.encode()
            if line.strip():
                yield number, json.loads(line)
        except UnicodeEncodeError:
            yield number, TokError(f"It is not valid {encoding}")
        except (ValueError, RecursionError) as error:
            yield number, TokError(f"It is not one JSON value ({getattr(error, 'msg', 'too deep or too long')})")


def _array(text: io.TextIOWrapper, encoding: str) -> Iterator[Row]:
    """A row at a time, by the standard decoder, since streaming parsers refuse NaN and large numbers."""
    decode, waiting, number = json.JSONDecoder().raw_decode, text.read(_BLOCK).lstrip()[1:], 1
    at = 0
    while True:
        start = _GAP.match(waiting, at).end()  # type: ignore[union-attr]
        if waiting[start : start + 1] == "]":
            if (waiting[start + 1 :] + text.read(_BLOCK)).strip():
                yield number, TokError("The JSON array ends here, and what follows it is not read")
            return
        try:
            value, at = decode(waiting, start)
        except (ValueError, RecursionError) as error:
            if len(waiting) - start < _LONGEST_LINE and (more := text.read(max(_BLOCK, len(waiting) - start))):
                waiting, at = waiting[start:] + more, 0
                continue
            cause = getattr(error, "msg", "too deep")
            yield number, TokError(f"The JSON array breaks here ({cause}), so no later row can be read")
            return
        yield number, TokError(f"It is not valid {encoding}") if _UNDECODED.search(waiting, start, at) else value
        number += 1


def _is_array(start: str) -> bool:
    """A line of JSON Lines may be a list too."""
    first, _, rest = start.lstrip().partition("\n")
    if not first.startswith("[") or _LIST_OF_MESSAGES.match(first):
        return False
    return not (first.rstrip().endswith("]") and rest.lstrip().startswith(("{", "[")))


def _without_nulls(value: Any) -> Any:
    """In Parquet every row has every key. A template would take one that is null for present."""
    if isinstance(value, dict):
        return {key: _without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _parquet(stream: BinaryIO) -> Iterator[Row]:
    import pyarrow as pa
    from pyarrow import parquet

    if not stream.seekable():
        raise TokError("Parquet cannot be read from a pipe. Give the file itself.")
    try:
        rows = (row for batch in parquet.ParquetFile(stream).iter_batches(256) for row in batch.to_pylist())
        yield from enumerate(map(_without_nulls, rows), start=1)
    except (pa.ArrowException, UnicodeError) as error:
        raise OSError(str(error)) from None


def read_rows(name: str, stream: BinaryIO) -> Iterator[Row]:
    try:
        head, data = peeked(stream)
        if head.startswith(b"PAR1"):
            yield from _parquet(stream)
            return
        if head.startswith(b"\x1f\x8b"):
            head, data = peeked(gzip.GzipFile(fileobj=data))
        codec, encoding = encoding_of(head)
        start = codecs.decode(head, codec, "ignore")
        text = io.TextIOWrapper(data, codec, "surrogateescape" if codec.startswith("utf-8") else "surrogatepass")
        yield from (_array if _is_array(start) else _lines)(text, encoding)
    except TokError as failure:
        raise TokError(f"Cannot read {name}. {failure}") from None
    except (EOFError, zlib.error, OSError, UnicodeError) as error:
        raise TokError(f"Cannot read {name}: {shorten(str(error).rstrip('.'), 120)}. Get a whole copy of it.") from None
