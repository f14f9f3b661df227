"""Hugging Face's `tokenizer.json`: BPE, Unigram, WordPiece and WordLevel."""

from collections.abc import Mapping
from typing import Any

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import Algorithm, Base, TokenizersProgram
from tok.core.pipeline import steps
from tok.core.text.labels import visible
from tok.core.text.spelling import SPACE_MARK, Spelling
from tok.core.text.wording import shorten
from tok.core.token import Role
from tok.core.vocabulary import Merges, Vocabulary, compact_ids
from tok.formats.huggingface.side_files import read_added_token
from tok.formats.input.file import File

_ALGORITHMS: dict[str, Algorithm] = {
    "BPE": "bpe",
    "Unigram": "unigram",
    "WordPiece": "wordpiece",
    "WordLevel": "wordlevel",
}
_STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder")
_AGAIN = "Save it again with the tokenizers library, or download a fresh copy."


def read(file: File) -> Base | None:
    document = file.json_object
    model = document.get("model")
    if document.get("type") == "Unigram" and "vocab" in document:
        raise TokError("It is a Unigram model saved without its pipeline. Save the whole tokenizer as tokenizer.json.")
    if not file.json or not isinstance(model, dict) or not ("vocab" in model or "added_tokens" in document):
        return None
    algorithm = _algorithm(model)
    pipeline = {stage: document.get(stage) for stage in _STAGES}
    options = {key: value for key, value in model.items() if key not in ("vocab", "merges")}
    spelling = _spelling(algorithm, options, pipeline)
    vocabulary = _scored_vocabulary(model, spelling) if algorithm == "unigram" else _vocabulary(model, spelling)

    entries = document.get("added_tokens") or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise TokError(f"Its added_tokens is not a list of tokens. {_AGAIN}")
    unk_id = _unk_id(options, vocabulary)
    roles: dict[Role, str] = {}
    if unk_id is not None and (row := vocabulary.row(unk_id)) is not None:
        roles["unk"] = vocabulary.pieces[row]
    saved = {key: document[key] for key in ("truncation", "padding") if document.get(key)}
    notes = [f"The file has {key} saved in it. It is not applied here, so every token shows." for key in saved]
    if options.get("dropout"):
        notes.append("The file asks for BPE dropout, which skips merges at random. It is turned off here.")
    return Base(
        file=file.name,
        format="tokenizer.json",
        algorithm=algorithm,
        vocabulary=vocabulary,
        program=TokenizersProgram(file.json.data, options, pipeline),
        merges=_merges(model.get("merges"), spelling) if algorithm == "bpe" else None,
        unk_id=unk_id,
        added=tuple(read_added_token(entry, entry.get("id"), file.name) for entry in entries),
        roles=roles,
        settings={
            stage: ", ".join(str(step.get("type")) for step in steps(pipeline[stage])) or None for stage in _STAGES
        }
        | saved,
        notes=tuple(notes),
    )


def _algorithm(model: Mapping[str, Any]) -> Algorithm:
    name = model.get("type")
    if name is None:  # Older files have no type, and the library goes by the keys.
        if "merges" in model:
            return "bpe"
        if isinstance(model.get("vocab"), list):
            return "unigram"
        return "wordpiece" if "continuing_subword_prefix" in model else "wordlevel"
    if not isinstance(name, str) or name not in _ALGORITHMS:
        raise TokError(f"Its model type is {shorten(str(name))}, not BPE, Unigram, WordPiece or WordLevel. {_AGAIN}")
    return _ALGORITHMS[name]


def _spelling(algorithm: Algorithm, options: Mapping[str, Any], pipeline: Mapping[str, Any]) -> Spelling:
    encoding = [*steps(pipeline["normalizer"]), *steps(pipeline["pre_tokenizer"])]
    decoding = list(steps(pipeline["decoder"]))
    space = ""
    for step in encoding + decoding:
        if step.get("type") == "Metaspace":
            space = space or str(step.get("replacement", SPACE_MARK))
        elif step.get("pattern") == {"String": " "} and step.get("content") == SPACE_MARK:
            space = space or SPACE_MARK
    marks_words = algorithm in ("bpe", "wordpiece")
    return Spelling(
        byte_level=any(step.get("type") == "ByteLevel" for step in encoding),
        byte_fallback=bool(options.get("byte_fallback")) or any(s.get("type") == "ByteFallback" for s in decoding),
        space=space,
        prefix=str(options.get("continuing_subword_prefix") or "") if marks_words else "",
        suffix=str(options.get("end_of_word_suffix") or "") if algorithm == "bpe" else "",
    )


def _vocabulary(model: Mapping[str, Any], spelling: Spelling) -> Vocabulary:
    vocab = model.get("vocab")
    if not isinstance(vocab, dict):
        raise TokError(f"Its model.vocab is not a map from token to id. {_AGAIN}")
    limits.check_entries(len(vocab))
    ids = list(vocab.values())
    if ids and (set(map(type, ids)) != {int} or min(ids) < 0 or max(ids) > limits.LARGEST_ID):
        for piece, token_id in vocab.items():
            limits.check_id(token_id, shorten(visible(piece)))
    return Vocabulary(compact_ids(ids), list(vocab), spelling)


def _scored_vocabulary(model: Mapping[str, Any], spelling: Spelling) -> Vocabulary:
    vocab = model.get("vocab")
    fault = TokError(f"Its Unigram model.vocab is not a list of [piece, score] pairs. {_AGAIN}")
    if not isinstance(vocab, list):
        raise fault
    limits.check_entries(len(vocab))
    try:
        pieces = [piece for piece, _ in vocab]
        # JSON has no NaN, so the library saves one as null.
        scores = [float("nan") if score is None else score + 0.0 for _, score in vocab]
    except (TypeError, ValueError, OverflowError):
        raise fault from None
    if not set(map(type, pieces)) <= {str}:
        raise fault
    return Vocabulary(range(len(pieces)), pieces, spelling, scores)


def _merges(entries: object, spelling: Spelling) -> Merges:
    if not isinstance(entries, list):
        raise TokError(f"Its BPE model has no list of merges. {_AGAIN}")
    lefts, rights = [], []
    for rank, entry in enumerate(entries):
        if isinstance(entry, str) and entry.startswith("#version"):
            continue
        pair = entry.split(" ") if isinstance(entry, str) else entry
        if not (isinstance(pair, list) and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str):
            raise TokError(f"Its merge {rank:,} is {shorten(str(entry))}, which is not a pair of tokens. {_AGAIN}")
        lefts.append(pair[0])
        rights.append(pair[1])
    return Merges(lefts, rights, spelling.prefix)


def _unk_id(options: Mapping[str, Any], vocabulary: Vocabulary) -> int | None:
    if type(unk_id := options.get("unk_id")) is int:
        return unk_id if vocabulary.row(unk_id) is not None else None
    return vocabulary.id_of.get(token) if isinstance(token := options.get("unk_token"), str) else None
