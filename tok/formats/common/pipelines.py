"""Writes a `tokenizer.json`, which is how formats with no library of their own get run."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tok.core.errors import TokError
from tok.core.origin import TokenizersProgram
from tok.core.settings import Assumptions
from tok.core.text.patterns import NO_SPLIT
from tok.core.vocabulary import Merges, Vocabulary

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def cutting(pattern: str) -> dict[str, Any]:
    """A pre-tokenizer that cuts at a pattern, and keeps all the text."""
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def splitting(*patterns: str) -> dict[str, Any]:
    """Cuts at each pattern in turn, and then spells the text as bytes."""
    return {"type": "Sequence", "pretokenizers": [*map(cutting, patterns), BYTE_LEVEL]}


def wordpiece_program(vocabulary: Vocabulary, unknown: str, assumed: Assumptions) -> TokenizersProgram:
    """BERT's pipeline. As there, lower-casing also strips accents."""
    model = {
        "type": "WordPiece",
        "unk_token": unknown,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    normalizer = {
        "type": "BertNormalizer",
        "clean_text": True,
        "handle_chinese_chars": assumed.config.get("tokenize_chinese_chars", True),
        "strip_accents": assumed.config.get("strip_accents"),
        "lowercase": bool(assumed.lowercase),
    }
    decoder = {"type": "WordPiece", "prefix": "##", "cleanup": True}
    return write_program(
        model, vocabulary, normalizer=normalizer, pre_tokenizer={"type": "BertPreTokenizer"}, decoder=decoder
    )


def bpe_program(
    vocabulary: Vocabulary, merges: Merges, options: Mapping[str, Any], assumed: Assumptions
) -> TokenizersProgram:
    """A BPE over bytes or characters, as the vocabulary's spelling says."""
    spelling = vocabulary.spelling
    model = {"type": "BPE", "end_of_word_suffix": spelling.suffix or None, **options}
    model["continuing_subword_prefix"] = spelling.prefix or None
    changes: list[dict[str, Any]] = [{"type": "Lowercase"}] * bool(assumed.lowercase)
    decoders: list[dict[str, Any]] = [BYTE_LEVEL] if spelling.byte_level else []
    if spelling.space:
        changes += [{"type": "Prepend", "prepend": " "}] * bool(assumed.dummy_prefix)
        changes.append({"type": "Replace", "pattern": {"String": " "}, "content": spelling.space})
        decoders += [{"type": "Replace", "pattern": {"String": spelling.space}, "content": " "}, {"type": "Fuse"}]
        decoders += [{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * bool(assumed.dummy_prefix)
    if spelling.end_mark:
        changes.append({"type": "Replace", "pattern": {"Regex": r"\z"}, "content": spelling.end_mark})
    if spelling.suffix or spelling.end_mark:
        decoders.append({"type": "BPEDecoder", "suffix": spelling.suffix or spelling.end_mark})
    if spelling.prefix:
        decoders.append({"type": "WordPiece", "prefix": spelling.prefix, "cleanup": False})
    # GPT-2's pattern is built into the library's byte-level step, where it is fastest.
    built_in = spelling.byte_level and assumed.pattern == "gpt2"
    byte_level = BYTE_LEVEL | {"use_regex": built_in, "add_prefix_space": bool(assumed.dummy_prefix)}
    program = write_program(
        model,
        vocabulary,
        merges,
        normalizer={"type": "Sequence", "normalizers": changes} if changes else None,
        pre_tokenizer=byte_level if spelling.byte_level else None,
        decoder={"type": "Sequence", "decoders": decoders or [{"type": "Fuse"}]},
    )
    if built_in or assumed.pattern in (None, NO_SPLIT):
        return program
    if assumed.dummy_prefix:
        raise TokError(
            "A dummy prefix works only with the split patterns gpt2 and none. Turn it off, or use one of those."
        )
    return replace(program, split=assumed.pattern)


def write_program(
    model: Mapping[str, Any], vocabulary: Vocabulary, merges: Merges | None = None, **stages: Any
) -> TokenizersProgram:
    """`model` holds the type and its settings, and `stages` the normalizer, pre-tokenizer and so on."""
    body = {**model, "vocab": vocabulary.id_of}
    if merges is not None:
        body["merges"] = list(zip(merges.lefts, merges.rights, strict=True))
    document = {"version": "1.0", "added_tokens": [], **stages, "model": body}
    return TokenizersProgram(json.dumps(document, ensure_ascii=False).encode(), model, stages, converted=True)
