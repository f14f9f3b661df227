"""Writes the files that `tokenizers` and transformers load: `tokenizer.json` and `tokenizer_config.json`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from tok.core.encoding import Slot, Wrapping
from tok.core.origin import NO_BASE, Algorithm, Declared, TokenizersProgram
from tok.core.token import FLAGS, AddedToken
from tok.formats.input.file import File
from tok.formats.write.conversion import Document, as_document

# With these, transformers would build a pipeline of its own, and not the one in the tokenizer.json.
_OF_A_CLASS = {"tokenizer_class", "auto_map", "backend", "legacy", "from_slow", "name_or_path", "is_local"}
_OF_A_PIPELINE = {"add_prefix_space", "add_bos_token", "add_eos_token", "do_lower_case", "max_length"}


def saved_files(declared: Declared, algorithm: Algorithm, added: Sequence[AddedToken]) -> list[File]:
    """`added` is every added token, with the id that it is to have. A config with no base stays one."""
    config = File("tokenizer_config.json", _dumped(_config(declared, added), indent=2))
    if declared.base is NO_BASE:
        return [config]
    document = {"version": "1.0", **as_document(declared, algorithm), "truncation": None, "padding": None}
    document["added_tokens"] = [{"id": token.id, **_entry(token)} for token in added]
    if document["model"].get("dropout"):
        document["model"]["dropout"] = None
    _pin_ids(document["model"], added)
    if declared.wrapping is not None:
        document["post_processor"] = _post_processor(declared.wrapping, {token.id: token.content for token in added})
    document["model"] = document.pop("model")  # Last, so that a reader meets the short parts first.
    return [File("tokenizer.json", _dumped(document)), config]


def _dumped(document: Mapping[str, Any], indent: int | None = None) -> bytes:
    return json.dumps(document, ensure_ascii=False, indent=indent).encode()


def _entry(token: AddedToken) -> dict[str, Any]:
    return {"content": token.content, **{flag: getattr(token, flag) for flag in FLAGS}}


def _pin_ids(model: Document, added: Sequence[AddedToken]) -> None:
    """The library numbers added tokens on from the vocabulary's size. Any other id holds only in the vocabulary."""
    vocab = model["vocab"]
    ids = {piece: n for n, (piece, _) in enumerate(vocab)} if isinstance(vocab, list) else vocab
    outside = [token for token in added if ids.get(token.content) != token.id]
    if [token.id for token in outside] == list(range(len(vocab), len(vocab) + len(outside))):
        return
    taken = {token.id: token.content for token in outside}
    if isinstance(vocab, dict):
        model["vocab"] = {piece: n for piece, n in vocab.items() if n not in taken} | {c: n for n, c in taken.items()}
    else:
        model["vocab"] = [(taken.get(n, piece), score) for n, (piece, score) in enumerate(vocab)]


def _post_processor(wrapping: Wrapping, contents: Mapping[int, str]) -> Document | None:
    used = {slot.content for slot in wrapping.single + wrapping.pair if isinstance(slot.content, int)}

    def item(slot: Slot) -> Document:
        if isinstance(slot.content, int):
            return {"SpecialToken": {"id": contents[slot.content], "type_id": slot.type_id}}
        return {"Sequence": {"id": slot.content, "type_id": slot.type_id}}

    specials = {contents[n]: {"id": contents[n], "ids": [n], "tokens": [contents[n]]} for n in sorted(used)}
    templates = {"single": list(map(item, wrapping.single)), "pair": list(map(item, wrapping.pair))}
    return {"type": "TemplateProcessing", **templates, "special_tokens": specials} if used else None


def _config(declared: Declared, added: Sequence[AddedToken]) -> Document:
    settings = {k: v for side in declared.sides if side.kind == "tokenizer config" for k, v in side.settings.items()}
    if declared.base is not NO_BASE:
        dropped = _OF_A_CLASS | _OF_A_PIPELINE
        settings = {key: value for key, value in settings.items() if key not in dropped and not key.endswith("_file")}
        settings["tokenizer_class"] = "PreTrainedTokenizerFast"
    if templates := declared.chat_templates:
        named = [{"name": name, "template": template} for name, template in templates.items()]
        settings["chat_template"] = templates["default"] if list(templates) == ["default"] else named
    # transformers would give a new id to a role's token that does not exist.
    present = {token.content for token in added}
    roles = {f"{role}_token": name for role, name in declared.roles.items() if name in present}
    return {"added_tokens_decoder": {str(token.id): _entry(token) for token in added}, **roles, **settings}


def is_saved_as_it_is(declared: Declared) -> bool:
    """Whether the base needs no converting, which is the only step that could change an id."""
    program = declared.base.program
    return program is None or (isinstance(program, TokenizersProgram) and not program.converted)
