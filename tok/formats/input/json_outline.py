"""How many entries the outer lists and objects of a JSON document have, counted without parsing them."""

import re
from collections.abc import Container
from typing import Any, NamedTuple

import numpy as np

STRUCTURE = b'"[]{},'
NOT_STRUCTURE = bytes(set(range(256)) - set(STRUCTURE))
_KEY = re.compile(rb'\s*,?\s*"([^"]*)"\s*:\s*')
_PLAIN_VALUE = re.compile(rb'(\d{1,30})(?![\d.eE])|"[^"]*"|[^,}\s]*')
_EMPTY = re.compile(rb".\s*[\]}]")
_MOST_KEYS = 200
_SMALLEST_BLOCK, _LARGEST_BLOCK = 2**10, 2**18


class Unparsed(NamedTuple):
    """Stands for a list or an object."""

    entries: int


def outline(data: bytes, opened: Container[str] = ()) -> dict[str, Any] | Unparsed:
    r"""For UTF-8 that starts with a bracket. An object with few keys is a dict, as are its own objects in `opened`.

    Whole numbers are kept, and other plain values become None. What is broken is counted as far as it goes.

    >>> outline(b'{"size": 3, "model": {"type": "BPE", "vocab": {"]": 0, "\\"": 1}}, "merges": [[0, 1]]}', ["model"])
    {'size': 3, 'model': {'type': None, 'vocab': Unparsed(entries=2)}, 'merges': Unparsed(entries=1)}
    """
    if b"\\" in data:
        data = data.replace(b"\\\\", b"__").replace(b'\\"', b"__")
    return _opened(data, 0, opened)[0]


def _opened(data: bytes, start: int, opened: Container[str]) -> tuple[dict[str, Any] | Unparsed, int]:
    """The outline of what starts here, and where it ends."""
    if not data.startswith(b"{", start):
        return _counted(data, start)
    members: dict[str, Any] = {}
    position = start + 1
    for _ in range(_MOST_KEYS):
        if not (match := _KEY.match(data, position)):
            return members, data.find(b"}", position) + 1 or len(data)
        key, position = match[1].decode(), match.end()
        if data.startswith((b"{", b"["), position):
            members[key], position = _opened(data, position, ()) if key in opened else _counted(data, position)
        elif plain := _PLAIN_VALUE.match(data, position):
            members[key], position = int(plain[1]) if plain[1] else None, plain.end()
    return _counted(data, start)


def _counted(data: bytes, start: int) -> tuple[Unparsed, int]:
    """Count the commas that are in no string and no inner bracket, a block at a time."""
    entries = 0 if _EMPTY.match(data, start) else 1
    position, size, depth, in_string = start + 1, _SMALLEST_BLOCK, 0, False
    while block := data[position : position + size]:
        marks = np.frombuffer(block.translate(None, NOT_STRUCTURE), dtype=np.uint8)
        quotes = marks == ord('"')
        outside = np.logical_xor.accumulate(quotes) == in_string
        commas = (marks == ord(",")) & outside
        opens, closes = (((marks == square) | (marks == curly)) & outside for square, curly in (b"[{", b"]}"))
        if depth or opens.any() or closes.any():
            depths = depth + (opens.view(np.int8) - closes.view(np.int8)).cumsum(dtype=np.int32)
            commas &= depths == 0
            if (ended := np.flatnonzero(depths < 0)).size:
                places = np.flatnonzero(np.isin(np.frombuffer(block, dtype=np.uint8), list(STRUCTURE)))
                return Unparsed(entries + int(commas[: ended[0]].sum())), position + int(places[ended[0]]) + 1
            depth = int(depths[-1]) if depths.size else depth
        entries += int(np.count_nonzero(commas))
        in_string ^= bool(np.count_nonzero(quotes) % 2)
        position, size = position + size, min(2 * size, _LARGEST_BLOCK)
    return Unparsed(entries), len(data)
