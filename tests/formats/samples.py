"""A small valid sample of every format, all of one toy BPE where they can be."""

import base64
import io
import json
import struct
import zipfile

from tests.support import added, as_bytes, bpe_json
from tok.core.text.spelling import byte_piece, to_byte_level
from tok.formats.common.sentencepiece import ModelProto

# Tokens that look like debris are among them: a pipe, a quote, a number and whitespace.
PAIRS = [
    (b" ", b"t"),
    (b"h", b"e"),
    (b" t", b"he"),
    (b"|", b"|"),
    (b'"', b","),
    (b"1", b"2"),
    (b" ", b" "),
    (b"\xe0", b"\xa4"),
]
TOKENS = [bytes([byte]) for byte in range(256)] + [left + right for left, right in PAIRS]
ID = {token: n for n, token in enumerate(TOKENS)}
TEXT = 'he the||",12न'
IDS = [257, 258, 259, 260, 261, 263, 168]
WORDPIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "|",
    '"',
    *"0123456789",
    "---",
    "```",
    "{",
    "\u2028",
    "the",
    "##s",
    "a",
]


def gguf(**fields):
    def value(item):
        if isinstance(item, list):
            return 9, struct.pack("<IQ", value(item[0])[0], len(item)) + b"".join(value(inner)[1] for inner in item)
        if isinstance(item, str):
            return 8, struct.pack("<Q", len(item.encode())) + item.encode()
        kind, code = {bool: (7, "?"), int: (5, "i"), float: (6, "f")}[type(item)]
        return kind, struct.pack(f"<{code}", item)

    body = b""
    for key, item in fields.items():
        kind, data = value(item)
        body += value(f"tokenizer.ggml.{key}")[1] + struct.pack("<I", kind) + data
    return b"GGUF" + struct.pack("<IQQ", 3, 0, len(fields)) + body


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), zipfile.ZIP_DEFLATED)
    return out.getvalue()


def ranks(tokens):
    return "".join(f"{base64.b64encode(token).decode()} {rank}\n" for rank, token in enumerate(tokens))


def tekken(pattern=r"\s?\S+|\s"):
    vocab = [{"rank": n, "token_bytes": base64.b64encode(token).decode()} for n, token in enumerate(TOKENS)]
    config = {"pattern": pattern, "default_vocab_size": len(TOKENS) + 3, "default_num_special_tokens": 3}
    return {"config": config, "vocab": vocab}


def llama2c(pieces, scores):
    rows = list(zip(map(str.encode, pieces), scores, strict=True))
    entries = (struct.pack("<fI", score, len(piece)) + piece for piece, score in rows)
    return struct.pack("<I", max(len(piece) for piece, _ in rows)) + b"".join(entries)


def sentencepiece_model():
    proto = ModelProto()
    proto.trainer_spec.model_type = 2
    for n, (piece, kind) in enumerate([("<unk>", 2), ("<s>", 3), ("he", 1), ("▁t", 1), *((c, 1) for c in "▁the")]):
        proto.pieces.add(piece=piece, score=-n, type=kind)
    return proto.SerializeToString()


PIECES = list(map(to_byte_level, TOKENS))
MERGES = [f"{to_byte_level(left)} {to_byte_level(right)}" for left, right in PAIRS]
VOCAB_JSON = {piece: n for n, piece in enumerate(PIECES)}
MERGES_TXT = "#version: 0.2\n" + "".join(merge + "\n" for merge in MERGES)
ID_PAIRS = [(ID[left], ID[right]) for left, right in PAIRS]
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
_LLAMA = ["<unk>", "<s>", *map(byte_piece, range(256)), "he", "▁t", "▁", "t", "h", "e"]

# The file that is varied comes first, and its companions follow.
LINE_FORMATS = {
    "tiktoken": [ranks(TOKENS)],
    "merges.txt": [MERGES_TXT, VOCAB_JSON],
    "merges.txt with no version": [MERGES_TXT.split("\n", 1)[1], VOCAB_JSON],
    "vocab.txt": ["".join(piece + "\n" for piece in WORDPIECES)],
    "minbpe": ["minbpe v1\n\\s?\\S+|\\s\n1\n<|end|> 300\n" + "".join(f"{a} {b}\n" for a, b in ID_PAIRS)],
    "rwkv": ["".join(f"{n} {token!r} {len(token)}\n" for n, token in enumerate(TOKENS, 1))],
    "youtokentome": ["4 2\n9601 4\n116 5\n104 6\n101 7\n6 7 8\n4 5 9\n1 0 2 3\n"],
    "printed tuples": ["".join(f"{pair}\n" for pair in PAIRS)],
    "clip": ['"bpe_simple_vocab_16e6.txt#version: 0.2\nt h\nth e</w>\n| |\n'],
    "subword-nmt": ['#version: 0.2\nt h\nth e</w>\n| |\n1 2</w>\n" ,\n'],
}
FORMATS = LINE_FORMATS | {
    "tokenizer.json": [
        bpe_json(
            PIECES, MERGES, [added(264, "<s>", special=True)], {"pre_tokenizer": _BYTE_LEVEL, "decoder": _BYTE_LEVEL}
        )
    ],
    "unigram": [{"model": {"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], ["he", -1.5], ["t", -2]]}}],
    "config": [
        {"added_tokens_decoder": {"1": {"content": "he", "lstrip": True}}, "eos_token": "he", "add_eos_token": True}
    ],
    "sentencepiece model": [sentencepiece_model()],
    "sentencepiece vocab": ["<unk>\t0\n<s>\t0\nhe\t-0\n▁t\t-1\n▁\t-2\nh\t-3\ne\t-4\nt\t-5\n"],
    "llama2.c": [llama2c(["<unk>", "\n<s>\n", "\n</s>\n", *_LLAMA[2:]], range(0, -265, -1))],
    "printed list": [repr(PAIRS)],
    "raw merges": [b"".join(b"%s %s\n" % pair for pair in PAIRS).decode("latin-1")],
    "tekken": [tekken()],
    "gguf gpt2": [gguf(model="gpt2", pre="gpt-2", eos_token_id=0, merges=MERGES, tokens=PIECES)],
    "gguf llama": [
        gguf(
            model="llama", tokens=_LLAMA, scores=[-1.0 * n for n in range(264)], token_type=[2, 3] + [6] * 256 + [1] * 6
        )
    ],
    "gguf bert": [
        gguf(model="bert", tokens=["[UNK]", "▁he", "▁the", "s"], token_type=[3, 1, 1, 1], unknown_token_id=0)
    ],
    "vocab.json": [VOCAB_JSON, MERGES_TXT],
    "characters": [{"<pad>": 0, "<unk>": 1, "|": 2, "h": 3, "e": 4, "t": 5}],
    "home-made ids": [{"merges": {f"{a},{b}": 256 + n for n, (a, b) in enumerate(ID_PAIRS)}, "pattern": "gpt2"}],
    "home-made hex": [{"merges": [[a.hex(), b.hex()] for a, b in PAIRS], "vocab": {t.hex(): n for t, n in ID.items()}}],
    "home-made flat": [[list(a + b) for a, b in PAIRS]],
    "home-made text": [{"merges": {"t h": "th", "th e": "the"}, "vocab": ["t", "h", "e", " ", "th", "the"]}],
    "zip": [zipped({"model/vocab.json": json.dumps(VOCAB_JSON), "model/merges.txt": MERGES_TXT})],
}
