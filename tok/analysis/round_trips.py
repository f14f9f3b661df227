"""What encoding and then decoding changes in a text, and which stage is the cause."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from tok.explain.stages import Stage, stages
from tok.tokenizer import Tokenizer

# A text is tried in passages, because a diff is quadratic. One ends at a plain space between two words if it can,
# since that is the only cut that no tokenizer notices.
_PASSAGE = regex.compile(r"(?s)(.{1,160})\Z|(.{1,160})(?<=\w) (?=\w)|(\X{1,160}(?<=\S)(?=\S)|.{1,160})")
MOST_FAILING = 300


class Failure(NamedTuple):
    lost: str
    new: str
    stage: Stage
    times: int
    example: str
    """The first passage in which it happens, cut down to the words round it if they are enough."""


class RoundTrips(NamedTuple):
    failures: list[Failure]
    """The most frequent first."""
    characters: int
    """How much of the text was tried. Trying stops after `MOST_FAILING` passages have failed."""


def _changes(text: str, back: str) -> Iterator[tuple[str, str, str]]:
    """What was lost, what came in its place, and the words round it."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, text, back, autojunk=False).get_opcodes():
        if tag != "equal":
            before = regex.search(r"(?r)\S{0,15}\s*\Z", text[:start])
            after = regex.match(r"\s*\S{0,15}", text[end:])
            around = (before[0] if before else "") + text[start:end] + (after[0] if after else "")
            yield text[start:end], back[new_start:new_end], around


def survives(tokenizer: Tokenizer, text: str) -> bool:
    return tokenizer.decode(tokenizer.encode(text).ids) == text


def round_trips(tokenizer: Tokenizer, text: str) -> RoundTrips:
    if tokenizer.declared.base.has_no_ids:
        return RoundTrips([], 0)
    found: dict[tuple[str, str, Stage], Failure] = {}
    failing = tried = 0
    for match in _PASSAGE.finditer(text):
        passage, tried = match[match.lastindex or 0], match.end()
        if survives(tokenizer, passage):
            continue
        account = stages(tokenizer, passage)
        for lost, new, around in _changes(passage, account.after["decoder"]):
            key = lost, new, account.blame(lost, new)
            if key in found:
                found[key] = found[key]._replace(times=found[key].times + 1)
            else:
                found[key] = Failure(*key, 1, passage if survives(tokenizer, around) else around)
        failing += 1
        if failing == MOST_FAILING:
            break
    return RoundTrips(sorted(found.values(), key=lambda failure: -failure.times), tried)
