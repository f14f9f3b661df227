"""Files of one tokenizer that disagree, and settings that do harm."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from tok.checks.family import Family, Found
from tok.checks.report import Evidence
from tok.checks.subject import NotRun, Subject, added_evidence, named
from tok.core.origin import SideFile, TiktokenProgram, TokenizersProgram
from tok.core.pipeline import inserted_tokens
from tok.core.text.wording import count, listed, quoted
from tok.core.token import ROLES, Role

FAMILY = Family()
# The other formats have no roles of their own, and tok takes them from the usual names.
_STATE_ROLES = ("tokenizer.json", "SentencePiece model", "GGUF")


def _model_configs(subject: Subject) -> list[SideFile]:
    return [side for side in subject.tokenizer.declared.sides if side.kind == "model config"]


def role_ids(subject: Subject, role: Role) -> dict[str, list[int]]:
    """What each of the model's own configs gives as this role's id. eos may have several."""
    given = {side.file: side.settings.get(f"{role}_token_id") for side in _model_configs(subject)}
    listed_ids = {file: value if isinstance(value, list) else [value] for file, value in given.items()}
    return {file: ids for file, values in listed_ids.items() if (ids := [n for n in values if type(n) is int])}


def _inserted(subject: Subject) -> list[tuple[str, int]]:
    program = subject.base.program
    return (
        list(inserted_tokens(program.pipeline.get("post_processor"))) if isinstance(program, TokenizersProgram) else []
    )


def _miswrapped(subject: Subject) -> Iterator[tuple[Evidence, str]]:
    """A post-processor holds ids of its own, which the library never compares with the vocabulary."""
    tokenizer = subject.tokenizer
    ids = {token.content: token.id for token in tokenizer.added_tokens}
    for content, token_id in _inserted(subject):
        if ids.get(content, subject.base.vocabulary.id_of.get(content)) != token_id:
            holder = quoted(tokenizer.bytes_of(token_id)) if tokenizer.has(token_id) else "no token"
            said = f"The post-processor writes {quoted(content)} as id {token_id}, which belongs to {holder}"
            yield Evidence(token_id, content.encode(), "in the post-processor"), said


def _renumbered_by_transformers(subject: Subject) -> Iterator[tuple[Evidence, str]]:
    """Over an older base too, it numbers a config's tokens on from the vocabulary, whatever ids they declare."""
    base = subject.base
    if not subject.has_base or base.excerpt or base.has_no_ids or isinstance(base.program, TiktokenProgram):
        return
    beyond = [token for token in subject.tokenizer.added_tokens if base.vocabulary.row(token.id) is None]
    for place, token in enumerate(beyond, start=len(base.vocabulary)):
        if token.id > place and token.file != base.file:
            said = f"{token.file} gives {quoted(token.content)} the id {token.id}, but transformers loads it as {place}"
            yield Evidence(token.id, token.content.encode()), said


def _id_disagreements(subject: Subject) -> Iterator[tuple[Evidence, str]]:
    declared, base = subject.tokenizer.declared, subject.base
    vocabulary = base.vocabulary
    renumbers = isinstance(base.program, TokenizersProgram) and not base.program.converted
    by_content = {token.content: token for token in declared.added}
    by_id = {token.id: token for token in declared.added}
    for part in declared.parts:
        # A rank file has no specials. Those that tok knows for it are there to be renamed.
        if part is base and isinstance(base.program, TiktokenProgram):
            continue
        own = {token.content: token for token in part.added or () if token.content}
        for content, token in own.items():
            real, row, data = by_content.get(content), vocabulary.row(token.id), content.encode()
            said = f"{token.file} gives {quoted(content)} the id {token.id}"
            in_base = vocabulary.id_of.get(content, token.id)
            if real and real.id != token.id:
                other = "the library loads it as" if renumbers else f"{real.file} gives it"
                yield Evidence(real.id, data, f"declared as {token.id}"), f"{said}, but {other} {real.id}"
            elif not real and (rival := by_id.get(token.id)) and rival.file != token.file:
                yield Evidence(token.id, data), f"{said}, but {rival.file} gives that id to {quoted(rival.content)}"
            elif renumbers or part is base or not real:
                continue
            elif row is not None and content != vocabulary.pieces[row] and data != vocabulary.data[row]:
                yield Evidence(token.id, data), f"{said}, but in {base.file} that id is {quoted(vocabulary.data[row])}"
            elif row is None and in_base != token.id:
                yield Evidence(token.id, data, f"also {in_base}"), f"{said}, but {base.file} has it as {in_base}"


@FAMILY.check(
    "added-id-mismatch",
    "error",
    "An added token does not get its declared id",
    "Its id depends on which file or library is asked, so the model may be given another token than it was trained on.",
)
def added_id_mismatch(subject: Subject) -> Found | None:
    cases = dict(chain(_id_disagreements(subject), _renumbered_by_transformers(subject), _miswrapped(subject)))
    if not cases:
        return None
    return Found(
        f"{next(iter(cases.values()))}." + f" There are {len(cases):,} such tokens." * (len(cases) > 1),
        "Take all the files from one save. Added tokens must follow the vocabulary with no gap, so fill any gap with "
        "placeholder tokens, and give each token the same id in every file and in the post-processor.",
        list(cases),
        next(iter(cases)).bytes.decode(),
    )


@FAMILY.check(
    "role-not-in-vocab",
    "warning",
    "A role names a token that does not exist",
    "transformers appends such a token on loading, at an id for which the model may have no row. Other libraries cut "
    "it into pieces.",
)
def role_not_in_vocab(subject: Subject) -> Found | None:
    tokenizer = subject.tokenizer
    defined = {token.content for token in tokenizer.added_tokens}
    absent = {
        role: content
        for role, content in tokenizer.declared.roles.items()
        if content and content not in defined and content not in subject.base.vocabulary.id_of
    }
    # A config that lists its added tokens lists all its specials too, so it needs no base to be judged.
    if absent and not any(side.kind == "tokenizer config" and side.added for side in tokenizer.declared.sides):
        subject.need_whole()
    clauses = [f"{role}_token is {quoted(content)}" for role, content in absent.items()]
    if subject.has_base and not subject.base.excerpt:
        clauses += [
            f"{role}_token_id in {file} is {token_id}"
            for role in ROLES
            for file, ids in role_ids(subject, role).items()
            for token_id in ids
            if not tokenizer.has(token_id)
        ]
    if not clauses:
        return None
    return Found(
        f"{listed(clauses)}, which no file defines.",
        "Point the role at a token that exists, or add the token and resize the embeddings.",
        [Evidence(None, content.encode(), role) for role, content in absent.items()],
        next(iter(absent.values()), None),
    )


@FAMILY.check(
    "id-beyond-model",
    "error",
    "Some ids are beyond the model's embeddings",
    "The model has no row for them, so the first text that uses one stops with an index error or a CUDA assertion.",
)
def id_beyond_model(subject: Subject) -> Found | None:
    sizes = [(n, side.file) for side in _model_configs(subject) if type(n := side.settings.get("vocab_size")) is int]
    if not sizes:
        raise NotRun("It needs a config.json with vocab_size.")
    size, file = min(sizes)
    beyond = subject.evidence(token_id for token_id in subject.tokenizer.ids if token_id >= size)
    beyond += [
        Evidence(n, name.encode()) for name, n in _inserted(subject) if n >= size and not subject.tokenizer.has(n)
    ]
    if not beyond:
        return None
    texts = (token.bytes.decode("utf-8", "ignore") for token in beyond[:50])
    needed = max(token.id or 0 for token in beyond) + 1
    return Found(
        f"vocab_size in {file} is {size:,}, which leaves no row for {named(beyond)}.",
        f"Call model.resize_token_embeddings({needed}) and save the model again, or use the tokenizer that it was "
        "trained with.",
        beyond,
        next((text for text in texts if any(n is not None and n >= size for n in subject.ids_of(text))), None),
    )


def _claims(subject: Subject, role: Role) -> dict[str, list[Evidence]]:
    """The tokens that each file allows for a role."""
    tokenizer, base = subject.tokenizer, subject.base
    ids = {token.content: token.id for token in tokenizer.added_tokens}
    parts = [part for part in tokenizer.declared.parts if part is not base or base.format.startswith(_STATE_ROLES)]
    claims = {
        part.file: [Evidence(ids.get(content, base.vocabulary.id_of.get(content)), content.encode())]
        for part in parts
        if (content := part.roles.get(role))
    }
    can_tell = (subject.has_base and not base.excerpt) or all(claim[0].id is not None for claim in claims.values())
    return claims | {file: subject.evidence(ids) for file, ids in role_ids(subject, role).items() if can_tell}


@FAMILY.check(
    "role-conflict",
    "warning",
    "The files disagree about a role",
    "Each program reads a different file. If they disagree about eos, the model is trained to stop with one token "
    "while the server waits for another.",
)
def role_conflict(subject: Subject) -> Found | None:
    if len(subject.tokenizer.declared.parts) < 2:
        raise NotRun("There is only one file.")
    clauses: list[str] = []
    evidence: list[Evidence] = []
    for role in sorted(ROLES, key=lambda role: role != "eos"):
        claims = _claims(subject, role)
        allowed = [{token.bytes if token.id is None else token.id for token in tokens} for tokens in claims.values()]
        if allowed and not set.intersection(*allowed):
            said = (
                f"{' or '.join(quoted(t.bytes) if t.bytes else f'id {t.id}' for t in tokens[:3])} in {file}"
                for file, tokens in claims.items()
            )
            clauses.append(f"The {role} token is {listed(said)}.")
            evidence += [t._replace(remark=f"{role} in {file}") for file, tokens in claims.items() for t in tokens]
    if not clauses:
        return None
    return Found(
        " ".join(clauses),
        "Name the same token in every file. If several tokens end a text, list them all under eos_token_id in "
        "generation_config.json.",
        evidence,
        b" ".join(dict.fromkeys(token.bytes for token in evidence)).decode("utf-8", "ignore").strip() or None,
    )


@FAMILY.check(
    "pad-is-eos",
    "warning",
    "Padding and the end of a text are one token",
    "Training code that masks padding by its id also masks every real end of text, so the model never learns to stop.",
)
def pad_is_eos(subject: Subject) -> Found | None:
    roles = subject.tokenizer.declared.roles
    if not roles.get("pad") or roles["pad"] != roles.get("eos"):
        return None
    content = roles["pad"]
    tokens = [token for token in subject.tokenizer.added_tokens if token.content == content]
    evidence = added_evidence(tokens) or [Evidence(None, content.encode())]
    return Found(
        f"{named(evidence)} is both pad and eos.",
        "Before fine-tuning, set pad_token to a special token that has no other use, or mask the labels by the "
        "attention mask and not by id.",
        evidence,
        f"{subject.plain_word}{content * 3}",
    )


def _saved(key: str, value: Any) -> str:
    length = value.get("max_length") or value.get("strategy") if isinstance(value, dict) else None
    length = length.get("Fixed") if isinstance(length, dict) else length
    return key + f" to {count(length, 'token')}" if type(length) is int else key


@FAMILY.check(
    "saved-truncation",
    "warning",
    "Truncation or padding is saved in the files",
    "It was left by one call before saving. Programs that honour it cut long texts short, or pad short ones, with no "
    "warning. tok does neither, so no text shows it here.",
)
def saved_truncation(subject: Subject) -> Found | None:
    base = subject.base
    clauses, fixes = [], []
    if base.format == "tokenizer.json" and (
        saved := [key for key in ("truncation", "padding") if key in base.settings]
    ):
        clauses.append(f"{base.file} has {listed(_saved(key, base.settings[key]) for key in saved)} turned on.")
        fixes.append(f"Set {listed(saved)} to null in {base.file}.")
    for side in subject.tokenizer.declared.sides:
        length, limit = side.settings.get("max_length"), side.settings.get("model_max_length")
        has_limit = isinstance(limit, int | float) and limit < 1e12  # transformers writes 1e30 for none.
        if type(length) is int and not (has_limit and isinstance(limit, int | float) and length >= limit):
            clauses.append(
                f"{side.file} has max_length {length:,}" + f", under a model_max_length of {limit}" * has_limit + "."
            )
            fixes.append(f"Delete max_length from {side.file}.")
    if not clauses:
        return None
    return Found(" ".join(clauses), " ".join([*fixes, "Call no_truncation() and no_padding() before saving."]))
