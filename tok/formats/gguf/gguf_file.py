"""The tokenizer in a GGUF model, which is llama.cpp's format: `llama`, `gpt2` or `bert`."""

import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, BinaryIO

from tok.core.errors import TokError
from tok.core.origin import ModelFile
from tok.core.pipeline import Pipeline
from tok.core.settings import Settings
from tok.core.spec import Spec
from tok.core.text.patterns import NAMED
from tok.core.text.spelling import SPACE_MARK, Spelling
from tok.core.text.wording import shorten
from tok.core.token import AddedToken, Role
from tok.core.vocabulary import BYTE, CONTROL, NORMAL, UNKNOWN, USER_DEFINED, Merges, Vocabulary
from tok.formats.common.bpe import bpe_pipeline
from tok.formats.common.sentencepiece import ModelProto, configured_pipeline, sentencepiece_model
from tok.formats.common.steps import BYTE_LEVEL, bos_and_eos, sequence, splitting
from tok.formats.common.wordpiece import wordpiece_model
from tok.formats.gguf.header import MAGIC, read_header
from tok.formats.input.file import File

_GPT2 = NAMED["gpt2"]
_CJK = "[\u4e00-\u9fa5\u0800-\u4e00\uac00-\ud7ff]+"
# The values of tokenizer.ggml.pre, and the patterns that llama.cpp splits at for each, in turn.
_SPLITS = {
    "gpt-2 phi-2 mpt olmo jais jina-es jina-de jina-v1-en jina-v2-es jina-v2-de jina-v2-code roberta-bpe": [_GPT2],
    "llama3 llama-v3 llama-bpe falcon3 dbrx smaug-bpe chatglm-bpe glm4": [NAMED["llama3"]],
    "qwen2 deepseek-r1-qwen stablelm2": [NAMED["qwen2"]],
    "gpt-4o llama4": [NAMED["o200k"]],
    "tekken": [NAMED["tekken"]],
    "starcoder refact command-r smollm codeshell exaone": [r"\p{N}", _GPT2],
    "falcon": [r"[\p{P}$+<=>^~|`]+", _GPT2, "[0-9]{3}"],
    "deepseek-coder": [r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", _CJK, r"\p{N}"],
}
_WHOLE_WORDS_WIN = {"llama3", "llama-v3", "llama-bpe", "falcon3", "tekken"}
_ROLE_KEYS: dict[str, Role] = {
    "bos": "bos",
    "eos": "eos",
    "unknown": "unk",
    "padding": "pad",
    "seperator": "sep",  # As llama.cpp spells it.
    "cls": "cls",
    "mask": "mask",
}
_AGAIN = "Convert the model again with llama.cpp."


def read(file: File) -> ModelFile | None:
    return read_stream(file.name, io.BytesIO(file.data), len(file.data)) if file.data.startswith(MAGIC) else None


def read_stream(name: str, stream: BinaryIO, size: int) -> ModelFile:
    header = read_header(stream, size)
    fields = {
        key.removeprefix("tokenizer.").removeprefix("ggml."): v
        for key, v in header.items()
        if key.startswith("tokenizer.")
    }
    model = fields.get("model")
    if model is None:
        raise TokError("It is a GGUF file with no tokenizer in it. If the model is in several parts, give the first.")
    if model not in ("llama", "gpt2", "bert"):
        raise TokError(
            f"Its tokenizer is of the kind “{shorten(str(model))}”, and tok reads llama, gpt2 and bert. "
            "Load the model's original tokenizer files."
        )
    pieces = _column(fields, "tokens", str)
    if not pieces:
        raise TokError(f"Its header lists no tokens. {_AGAIN}")
    types = _column(fields, "token_type", int, len(pieces)) or [NORMAL] * len(pieces)
    found = {"llama": _llama, "gpt2": _gpt2, "bert": _bert}[model](name, fields, pieces, types)

    role_ids = {role: fields.get(f"{key}_token_id") for key, role in _ROLE_KEYS.items()}
    roles = {role: pieces[n] for role, n in role_ids.items() if type(n) is int and 0 <= n < len(pieces)}
    added = tuple(
        AddedToken(n, piece, special=kind != USER_DEFINED, file=name)
        for n, (piece, kind) in enumerate(zip(pieces, types, strict=True))
        if kind in (UNKNOWN, CONTROL, USER_DEFINED) or (kind == NORMAL and piece in roles.values())
    )
    if model != "bert":
        adds_bos = fields.get("add_bos_token", model == "llama" or str(fields.get("pre")) in _WHOLE_WORDS_WIN)
        found = replace(found, wrapping=bos_and_eos(bool(adds_bos), bool(fields.get("add_eos_token"))))
    config = {key: _readable(value) for key, value in fields.items() if not isinstance(value, list)}
    return replace(
        found, format=f"GGUF ({model})", added=added or found.added, roles={**found.roles, **roles}, config=config
    )


def _readable(value: Any) -> Any:
    return value.encode("utf-8", "backslashreplace").decode() if isinstance(value, str) else value


def _column(fields: Mapping[str, Any], key: str, kind: type, length: int | None = None) -> list[Any]:
    values = fields.get(key, [])
    if not isinstance(values, list) or (values and (type(values[0]) is not kind or length not in (None, len(values)))):
        raise TokError(f"Its tokenizer.ggml.{key} is not a list of the right kind and length. {_AGAIN}")
    if kind is str:
        try:
            "".join(values).encode()
        except UnicodeEncodeError:
            raise TokError(f"Its tokenizer.ggml.{key} holds text that is not UTF-8. {_AGAIN}") from None
    return values


def _llama(name: str, fields: Mapping[str, Any], pieces: list[str], types: list[int]) -> ModelFile:
    scores = _column(fields, "scores", float, len(pieces))
    if not scores:
        raise TokError(f"Its llama tokenizer has no scores, which decide its merges. {_AGAIN}")
    stated = fields.get("add_space_prefix")
    proto = ModelProto(
        trainer_spec={"model_type": "BPE", "byte_fallback": BYTE in types},
        normalizer_spec={"add_dummy_prefix": stated is None or bool(stated), "remove_extra_whitespaces": False},
    )
    # llama.cpp matches user-defined tokens first, like any added token, so the model must not match them.
    types = [kind if kind in (NORMAL, UNKNOWN, BYTE) else CONTROL for kind in types]
    model = sentencepiece_model(name, "", proto, pieces, scores, types)
    if stated is not None:
        return model
    note = "The header does not say whether a text starts with a dummy ▁. As in llama.cpp, that is assumed."
    return replace(model, notes=(note,), defaults=Settings(dummy_prefix=True), configure=configured_pipeline)


def _gpt2(name: str, fields: Mapping[str, Any], pieces: list[str], types: list[int]) -> ModelFile:
    pairs = [
        (merge[:1] + rest[0], rest[2]) for merge in _column(fields, "merges", str) if (rest := merge[1:].partition(" "))
    ]
    if not pairs:
        raise TokError(f"Its gpt2 tokenizer has no merges. {_AGAIN}")
    spec = Spec("bpe", Vocabulary(range(len(pieces)), pieces, Spelling(byte_level=True)), Merges.of(pairs))
    pre = str(_readable(fields.get("pre", "")))
    splits = next((patterns for names, patterns in _SPLITS.items() if pre in names.split()), None)
    if splits:
        model = {"type": "BPE", "ignore_merges": pre in _WHOLE_WORDS_WIN}
        steps = sequence("pretokenizers", *map(splitting, splits), BYTE_LEVEL)
        pipeline = Pipeline(pre_tokenizer=steps, model=model, decoder=BYTE_LEVEL)
        return ModelFile(name, "", replace(spec, pipeline=pipeline))
    why = f"names the split pattern “{shorten(pre)}”, which tok does not know" if pre else "names no split pattern"
    note = f"The header {why}, so one is assumed."
    return ModelFile(name, "", spec, defaults=Settings(pattern="gpt2"), configure=bpe_pipeline, notes=(note,))


def _bert(name: str, fields: Mapping[str, Any], pieces: list[str], types: list[int]) -> ModelFile:
    """llama.cpp marks the pieces that start a word, where BERT marks those that continue one."""

    def respelled(piece: str, kind: int) -> str:
        if kind != NORMAL or (len(piece) > 2 and piece[0] + piece[-1] == "[]"):
            return piece
        return piece[1:] if piece.startswith(SPACE_MARK) and len(piece) > 1 else "##" + piece

    return wordpiece_model(name, list(map(respelled, pieces, types)), written=pieces)
