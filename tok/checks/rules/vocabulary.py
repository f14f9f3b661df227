"""Defects in the table of tokens, ids, merges and scores. All are read off the files, with no engine."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, islice, pairwise
from typing import TypeVar

from tok.checks.family import Family, Found
from tok.checks.report import Evidence
from tok.checks.subject import NotRun, Subject, named
from tok.core.origin import Flaw, TiktokenProgram, TokenizersProgram
from tok.core.text.spelling import byte_piece, to_byte_level
from tok.core.text.wording import count, listed, quoted

FAMILY = Family()
Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
_MOST_ABSENT_IDS = 10_000


def _flaws(subject: Subject, kind: str) -> list[Flaw]:
    return [flaw for part in subject.tokenizer.declared.parts for flaw in part.flaws if flaw.kind == kind]


def _repeated(keys: Sequence[Key], values: Iterable[Value]) -> dict[Key, list[Value]]:
    """The values of each key that occurs twice or more."""
    if isinstance(keys, range) or len(set(keys)) == len(keys):
        return {}
    groups: dict[Key, list[Value]] = {key: [] for key, times in Counter(keys).items() if times > 1}
    for key, value in zip(keys, values, strict=True):
        if key in groups:
            groups[key].append(value)
    return groups


def _sentence(clauses: Sequence[str]) -> str:
    more = f" There {'is' if len(clauses) == 2 else 'are'} {count(len(clauses) - 1, 'more such case')}."
    return f"{clauses[0][0].upper()}{clauses[0][1:]}." + more * (len(clauses) > 1)


def _as_text(subject: Subject, data: bytes) -> str | None:
    """A token's bytes, if they are a text that can be encoded."""
    text = data.decode("utf-8", "ignore")
    return text if text.encode() == data and subject.ids_of(text) else None


@FAMILY.check(
    "duplicate-id",
    "error",
    "Two tokens share an id",
    "The model cannot tell the two apart, and decoding gives back the wrong one.",
)
def duplicate_id(subject: Subject) -> Found | None:
    vocabulary, declared = subject.base.vocabulary, subject.tokenizer.declared
    shared = _repeated(vocabulary.ids, vocabulary.data)
    if isinstance(program := subject.base.program, TokenizersProgram) and not program.converted:
        # The library numbers added tokens from the count of entries, which after a gap is an id in use.
        for token in declared.added:
            if (row := vocabulary.row(token.id)) is not None and vocabulary.pieces[row] != token.content:
                shared.setdefault(token.id, [vocabulary.data[row]]).append(token.content.encode())
    else:
        for token in subject.base.added:
            row = vocabulary.row(token.id)
            if row is not None and vocabulary.data[row] != token.content.encode() != vocabulary.pieces[row].encode():
                shared.setdefault(token.id, [vocabulary.data[row]]).append(token.content.encode())
        for part in declared.parts:
            tokens = part.added or ()
            shared |= _repeated([token.id for token in tokens], (token.content.encode() for token in tokens))
    flaws = _flaws(subject, "shared id")
    clauses = [f"id {n} is given to {listed(map(quoted, tokens))}" for n, tokens in shared.items()]
    if not clauses and not flaws:
        return None
    evidence = [Evidence(n, data) for n, tokens in shared.items() for data in tokens]
    for flaw in flaws:
        evidence += subject.evidence(flaw.ids) + [Evidence(flaw.ids[0], flaw.token.encode())] * bool(flaw.token)
    example = _as_text(subject, b"".join(next(iter(shared.values()), [])))
    return Found(
        _sentence(clauses + [flaw.detail for flaw in flaws]),
        "Give each token an id of its own. If a model was trained with this file, keep the id for the commoner token, "
        "put the other at the end, and resize the embeddings.",
        evidence,
        example,
    )


@FAMILY.check(
    "duplicate-token",
    "error",
    "A token is listed twice",
    "Only one of its ids is ever produced, and which one depends on the library. Some refuse the file.",
)
def duplicate_token(subject: Subject) -> Found | None:
    vocabulary = subject.base.vocabulary
    repeated = {
        vocabulary.spelling.meaning(piece): ids for piece, ids in _repeated(vocabulary.pieces, vocabulary.ids).items()
    }
    for part in subject.tokenizer.declared.parts:
        tokens = part.added or ()
        groups = _repeated([token.content.encode() for token in tokens], (token.id for token in tokens))
        repeated |= {data: ids for data, ids in groups.items() if len(set(ids)) > 1}
    flaws = _flaws(subject, "repeated token")
    clauses = [f"{quoted(data)} is listed with the ids {listed(ids)}" for data, ids in repeated.items()]
    if not clauses and not flaws:
        return None
    evidence = [Evidence(n, data) for data, ids in repeated.items() for n in ids]
    evidence += [Evidence(n, vocabulary.spelling.meaning(flaw.token)) for flaw in flaws for n in flaw.ids]
    return Found(
        _sentence(clauses + [flaw.detail for flaw in flaws]),
        "Keep one entry, and rename the other to an unused placeholder such as [unused0]. Deleting a line would shift "
        "every later id.",
        evidence,
        _as_text(subject, evidence[0].bytes),
    )


@FAMILY.check(
    "id-gap",
    "warning",
    "Some ids have no token",
    "The count of tokens is then not above the largest id. Embeddings sized by that count are too few, and a token "
    "that is added later may get an id that is in use.",
)
def id_gap(subject: Subject) -> Found | None:
    subject.need_whole()
    subject.need_vocabulary()
    tokenizer, base = subject.tokenizer, subject.base
    if isinstance(tokenizer.ids, range):
        return None
    # These ids are absent because of a defect that has a finding of its own.
    explained = {n for part in tokenizer.declared.parts for flaw in part.flaws for n in flaw.ids}
    # A format that numbers its own specials may reserve ids among them.
    own = tokenizer.added_tokens if isinstance(base.program, TiktokenProgram) else base.added
    last = max(base.vocabulary.ids, default=0)
    reserved = {token.id for token in own if token.special and token.id > last}
    present = sorted({-1, *tokenizer.ids, *explained})
    gaps = [range(a + 1, b) for a, b in pairwise(present) if a + 1 < b <= tokenizer.ids[-1] and b not in reserved]
    if not gaps:
        return None
    runs = listed(f"{gap[0]}" + f" to {gap[-1]}" * (len(gap) > 1) for gap in gaps)
    return Found(
        f"Absent ids ({sum(map(len, gaps)):,}): {runs}. "
        f"There are {len(tokenizer):,} tokens, but the ids run to {tokenizer.ids[-1]:,}.",
        f"Fill the gaps with placeholder tokens. Until then, size the embeddings as {tokenizer.ids[-1] + 1:,} rows.",
        [Evidence(n, b"", "no token") for n in islice(chain(*gaps), _MOST_ABSENT_IDS)],
    )


@FAMILY.check(
    "merge-missing-token",
    "error",
    "A merge needs a token that is absent",
    "Libraries refuse such a file, or crash on it. It usually means that the vocabulary was cut down, or that the "
    "merges come from another tokenizer.",
)
def merge_missing_token(subject: Subject) -> Found | None:
    merges, vocabulary = subject.base.merges, subject.base.vocabulary
    if merges is None:
        raise NotRun("The files have no list of merges.")
    flaws = _flaws(subject, "broken merge")
    clauses = [flaw.detail for flaw in flaws]
    evidence = [Evidence(n, b"", "no token") for flaw in flaws for n in flaw.ids if not subject.tokenizer.has(n)]
    known = vocabulary.id_of
    if not flaws:
        subject.need_vocabulary()
    if not subject.base.has_no_ids and (absent := {*merges.lefts, *merges.rights, *merges.results} - known.keys()):
        for rank, parts in enumerate(zip(merges.lefts, merges.rights, merges.results, strict=True)):
            if lacking := [part for part in parts if part in absent]:
                left, right, needed = (quoted(piece) for piece in (*parts[:2], lacking[0]))
                clauses.append(f"merge {rank:,} ({left} + {right}) needs {needed}, which is not in the vocabulary")
                evidence += [Evidence(None, vocabulary.spelling.meaning(piece), "absent") for piece in lacking]
    if not clauses:
        return None
    return Found(
        _sentence(clauses),
        "Take the vocabulary and the merges from the same training run. Or else add each absent token, before the "
        "first merge that uses it, or remove its merges.",
        list(dict.fromkeys(evidence)),
    )


@FAMILY.check(
    "missing-unk",
    "error",
    "The unknown token is not in the vocabulary",
    "The tokenizer works until it meets a character that it lacks, and then raises an error, often hours into a job.",
)
def missing_unk(subject: Subject) -> Found | None:
    subject.need_vocabulary()
    base = subject.base
    if base.unk_id is not None or not isinstance(base.program, TokenizersProgram):
        return None
    options, spelling, known = base.program.model, base.vocabulary.spelling, base.vocabulary.id_of
    name = options.get("unk_token")
    if base.algorithm == "unigram":
        number = options.get("unk_id")
        fault = "The model has no unk_id" if number is None else f"The model's unk_id is {number}, which no token has"
    elif isinstance(name, str):
        fault = f"The model's unk_token is {quoted(name)}, which is not in its vocabulary"
    else:
        return None
    has_every_byte = (spelling.byte_level and known.keys() >= set(to_byte_level(bytes(range(256))))) or (
        base.algorithm == "bpe" and options.get("byte_fallback") and all(byte_piece(n) in known for n in range(256))
    )
    if has_every_byte and base.algorithm != "wordlevel" and options.get("unk_id") is None:
        return None  # It is never asked for.
    fails = (word for word in subject.words if not subject.tokenizer.refusal and not subject.ids_of(word))
    is_added = any(token.content == name for token in subject.tokenizer.added_tokens)
    return Found(
        f"{fault}." + " It is an added token, but the model cannot see those." * is_added,
        "Put the unknown token in the model's own vocabulary, or name one that is there. When training, list it in "
        "special_tokens.",
        [Evidence(None, name.encode(), "absent")] if isinstance(name, str) else [],
        next(fails, None),
    )


@FAMILY.check(
    "bad-score",
    "error",
    "A score is not a finite number",
    "Scores decide how a text is cut. With NaN or infinity the choice is arbitrary, and some libraries refuse the "
    "file.",
)
def bad_score(subject: Subject) -> Found | None:
    vocabulary = subject.base.vocabulary
    if vocabulary.scores is None:
        raise NotRun("The vocabulary has no scores.")
    bad = [
        Evidence(vocabulary.ids[row], vocabulary.data[row], str(score))
        for row, score in enumerate(vocabulary.scores)
        if not math.isfinite(score)
    ]
    if not bad:
        return None
    return Found(
        f"The score is not finite for {named(bad)}: it is {bad[0].remark}.",
        "Train the tokenizer again, or give each such token a finite score just below the lowest of the others.",
        bad,
        _as_text(subject, bad[0].bytes.strip()),
    )


@FAMILY.check(
    "incomplete-source",
    "info",
    "These files are only part of a tokenizer",
    "The whole tokenizer may cut a text differently. Checks that need all of it are not run.",
)
def incomplete_source(subject: Subject) -> Found | None:
    if subject.has_base and not subject.base.excerpt:
        return None
    example = next((word for word in subject.words if None in subject.ids_of(word)), None)
    if subject.has_base:
        message = f"This is an excerpt: its {len(subject.tokenizer):,} pieces use characters that it does not list."
        return Found(message, "Load the whole .vocab or, better, the .model.", example=example)
    return Found(
        f"This is a config with {count(len(subject.tokenizer), 'added token')} and no base vocabulary.",
        "Load it together with its base: attach one in the sidebar, or give BASE,CONFIG as the source.",
        example=example,
    )
