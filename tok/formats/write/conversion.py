"""Any base as the model and pipeline of a `tokenizer.json`."""

import base64
import json
from collections.abc import Iterable
from typing import Any

from tok.core.errors import TokError
from tok.core.origin import Algorithm, Base, Declared, SentencePieceProgram, TiktokenProgram, TokenizersProgram
from tok.core.text.patterns import NAMED, NO_SPLIT
from tok.core.text.spelling import BYTE_PIECE, SPACE_MARK
from tok.formats.common.pipelines import BYTE_LEVEL, cutting
from tok.formats.sentencepiece.model_file import ModelProto

Document = dict[str, Any]
_MOST_ALTERNATIVES = 5000


def incomplete(base: Base) -> str | None:
    """Why it cannot be written, if some of it is missing."""
    if not (base.excerpt or base.has_no_ids):
        return None
    lack = "is an excerpt, so its last id is not known" if base.excerpt else "gives its tokens no ids"
    return f"{base.file} {lack}. Load the whole tokenizer to add tokens to it."


def as_document(declared: Declared, algorithm: Algorithm) -> Document:
    """Without added tokens or a post-processor, unless the base is a `tokenizer.json` and has its own."""
    base, program = declared.base, declared.base.program
    if (refusal := incomplete(base)) or program is None:
        raise TokError(refusal or "These files have no vocabulary. Attach their base first.")
    if isinstance(program, SentencePieceProgram):
        return _from_sentencepiece(base, program)
    if isinstance(program, TiktokenProgram):
        return _from_ranks(base, program)
    if algorithm == "longest-match":
        return _from_longest_match(base, declared.assumed.pattern)
    return _from_tokenizers(program)


def _keeping_matches(pattern: str | None) -> list[Document]:
    """Oniguruma reads `{1,3}+` as a repeat of a repeat, and `$` as the end of a line."""
    if pattern in (None, NO_SPLIT):
        return []
    written = NAMED.get(str(pattern), str(pattern)).replace("{1,3}+", "{1,3}")
    written = written.replace(r"\s++$", r"\s++\z")
    return [{"type": "Split", "pattern": {"Regex": written}, "behavior": "Removed", "invert": True}]


def _sequence(steps: Iterable[Document | None]) -> Document:
    return {"type": "Sequence", "pretokenizers": [step for step in steps if step]}


def _from_tokenizers(program: TokenizersProgram) -> Document:
    document: Document = json.loads(program.json)
    if program.split:
        document["pre_tokenizer"] = _sequence([*_keeping_matches(program.split), document.get("pre_tokenizer")])
    return document


def _from_longest_match(base: Base, pattern: str | None) -> Document:
    """The library has no such model, but a pattern that lists the tokens, longest first, cuts at the same places."""
    id_of = base.vocabulary.id_of
    longer = sorted((piece for piece in id_of if len(piece) > 1), key=len, reverse=True)
    if len(longer) > _MOST_ALTERNATIVES:
        raise TokError(
            f"Longest match can be saved with at most {_MOST_ALTERNATIVES:,} merged tokens. Switch to merge order."
        )
    escaped = ("".join(c if c.isalnum() or not c.isascii() else f"\\{c}" for c in piece) for piece in longer)
    cut = cutting("|".join([*escaped, "."]))
    return {
        "pre_tokenizer": _sequence([*_keeping_matches(pattern), BYTE_LEVEL, cut]),
        "decoder": BYTE_LEVEL,
        "model": {"type": "WordLevel", "vocab": dict(id_of), "unk_token": "Ā"},  # Never needed: every byte is there.
    }


def _merges(pieces: Iterable[str], usable: set[str]) -> list[tuple[str, str]]:
    """Where any two tokens merge if their join is one, every way to cut a token in two is a merge."""
    return [
        (piece[:at], piece[at:])
        for piece in pieces
        for at in range(len(piece) - 1, 0, -1)
        if piece[:at] in usable and piece[at:] in usable
    ]


def _from_ranks(base: Base, program: TiktokenProgram) -> Document:
    id_of = base.vocabulary.id_of
    merges = _merges(sorted(id_of, key=id_of.__getitem__), set(id_of))
    return {
        "pre_tokenizer": _sequence([*_keeping_matches(program.pattern), BYTE_LEVEL]),
        "decoder": BYTE_LEVEL,
        "model": {"type": "BPE", "ignore_merges": True, "vocab": dict(id_of), "merges": merges},
    }


def _replace(kind: str, pattern: str, content: str) -> Document:
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def _from_sentencepiece(base: Base, program: SentencePieceProgram) -> Document:
    spec = ModelProto.FromString(program.proto).normalizer_spec
    changes: list[Document] = []
    if spec.precompiled_charsmap:
        changes.append(
            {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(spec.precompiled_charsmap).decode()}
        )
    pre_tokenizer = None
    if spec.remove_extra_whitespaces:
        changes += [_replace("Regex", " {2,}", " "), _replace("Regex", r"\A ", ""), _replace("Regex", r" \z", "")]
        scheme = "always" if spec.add_dummy_prefix else "never"
        split = base.algorithm == "wordlevel"
        pre_tokenizer = {"type": "Metaspace", "replacement": SPACE_MARK, "prepend_scheme": scheme, "split": split}
    else:  # Metaspace adds no prefix to a text that starts with a space, and sentencepiece does.
        changes += [{"type": "Prepend", "prepend": SPACE_MARK}] * spec.add_dummy_prefix
        changes.append(_replace("String", " ", SPACE_MARK))
    decoders = [_replace("String", SPACE_MARK, " ")]
    decoders += [{"type": "ByteFallback"}] * base.vocabulary.spelling.byte_fallback + [{"type": "Fuse"}]
    decoders += [{"type": "Strip", "content": " ", "start": 1, "stop": 0}] * spec.add_dummy_prefix
    return {
        "normalizer": {"type": "Sequence", "normalizers": changes},
        "pre_tokenizer": pre_tokenizer,
        "decoder": {"type": "Sequence", "decoders": decoders},
        "model": _sentencepiece_model(base, program),
    }


def _sentencepiece_model(base: Base, program: SentencePieceProgram) -> Document:
    vocabulary = base.vocabulary
    fallback = vocabulary.spelling.byte_fallback
    scored = list(zip(vocabulary.pieces, vocabulary.scores or (), strict=True))
    if base.algorithm == "unigram":
        return {"type": "Unigram", "unk_id": base.unk_id, "byte_fallback": fallback, "vocab": scored}
    unknown = None if base.unk_id is None else vocabulary.pieces[base.unk_id]
    model = {"unk_token": unknown, "vocab": dict(vocabulary.id_of)}
    if base.algorithm == "wordlevel":
        return {"type": "WordLevel", **model}
    apart = {base.unk_id, *program.control, *program.user_defined, *program.unused}
    merging = [item for n, item in enumerate(scored) if n not in apart and not BYTE_PIECE.fullmatch(item[0])]
    # Among equal scores, as with runs of spaces, the leftmost pair wins, and so the longer token grows first.
    pieces = [piece for piece, _ in sorted(merging, key=lambda item: (-item[1], -len(item[0])))]
    merges = _merges(pieces, set(pieces)) if base.algorithm == "bpe" else []
    return {"type": "BPE", "fuse_unk": True, "byte_fallback": fallback, "merges": merges, **model}
