"""Reads the documents of a corpus as a stream: plain text, JSON Lines or CSV, gzipped or not."""

import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, BinaryIO, Literal, get_args

from tok.core import limits
from tok.core.errors import TokError
from tok.core.progress import Progress
from tok.core.text.labels import printable
from tok.core.text.wording import listed, quoted, shorten
from tok.formats.input.text import encoding_of

Layout = Literal["text", "jsonl", "csv"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
_ENDINGS: dict[str, Layout] = {
    "txt": "text",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "jsonl",
    "csv": "csv",
    "tsv": "csv",
}
_UNDECODED = re.compile("[\ud800-\udfff]")
_JSON_ARRAY = re.compile(r'(?s)\s*\[\s*(\{\s*".*|\{\s*)?')
_LONGEST_LINE = 50_000_000
_USUAL_COLUMN = "text"


class Corpus:
    """It can be read once. `columns` is empty for plain text."""

    def __init__(self, name: str, stream: BinaryIO, layout: Layout | None = None, column: str | None = None) -> None:
        self.name, self._number, self._given = name, 0, 0
        with self._reading():
            lines = self._lines(stream)
            head = [next(lines, "")]
            while head[-1].isspace() and len(head) < 100:
                head.append(next(lines, ""))
            self._first, self._rest = head[-1], self._counted(chain(head, lines))
            self.layout = layout or self._guess(column)
            if layout != "text" and ".txt" not in name.lower() and _JSON_ARRAY.fullmatch(self._first):
                raise TokError("It is one JSON array. Save it as JSON Lines, with an object on each line.")
            self.columns = self._columns()
        self._column = column

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except TokError as error:
            raise TokError(printable(f"Cannot read {self.name}. {error}")) from None
        except (EOFError, zlib.error, OSError, UnicodeError) as error:
            cause = shorten(str(error).rstrip("."), 120)
            where = f"{self.name} after line {self._number:,}"
            raise TokError(printable(f"Cannot read {where}: {cause}. Get a whole copy of the file.")) from None

    def _lines(self, stream: Any) -> Iterator[str]:
        """With their ends. Only a line feed ends one, or a carriage return where the file starts with no line feed."""
        head, data = peeked(stream)
        if head.startswith(b"\x1f\x8b"):
            head, data = peeked(gzip.GzipFile(fileobj=data))
        if head.startswith((b"PK\x03\x04", b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"PAR1")):
            raise TokError(
                "It is compressed in another way than gzip, or is Parquet. Unpack it, or save it as JSON Lines."
            )
        if head[257:262] == b"ustar":
            raise TokError("It is a tar archive. Unpack it, and give the files.")
        codec, name = encoding_of(head)
        newline = "\r" if b"\r" in head[:-3] and b"\n" not in head else "\n"
        text = io.TextIOWrapper(
            data, codec, "surrogateescape" if codec.startswith("utf-8") else "surrogatepass", newline
        )
        while line := text.readline(_LONGEST_LINE + 1):
            self._number += 1
            if len(line) > _LONGEST_LINE:
                raise TokError(f"Line {self._number:,} has over {_LONGEST_LINE:,} characters. Break it into documents.")
            try:
                line.isascii() or line.encode()
            except UnicodeEncodeError:
                raise TokError(f"Line {self._number:,} is not valid {name}. Save the file again as UTF-8.") from None
            yield line

    def _counted(self, lines: Iterable[str]) -> Iterator[str]:
        for self._given, line in enumerate(lines, start=1):
            yield line

    def _guess(self, column: str | None) -> Layout:
        if (ending := self.name.lower().removesuffix(".gz").rpartition(".")[2]) in _ENDINGS and "." in self.name:
            return _ENDINGS[ending]
        if isinstance(_parsed(self._first), dict):
            return "jsonl"
        return "text" if column is None else "csv"

    def _rows(self, lines: Iterable[str]) -> Any:
        """The heading shows the separator, and whether a space follows it."""
        if ".tsv" in self.name.lower():  # There a quote is an ordinary character.
            return csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        delimiter = max(",\t;", key=re.sub('"[^"]*"', "", self._first).count)
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=f"{delimiter} " in self._first, strict=True)

    def _columns(self) -> list[str]:
        if self.layout == "csv":
            try:
                return [name.strip() for name in next(self._rows([self._first]), [])]
            except csv.Error:
                raise TokError("Line 1 is not a row of column names. Start the file with one.") from None
        first = _parsed(self._first) if self.layout == "jsonl" else None
        return list(first) if isinstance(first, dict) else []

    def _chosen(self) -> str:
        usual = next((name for name in self.columns if name.lower() == _USUAL_COLUMN), None)
        column = self._column or (
            self.columns[0] if len(self.columns) == 1 else usual if self.columns else _USUAL_COLUMN
        )
        if column is None or (self.columns and column not in self.columns):
            lack = "It has several columns" if column is None else f"It has no column called {quoted(column)}"
            raise TokError(
                f"{lack}. Choose one of {listed(map(quoted, self.columns), 10)} as the column (--column on the "
                "command line)."
            )
        return column

    def _json_texts(self, column: str) -> Iterator[str]:
        for number, line in enumerate(self._rest, start=1):
            record = _parsed(line) if line.strip() else ""
            text = record.get(column) if isinstance(record, dict) else record
            if not isinstance(text, str):
                fault = f"has no text under {quoted(column)}" if isinstance(record, dict) else "is not one JSON object"
                raise TokError(f"Line {number:,} {fault}. Correct or delete that line.")
            if "\\u" in line and _UNDECODED.search(text):
                raise TokError(
                    f"Line {number:,} holds half of a character, as a lone \\u escape. Correct or delete it."
                )
            yield text

    def _csv_texts(self, column: str) -> Iterator[str]:
        csv.field_size_limit(_LONGEST_LINE)
        reader = self._rows(self._rest)
        start, is_heading = 1, True
        try:
            for cells in reader:
                row = cells if cells[1:] or "".join(cells).strip() else []
                if row and len(row) != len(self.columns):
                    raise csv.Error(f"it has {len(row)} fields, and the heading has {len(self.columns)}")
                if row and not is_heading:
                    yield row[self.columns.index(column)]
                start, is_heading = reader.line_num + 1, is_heading and not row
        except csv.Error as error:
            raise TokError(f"The row that starts on line {start:,} is broken: {error}. Check its quotes.") from None

    def documents(self) -> Iterator[str]:
        """An empty one is left out. A line's end is no part of it."""
        return (document for _, document in self.numbered())

    def whole(self) -> Iterator[str]:
        """As `documents`, but plain text is one document, with its line ends as they are."""
        if self.layout != "text":
            yield from self.documents()
            return
        with self._reading():
            yield "".join(self._rest)

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Each document with the number of its line, counted from 1. For CSV, that is the last line of its row."""
        with self._reading():
            if self.layout == "text":
                texts: Iterable[str] = (line.removesuffix("\n").removesuffix("\r") for line in self._rest)
            else:
                texts = (self._json_texts if self.layout == "jsonl" else self._csv_texts)(self._chosen())
            yield from ((self._given, text) for text in texts if text)


def numbered_documents(
    name: str, data: bytes, column: str | None, progress: Progress, doing: str
) -> Iterator[tuple[int, str]]:
    """Of an upload, within the app's limits."""
    stream, size = io.BytesIO(data), 0
    head = Corpus(name, io.BytesIO(data))
    corpus = Corpus(name, stream, head.layout, column if column in head.columns else None)
    for place, (number, document) in enumerate(corpus.numbered()):
        size += len(document)
        if size > limits.CORPUS_CHARACTERS or len(document) > limits.EDITOR_CHARACTERS:
            raise TokError(
                f"{name} has over {limits.CORPUS_CHARACTERS:,} characters, or a document of over "
                f"{limits.EDITOR_CHARACTERS:,}, which is the limit here. Use the command line, which has none."
            )
        if place % 1000 == 0:
            progress(stream.tell() / len(data), doing)
        yield number, document
    if not size:
        raise TokError(f"{name} holds no text. Remove it, or upload it again.")


class _Rejoined(io.RawIOBase):
    """A stream whose start has been read, whole again. A pipe cannot go back."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def peeked(stream: Any) -> tuple[bytes, Any]:
    """The start of a stream, and the stream whole again."""
    head = stream.read(4096)
    return head, io.BufferedReader(_Rejoined(head, stream), 1 << 16)


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
