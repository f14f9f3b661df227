"""Small safetensors files, with rows that are planted as untrained."""

import json

import numpy as np

from tests.checks.planted import ALPHABET, CHATML, SPECIAL, bytes_bpe, config
from tok.core.text.spelling import BYTE_ALPHABET

WORDS = [first + second for first in "abcdefgh" for second in "abcdefgh"]
MODEL = bytes_bpe(WORDS, [" ".join(word) for word in WORDS], [("<|im_start|>", SPECIAL), ("<|im_end|>", SPECIAL)])
CONFIG = config(chat_template=CHATML, eos_token="<|im_end|>")
SIZE = 256 + len(WORDS) + 2
NEVER = [ALPHABET.index(BYTE_ALPHABET[byte]) for byte in range(0xF5, 0x100)]


def matrix(*untrained, rows=SIZE, seed=0):
    draw = np.random.default_rng(seed)
    values, unused = draw.normal(size=(rows, 64)), draw.normal(size=64)
    for row in untrained:
        values[row] = unused + draw.normal(size=64) * 0.03
    return values


def safetensors(tensors, dtype="F32", change=lambda header: None):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in tensors.items():
        single = values.astype("<f4")
        written = {"F32": single, "F16": single.astype("<f2"), "BF16": (single.view("<u4") >> 16).astype("<u2")}[dtype]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": [len(data), len(data) + written.nbytes]}
        data += written.tobytes()
    change(header)
    written = json.dumps(header).encode()
    return len(written).to_bytes(8, "little") + written + data


def weights(*untrained, rows=SIZE):
    return safetensors({"wte.weight": matrix(*NEVER, *untrained, rows=rows)})
