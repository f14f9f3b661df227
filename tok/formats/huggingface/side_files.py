"""The files that lie beside a Hugging Face tokenizer, with its added tokens, roles and config."""

import re
from collections.abc import Mapping
from typing import Any

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import SideFile, SideKind
from tok.core.text.labels import visible
from tok.core.text.wording import shorten
from tok.core.token import FLAGS, MARKER, ROLES, AddedToken, Role
from tok.formats.input.file import File

_ROLE_KEYS: dict[str, Role] = {f"{role}_token": role for role in ROLES}
_EXTRA_KEYS = ("additional_special_tokens", "extra_special_tokens")
_CONFIG_KEYS = {
    "added_tokens_decoder",
    "add_bos_token",
    "add_prefix_space",
    "chat_template",
    "clean_up_tokenization_spaces",
    "do_lower_case",
    "model_max_length",
    "tokenizer_class",
}
_MODEL_KEYS = {"architectures", "model_type", "transformers_version", "bos_token_id", "eos_token_id", "pad_token_id"}
_KEPT_OF_A_MODEL = ("model_type", "vocab_size", *(f"{role}_token_id" for role in ROLES))


def read_added_token(entry: object, token_id: object, file: str, *, special: bool = False) -> AddedToken:
    """A token given as a string or as an `AddedToken` object. Absent flags get the library's defaults."""
    fields = entry if isinstance(entry, dict) else {"content": entry}
    content = fields.get("content")
    if not isinstance(content, str):
        raise TokError(f"The added token {shorten(str(entry))} has no text under content. Correct it in the file.")
    flags: dict[str, Any] = {key: fields[key] for key in FLAGS if key in fields}
    for key, value in flags.items():
        if not isinstance(value, bool):
            raise TokError(f"The {key} flag of {shorten(visible(content))} must be true or false. Correct it.")
    flags["special"] = special or flags.get("special", False)
    flags.setdefault("normalized", not flags["special"])
    return AddedToken(limits.check_id(token_id, shorten(visible(content))), content, file=file, **flags)


def read(file: File) -> SideFile | None:
    document = file.json_object
    # A vocabulary may hold a word like "chat_template" too, but all its values are ids.
    if not document or (len(document) > 20 and all(type(value) is int for value in document.values())):
        return None
    of_a_model = _MODEL_KEYS & document.keys() or ("vocab_size" in document and not _CONFIG_KEYS & document.keys())
    if of_a_model and not {"added_tokens_decoder", "model_max_length"} & document.keys():
        return _model_config(document, file.name)
    if _CONFIG_KEYS & document.keys():
        return _tokenizer_config(document, file.name, "tokenizer config")
    if all(key.endswith("_token") or key in _EXTRA_KEYS for key in document):
        return _tokenizer_config(document, file.name, "special tokens map")
    return None


def read_added_tokens(file: File) -> SideFile | None:
    """`added_tokens.json`: a map from token to id that starts where a vocabulary ends."""
    document = file.json_object
    if not document or any(type(value) is not int for value in document.values()):
        return None
    # A vocabulary starts at 0, or just after a few special tokens and with a single character.
    starts_late = min(document.values()) >= (5 if any(len(token) == 1 for token in document) else 1)
    # Some also list the vocabulary's own special tokens, and then jump to where it ends.
    ordinary = [token_id for token, token_id in document.items() if not MARKER.fullmatch(token)]
    jumps = max(document.values()) >= len(document) + 20 and min(ordinary, default=len(document)) >= len(document)
    if not starts_late and not jumps:
        return None
    added = tuple(read_added_token(content, token_id, file.name) for content, token_id in document.items())
    return SideFile(file.name, "added tokens", added=added)


def read_chat_template(file: File) -> SideFile | None:
    if not re.match(r"\s*\{[%#{]", file.text) or "{%" not in file.text:
        return None
    return SideFile(file.name, "chat template", config={"chat_template": file.text.replace("\r\n", "\n")})


def _model_config(document: Mapping[str, Any], file: str) -> SideFile:
    role_ids: dict[Role, int] = {}
    for role in ROLES:
        value = document.get(f"{role}_token_id")
        first = value[0] if isinstance(value, list) and value else value
        if type(first) is int:
            role_ids[role] = first
    config = {key: document[key] for key in _KEPT_OF_A_MODEL if document.get(key) is not None}
    # A model that also takes images or sound keeps the size in the config of its text part.
    if isinstance(inner := document.get("text_config"), dict) and "vocab_size" in inner:
        config["vocab_size"] = inner["vocab_size"]
    return SideFile(file, "model config", role_ids=role_ids, config=config)


def _tokenizer_config(document: Mapping[str, Any], file: str, kind: SideKind) -> SideFile:
    roles: dict[Role, str] = {}
    named = []
    config = {}
    for key, value in document.items():
        if key in _EXTRA_KEYS:
            entries = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
            named += [read_added_token(entry, 0, file, special=True) for entry in entries]
        elif key in _ROLE_KEYS:
            if value is not None:
                named.append(read_added_token(value, 0, file, special=True))
                roles[_ROLE_KEYS[key]] = named[-1].content
        elif key != "added_tokens_decoder":
            config[key] = value
    added = (
        _added_tokens_decoder(document["added_tokens_decoder"], file) if "added_tokens_decoder" in document else None
    )
    return SideFile(file, kind, added=added, roles=roles, named=tuple(named), config=config)


def _added_tokens_decoder(entries: object, file: str) -> tuple[AddedToken, ...]:
    if not isinstance(entries, dict):
        raise TokError("Its added_tokens_decoder is not a map from id to token. Save it again with transformers.")
    limits.check_entries(len(entries))
    tokens = [
        read_added_token(entry, int(key) if key.isdecimal() and len(key) < 40 else key, file)
        for key, entry in entries.items()
    ]
    return tuple(sorted(tokens, key=lambda token: token.id))
