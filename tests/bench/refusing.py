"""The load error for a vocabulary with one entry too many, against parsing the same file once."""

import json
import struct
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import tok
from tests.bench.measuring import Ratio, medians, seconds
from tests.formats.many_entries import BINARY, JSON, LINES, content
from tok.core import limits
from tok.formats.common.sentencepiece import ModelProto


def refuse(path):
    with pytest.raises(tok.TokError, match=f"more than {limits.VOCABULARY_ENTRIES:,} entries"):
        tok.load(path)


def numbered_lines(data):
    """The least that makes a vocabulary of them. The cells are not even split."""
    lines = data.decode().split("\n")
    return dict(zip(lines, range(len(lines)), strict=True))


def records(layout, start):
    """For pieces that each follow a header, which ends in their length."""
    header = struct.Struct(layout)

    def parse(data):
        pieces, position, size = [], start(data), len(data)
        while position < size:
            first = position + header.size
            position = first + header.unpack_from(data, position)[-1]
            pieces.append(data[first:position])
        return pieces

    return parse


PARSERS = {
    **dict.fromkeys(JSON, json.loads),
    **dict.fromkeys(LINES, numbered_lines),
    "SentencePiece .model": ModelProto.FromString,
    "llama2.c": records("<fI", lambda data: 4),
    "GGUF": records("<Q", lambda data: data.index(b".tokens") + len(".tokens") + struct.calcsize("<IIQ")),
}


def against_parsing(path, parse):
    return medians(lambda _: seconds(refuse, path), lambda _: seconds(lambda: parse(path.read_bytes())), rounds=3)


def ratios():
    with TemporaryDirectory() as folder:
        path = Path(folder, "tokenizer")
        for name in (*JSON, *LINES, *BINARY):
            path.write_bytes(content(name, limits.VOCABULARY_ENTRIES + 1))
            yield Ratio(f"one entry too many, {name}", *against_parsing(path, PARSERS[name]), 1)
