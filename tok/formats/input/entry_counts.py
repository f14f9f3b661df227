"""Stops a text file with too many entries before it is parsed, which would take many seconds and a gigabyte.

What may be no entry is left out of the count. A file that passes here is counted again by its reader.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tok.core import limits
from tok.core.token import MARKER
from tok.formats.input.debris import SPARE_LINES
from tok.formats.input.file import File
from tok.formats.input.json_outline import Unparsed, outline

_OPENING = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t\r]*[{\[]", re.MULTILINE)
_BEFORE_A_BLANK_LINE = re.compile(r"\n(?=[ \t\r]*\n)")
_CELL = re.compile(r"[^\s,;]+")
_NUMBER = re.compile(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?")
_HEADER = re.compile(r"#version:|^\s*(?:v3;|```|~~~)|^\s*\|[\s:|]*--")
_HEAD_LINES = 200
_SAMPLES = 200
_BLOCK = 2**20


def check_json_entries(file: File, key_groups: Sequence[Sequence[str]]) -> None:
    """Of each group, the first key that holds a list or an object is one that a reader takes its entries from."""
    is_utf8 = file.decoded[1].startswith("UTF-8")
    data = file.data if is_utf8 else file.text.encode()
    if _has_few_commas(data) or not (opening := _OPENING.search(data)):
        return
    document = outline(data[opening.end() - 1 :], opened=("model", "config"))
    limits.check_entries(document.entries if isinstance(document, Unparsed) else _entries_read(document, key_groups))


def _has_few_commas(data: bytes) -> bool:
    codes, commas = np.frombuffer(data, dtype=np.uint8), 0
    for start in range(0, len(data), _BLOCK):
        commas += int(np.count_nonzero(codes[start : start + _BLOCK] == ord(",")))
        if commas >= limits.VOCABULARY_ENTRIES:
            return False
    return True


def _entries_read(document: dict[str, Any], key_groups: Sequence[Sequence[str]]) -> int:
    """A tokenizer.json may have more merges than the limit, and a tekken.json more entries than it uses."""

    def under(members: dict[str, Any], keys: Sequence[str]) -> int:
        return next((members[key].entries for key in keys if isinstance(members.get(key), Unparsed)), 0)

    model, config = document.get("model"), document.get("config")
    if isinstance(model, dict) and ("vocab" in model or "added_tokens" in document):
        return under(model, ["vocab"])
    if isinstance(config, dict) and "default_num_special_tokens" in config and "vocab" in document:
        size = config.get("default_vocab_size")
        return size if isinstance(size, int) else 0
    return max(under(document, keys) for keys in key_groups)


def check_line_entries(text: str, line_feeds: int) -> None:
    """A few lines past the limit may be titles, blanks or a footer. Those are told from rows by their shape."""
    if not limits.VOCABULARY_ENTRIES <= line_feeds <= limits.VOCABULARY_ENTRIES + SPARE_LINES:
        return
    most = min(SPARE_LINES + _HEAD_LINES, line_feeds // 2)
    head = text.split("\n", most)[:-1]
    tail = text.rsplit("\n", most)[1:]
    is_row = _row_test(text)
    # All that stands above a header, or above the first special token, may be a title.
    headers = [n + 1 for n, line in enumerate(head[:_HEAD_LINES]) if _HEADER.search(line)]
    markers = [n for n, line in enumerate(head[:_HEAD_LINES]) if MARKER.search(line)]
    start = next((n for n in range(max([0, *headers, *markers[:1]]), most) if is_row(head[n])), most)
    fences = [n for n, line in enumerate(tail) if line.lstrip().startswith(("```", "~~~"))]
    end = next((n + 1 for n in reversed(range(min([most, *fences]))) if is_row(tail[n])), 0)
    first, last = len("\n".join(["", *head[:start]])), len(text) - len("\n".join(["", *tail[end:]]))
    blank = len(_BEFORE_A_BLANK_LINE.findall(text, first, last))
    limits.check_entries(line_feeds + 1 - start - (most - end) - blank)


def _row_test(text: str) -> Callable[[str], bool]:
    """A row has as many cells as lines from the middle of the file, and a number wherever they all have one."""
    starts = (text.find("\n", len(text) // 4 + len(text) // 2 * n // _SAMPLES) + 1 for n in range(_SAMPLES))
    samples = [cells for start in starts if (cells := _CELL.findall(text, start, text.find("\n", start)))]
    widths = set(map(len, samples))
    numeric = [
        column
        for column in {0, -1} | ({1} if min(widths, default=0) > 1 else set())
        if all(_NUMBER.fullmatch(cells[column]) for cells in samples)
    ]

    def is_row(line: str) -> bool:
        cells = _CELL.findall(line)
        return len(cells) in widths and all(_NUMBER.fullmatch(cells[column]) for column in numeric)

    return is_row
