"""Tiny GGUF files. Each has what llama.cpp needs to load it, so that `llama-tokenize` can give the expected ids."""

import struct
from functools import cache

from tok.core.text.spelling import BYTE_ALPHABET, byte_piece, to_byte_level
from tok.core.vocabulary import BYTE, CONTROL, NORMAL, UNKNOWN

BYTES = list(map(byte_piece, range(256)))


def _string(text):
    data = text.encode("utf-8", "surrogateescape")
    return struct.pack("<Q", len(data)) + data


def _value(item):
    """Its type's number, and its bytes."""
    if isinstance(item, bytes):
        return 9, struct.pack("<IQ", 0, len(item)) + item
    if isinstance(item, list):
        kind = _value(item[0])[0] if item else 8
        data = b"".join(map(_string, item)) if kind == 8 else b"".join(_value(inner)[1] for inner in item)
        return 9, struct.pack("<IQ", 5 if kind == 4 else kind, len(item)) + data
    if isinstance(item, str):
        return 8, _string(item)
    kind, code = {bool: (7, "?"), int: (4, "i"), float: (6, "f")}[type(item)]
    return kind, struct.pack(f"<{code}", item)


def gguf(header=(), **fields):
    """`fields` are keys under `tokenizer.ggml.`, and one that is None is left out. `header` has any other keys."""
    own = {f"tokenizer.ggml.{key}": item for key, item in fields.items() if item is not None}
    keys = {"general.architecture": "llama", **own, **dict(header)}
    body = b"".join(
        _value(key)[1] + struct.pack("<I", kind) + data for key, item in keys.items() for kind, data in [_value(item)]
    )
    return b"GGUF" + struct.pack("<IQQ", 3, 0, len(keys)) + body


def _columns(base, more):
    rows = {**base, **dict(more)}
    return {"tokens": list(rows), "token_type": list(rows.values())}


def gpt2(more=(), **fields):
    """Each byte has its own value as its id. `ab` is 256 and `!!` 257, and the tokens in `more` follow."""
    columns = _columns(dict.fromkeys([*BYTE_ALPHABET, "ab", "!!"], NORMAL), more)
    return gguf(**{"model": "gpt2", "pre": "gpt-2", "merges": ["a b", "! !"], **columns, **fields})


def llama(more=(), **fields):
    """Three special tokens and the bytes come first. `▁ a b ▁a` are 259 to 262, and the tokens in `more` follow."""
    special = {"<unk>": UNKNOWN, "<s>": CONTROL, "</s>": CONTROL}
    columns = _columns(special | dict.fromkeys(BYTES, BYTE) | dict.fromkeys(["▁", "a", "b", "▁a"], NORMAL), more)
    scores = [-float(n) for n in range(len(columns["tokens"]))]
    return gguf(**{"model": "llama", "scores": scores, **columns, **fields})


def t5(more=(), **fields):
    """`<pad> </s> <unk> ▁ a b ▁a` are 0 to 6, and the tokens in `more` follow. Every score is -1."""
    special = {"<pad>": CONTROL, "</s>": CONTROL, "<unk>": UNKNOWN}
    columns = _columns(special | dict.fromkeys(["▁", "a", "b", "▁a"], NORMAL), more)
    return gguf(**{"model": "t5", "scores": [-1.0] * len(columns["tokens"]), **columns, **fields})


def bert(pieces, **fields):
    """`[UNK] [CLS] [SEP]` are 0 to 2, and the pieces follow."""
    columns = _columns(dict.fromkeys(["[UNK]", "[CLS]", "[SEP]"], CONTROL), dict.fromkeys(pieces, NORMAL))
    ids = {"unknown_token_id": 0, "mask_token_id": 0, "bos_token_id": 1, "seperator_token_id": 2}
    return gguf(model="bert", **ids, **columns, **fields)


def characters(model, pieces, merges, **fields):
    """BPE over characters. `<bos>` is 0, the pieces follow, and the bytes come last."""
    columns = _columns({"<bos>": CONTROL} | dict.fromkeys(pieces, NORMAL), dict.fromkeys(BYTES, BYTE))
    return gguf(model=model, merges=merges, bos_token_id=0, **columns, **fields)


def rwkv(pieces):
    """`<s>` is 0, each byte has its value plus 1, and the pieces follow."""
    escaped = [repr(bytes([byte]))[2:-1] for byte in range(256)]
    return gguf(model="rwkv", **_columns({"<s>": CONTROL}, dict.fromkeys([*escaped, *pieces], NORMAL)))


@cache
def _every_stretch(text):
    word = to_byte_level(text.encode())
    stretches = {word[start:end] for end in range(len(word) + 1) for start in range(end - 1)}
    pieces = sorted(stretches, key=lambda piece: (len(piece), piece))
    merges = [f"{piece[:at]} {piece[at:]}" for piece in pieces for at in range(1, len(piece))]
    return {"tokens": [*BYTE_ALPHABET, *pieces], "merges": merges}


def showing_splits(text, pre):
    """A byte-level BPE in which any stretch of `text` merges into one token, so that its tokens are its pre-tokens."""
    return gguf(model="gpt2", pre=pre, **_every_stretch(text))
