"""The many ways in which learners write a token in JSON, and a vocabulary of them."""

import re
from typing import Any, Literal, NamedTuple

from tok.core import limits
from tok.core.text.spelling import BYTE_ALPHABET, from_byte_level
from tok.core.text.wording import shorten
from tok.core.token import MARKER
from tok.formats.input.python_text import literal

# `bytes` cells say what they mean: a list of numbers, or Python's b'…'. The other notations are plain strings.
Notation = Literal["bytes", "hex", "alphabet", "latin-1", "text"]
HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
DECIMAL = re.compile(r"\d{1,20}", re.ASCII)
_REPR = re.compile(r"b(['\"]).*\1", re.DOTALL)


class Misfit(Exception):
    """One reading of a file does not fit it. The message says where."""


def explicit_bytes(cell: object) -> bytes | None:
    r"""
    >>> explicit_bytes([32, 116]), explicit_bytes("b'\\x00'"), explicit_bytes("ab")
    (b' t', b'\x00', None)
    """
    if isinstance(cell, str) and _REPR.fullmatch(cell):
        cell = literal(cell)
    if isinstance(cell, list) and all(type(number) is int and 0 <= number < 256 for number in cell):
        return bytes(cell)
    return cell if isinstance(cell, bytes) else None


def decode(cell: object, notation: Notation) -> bytes:
    data = None
    if notation == "bytes":
        data = explicit_bytes(cell)
    elif isinstance(cell, str):
        if notation == "hex":
            data = bytes.fromhex(cell) if HEX.fullmatch(cell) else None
        elif notation == "alphabet":
            data = from_byte_level(cell)
        elif notation == "latin-1":
            data = cell.encode("latin-1") if max(cell, default="") < "\u0100" else None
        else:
            data = cell.encode("utf-8", "replace")
    if data is None and isinstance(cell, str) and MARKER.fullmatch(cell):  # A special token is written as it is.
        data = cell.encode("utf-8", "replace")
    if data is None:
        raise Misfit(f"{shorten(str(cell))} is not a token in the same notation as the others")
    return data


class Entries(NamedTuple):
    cells: dict[int, Any]
    """Each id's token, as it is written."""
    notation: Notation


def _notation(cells: list[Any]) -> Notation:
    ordinary = [cell for cell in cells if not (isinstance(cell, str) and MARKER.fullmatch(cell))] or cells
    if sum(explicit_bytes(cell) is not None for cell in ordinary[:400]) * 2 > len(ordinary[:400]):
        return "bytes"
    texts = {cell for cell in ordinary if isinstance(cell, str)}
    if texts and all(map(HEX.fullmatch, texts)):
        return "hex"
    in_alphabet = all(from_byte_level(text) is not None for text in texts)
    if texts.issuperset(BYTE_ALPHABET) or (in_alphabet and any(text.startswith("Ġ") for text in texts)):
        return "alphabet"
    is_latin = texts.issuperset(map(chr, range(256))) and max(max(text, default="") for text in texts) < "\u0100"
    return "latin-1" if is_latin else "text"


def vocabulary_cells(vocab: object) -> dict[int, Any] | None:
    """From id to token, whichever way round the map is. None for what is no vocabulary."""
    if isinstance(vocab, list):
        return dict(enumerate(vocab)) if vocab and all(isinstance(cell, str | list) for cell in vocab) else None
    if not isinstance(vocab, dict) or not vocab:
        return None
    if all(type(value) is int for value in vocab.values()):
        return {limits.check_id(token_id, shorten(cell)): cell for cell, token_id in vocab.items()}
    if all(DECIMAL.fullmatch(key) and isinstance(cell, str | list) for key, cell in vocab.items()):
        return {limits.check_id(int(key), shorten(str(cell))): cell for key, cell in vocab.items()}
    return None


def overwritten(vocab: object, entries: Entries | None) -> dict[str, int]:
    """The tokens that `entries` lacks, because a later one has the same id."""
    if entries is None or not isinstance(vocab, dict):
        return {}
    return {cell: n for cell, n in vocab.items() if type(n) is int and entries.cells[n] != cell}


def read_entries(vocab: object) -> Entries | None:
    if isinstance(vocab, dict | list):
        limits.check_entries(len(vocab))
    cells = vocabulary_cells(vocab)
    return None if cells is None else Entries(cells, _notation(list(cells.values())))
