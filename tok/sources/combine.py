"""Lays side files over a base, with the precedence that transformers gives them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

from tok.core.errors import TokError
from tok.core.origin import (
    NO_BASE,
    Base,
    Declared,
    Half,
    Part,
    SentencePieceProgram,
    SideFile,
    SideKind,
    TokenizersProgram,
)
from tok.core.settings import TITLES, Assumptions
from tok.core.text.labels import visible
from tok.core.text.wording import count, listed, shorten
from tok.core.token import ROLES, AddedToken, Role
from tok.formats.partial_models import join_halves
from tok.sources.wrapping import infer_wrapping

# In a folder, an earlier format wins over a later one.
_PRECEDENCE = ("tokenizer.json", "tekken.json", "SentencePiece model", "tiktoken ranks", "SentencePiece vocabulary")
# The keys of a config that settle an assumption. To a character model, do_lower_case means something else.
_STATED = {"wordpiece": {"do_lower_case": "lowercase"}, "bpe": {"add_prefix_space": "dummy_prefix"}}
_READ_BY_PROGRAMS = {"strip_accents", "tokenize_chinese_chars", "do_lower_case"}
_SHORT_NAMES = {"bos": "|<s>", "eos": "|</s>"}
_USUAL_NAMES = {
    role: re.compile(rf"<{role}>|\[{role}\]|<\|{role}\|>{_SHORT_NAMES.get(role, '')}", re.IGNORECASE) for role in ROLES
}


def combine(parts: Sequence[Part], changes: Assumptions | None = None) -> Declared:
    """`changes` replace what the reader assumed."""
    notes: list[str] = []
    changes = changes or Assumptions()
    base = _choose_base(parts, notes)
    given = [part for part in parts if isinstance(part, SideFile)]
    if base is NO_BASE and all(side.kind in ("model config", "chat template") for side in given):
        raise TokError(
            f"{listed(side.file for side in given) or 'That'} describes a model, not its tokenizer. "
            "Give the tokenizer.json or tokenizer_config.json that lies beside it."
        )
    sides = _sides_in_force(given)
    notes += [*base.notes, *(note for side in given for note in side.notes)]
    base, assumed = _assume(base, sides, changes, notes)

    added = _with_real_ids(base, _added_tokens(base, sides), notes)
    roles = _roles(base, sides, added, notes)
    added = [replace(token, roles=tuple(role for role in ROLES if roles.get(role) == token.content)) for token in added]
    if base is NO_BASE:
        notes.append(
            "This is a config with no base vocabulary. Its added tokens are matched, and any other character is "
            "shown with no id. Attach the base to get every id."
        )

    wrapping = None
    if not _library_owns_added(base):
        settings = {key: value for side in sides for key, value in side.settings.items()}
        role_ids = {role: token.id for token in added for role in token.roles}
        is_sentencepiece = isinstance(base.program, SentencePieceProgram)
        wrapping, remarks = infer_wrapping(settings, role_ids, base.templates, is_sentencepiece=is_sentencepiece)
        notes += remarks
        if is_sentencepiece and any(token.file != base.file for token in added):
            notes.append("Added tokens are matched before normalizing, and the text after one starts afresh.")
    return Declared(base, tuple(given), tuple(added), roles, wrapping, tuple(notes), assumed, changes)


def _library_owns_added(base: Base) -> bool:
    return isinstance(base.program, TokenizersProgram) and not base.program.converted


def _assume(base: Base, sides: list[SideFile], changes: Assumptions, notes: list[str]) -> tuple[Base, Assumptions]:
    """A config settles what the reader had to assume, and the user's changes come last."""
    open_to_change = base.assumed.given()
    for name in changes.given().keys() - open_to_change.keys():
        offer = (
            f"What can be changed: {listed(TITLES[other] for other in open_to_change)}."
            if open_to_change
            else "Leave it out."
        )
        raise TokError(
            f"{base.file or 'A config'} leaves no {TITLES[name]} to be assumed, so it cannot be changed. {offer}"
        )
    if base.assuming is None:
        return base, base.assumed
    settings = {key: value for side in sides for key, value in side.settings.items() if isinstance(value, bool)}
    stated = {
        name: settings[key]
        for key, name in _STATED.get(base.algorithm, {}).items()
        if key in settings and name in open_to_change
    }
    classes = [str(side.settings.get("tokenizer_class")) for side in sides]
    by_class = {"pattern": "qwen2"} if base.assumed.pattern and any(name.startswith("Qwen") for name in classes) else {}
    values: dict[str, Any] = {**open_to_change, **stated, **by_class, **changes.given()}
    assumed = Assumptions(**values, config=settings)
    notes.append(f"In force: {assumed.describe()}." + f" You chose: {changes.describe()}." * bool(changes.given()))
    unchanged = assumed == base.assumed and not base.reassumed and not _READ_BY_PROGRAMS & settings.keys()
    return base if unchanged else replace(base, program=base.assuming(assumed), reassumed=True), assumed


def _choose_base(parts: Sequence[Part], notes: list[str]) -> Base:
    bases = [part for part in parts if isinstance(part, Base)]
    if halves := [part for part in parts if isinstance(part, Half)]:
        if not bases:
            return join_halves(halves)
        notes.append(f"Not used, since another file is a whole tokenizer: {listed(half.file for half in halves)}.")
    if len(bases) < 2:
        return bases[0] if bases else NO_BASE

    def place(base: Base) -> int:
        return _PRECEDENCE.index(base.format) if base.format in _PRECEDENCE else len(_PRECEDENCE)

    best, second, *rest = sorted(bases, key=place)
    if place(best) == place(second):
        raise TokError(f"{best.file} and {second.file} are each a whole tokenizer. Load them one at a time.")
    notes.append(f"{best.file} is the base. Not used: {listed(base.file for base in (second, *rest))}.")
    return best


def _sides_in_force(sides: list[SideFile]) -> list[SideFile]:
    """Later files override earlier ones. A config with `added_tokens_decoder` silences the two older files."""
    modern = any(side.kind == "tokenizer config" and side.added is not None for side in sides)
    kept = [side for side in sides if not (modern and side.kind in ("added tokens", "special tokens map"))]
    return sorted(kept, key=lambda side: get_args(SideKind).index(side.kind))


def _added_tokens(base: Base, sides: list[SideFile]) -> list[AddedToken]:
    """With their declared ids, in the order in which the library would be given them."""
    tokens = {token.content: token for token in base.added}
    named = {token.content: token for side in sides for token in side.named}
    for side in sides:
        for token in side.added or ():
            if side.kind == "added tokens":  # That file has no flags, so any other account of the token is better.
                special = named.get(token.content)
                token = tokens.get(token.content) or (
                    replace(special, id=token.id, file=side.file) if special else token
                )
            if not _library_owns_added(base):  # There the last word on an id counts, so it goes to the end.
                tokens.pop(token.content, None)
            tokens[token.content] = token
    # Naming an ordinary entry as a special token makes it one.
    for content, token in named.items():
        if content not in tokens and content in base.vocabulary.id_of:
            tokens[content] = replace(token, id=base.vocabulary.id_of[content])
    return [token for token in tokens.values() if token.content]


def _with_real_ids(base: Base, tokens: list[AddedToken], notes: list[str]) -> list[AddedToken]:
    vocabulary = base.vocabulary

    def piece_at(token_id: int) -> str | None:
        row = vocabulary.row(token_id)
        return None if row is None else vocabulary.pieces[row]

    if not _library_owns_added(base):
        clashes = [
            f"{token.id} ({_shown(token.content)} over {_shown(piece)})"
            for token in tokens
            if (piece := piece_at(token.id)) not in (None, token.content)
        ]
        if clashes:
            notes.append(
                f"Added tokens take {count(len(clashes), 'id')} that the base also uses: {listed(clashes, 3)}. "
                "These files may not belong together, or their class renumbers the base: prefer its tokenizer.json."
            )
        return sorted({token.id: token for token in tokens}.values(), key=lambda token: token.id)

    # The library ignores a declared id. A token takes its id in the vocabulary, or else the next free one.
    next_id = len(vocabulary)
    real, moved = [], []
    for token in tokens:
        token_id = token.id if piece_at(token.id) == token.content else vocabulary.id_of.get(token.content)
        if token_id is None:
            token_id, next_id = next_id, next_id + 1
        if token_id != token.id:
            moved.append(f"{_shown(token.content)} ({token.id} becomes {token_id})")
        real.append(replace(token, id=token_id))
    if moved:
        notes.append(
            f"The tokenizers library gives {count(len(moved), 'added token')} another id than the files declare: "
            f"{listed(moved, 3)}. The library's ids are shown. Check that these files belong together."
        )
    return sorted(real, key=lambda token: token.id)


def _roles(base: Base, sides: list[SideFile], added: list[AddedToken], notes: list[str]) -> dict[Role, str]:
    contents = {token.id: token.content for token in added}
    roles: dict[Role, str] = {
        role: contents[token_id] for side in sides for role, token_id in side.role_ids.items() if token_id in contents
    }
    roles.update(base.roles)
    for side in sides:
        roles.update(side.roles)

    if not any(side.roles for side in sides):
        guessed = {
            role: token.content
            for token in added
            for role, name in _USUAL_NAMES.items()
            if token.special
            and role not in roles
            and token.content not in roles.values()
            and name.fullmatch(token.content)
        }
        if guessed:
            names = listed((f"{_shown(content)} as {role}" for role, content in guessed.items()), most=len(ROLES))
            notes.append(f"No file gives these roles, so they are taken from the usual names: {names}.")
        roles.update(guessed)

    present = set(contents.values())
    named = dict.fromkeys(token.content for side in sides for token in side.named)
    if undefined := [_shown(name) for name in named if name not in present]:
        notes.append(f"Named as special, but given no id by any file: {listed(undefined)}.")
    return roles


def _shown(content: str) -> str:
    return shorten(visible(content))
