"""Where two texts, two id lists or two encodings part ways."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

from tok.core.encoding import NO_ID_TEXT, Encoding
from tok.core.errors import TokError
from tok.core.text.wording import echoed

_CONTEXT = 20
_WINDOW = 240
_INNERMOST_LIST = re.compile(r"\[([^\[\]]*)\]")


class Change(NamedTuple):
    kind: Literal["same", "lost", "new"]
    text: str


def first_difference(a: Sequence[object], b: Sequence[object]) -> int | None:
    """
    >>> first_difference([1, 2], [1, 3]), first_difference([1], [1, None]), first_difference("ab", "ab")
    (1, 1, None)
    """
    end = object()
    return next((index for index, (x, y) in enumerate(zip_longest(a, b, fillvalue=end)) if x != y), None)


def text_changes(before: str, after: str) -> list[Change]:
    """The first changes, with a little context. Only a window is compared, because a full diff is quadratic.

    >>> [tuple(change) for change in text_changes("Hi  you", "hi you")]
    [('lost', 'H'), ('new', 'h'), ('same', 'i'), ('lost', ' '), ('same', ' you')]
    """
    first = None if before == after else first_difference(before, after)
    if first is None:
        return []
    start = max(0, first - _CONTEXT)
    a, b = before[start : start + _WINDOW], after[start : start + _WINDOW]
    operations = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    is_longer = max(len(before), len(after)) > start + _WINDOW
    if is_longer and len(operations) > 2 and operations[-1][0] != "equal":
        operations.pop()  # The two windows merely end in different places.
    changes = [Change("same", "…")] if start else []
    for tag, a_start, a_end, b_start, b_end in operations:
        if tag == "equal":
            changes.append(Change("same", a[a_start:a_end]))
        else:
            changes += [Change("lost", a[a_start:a_end]), Change("new", b[b_start:b_end])]
    return [change for change in changes if change.text] + ([Change("same", "…")] if is_longer else [])


class Disagreement(NamedTuple):
    """A stretch of text that two encodings split differently, as token positions in each."""

    ours: range
    theirs: range


def disagreements(ours: Encoding, theirs: Encoding) -> list[Disagreement]:
    """For two encodings that each cover the whole of one text."""
    found = []
    i = j = 0
    while i < len(ours) and j < len(theirs):
        first_i, first_j = i, j
        while ours.spans[i][1] != theirs.spans[j][1] and (i + 1 < len(ours) or j + 1 < len(theirs)):
            if j + 1 == len(theirs) or (ours.spans[i][1] < theirs.spans[j][1] and i + 1 < len(ours)):
                i += 1
            else:
                j += 1
        i, j = i + 1, j + 1
        if ours.ids[first_i:i] != theirs.ids[first_j:j]:
            found.append(Disagreement(range(first_i, i), range(first_j, j)))
    return found


def parse_ids(text: str) -> list[int | None]:
    """Ids as people paste them.

    >>> parse_ids("270 32"), parse_ids("tensor([[270, None]], device='cuda:0')")
    ([270, 32], [270, None])
    """
    start = max(0, text.find("input_ids"))
    lists = _INNERMOST_LIST.findall(text, start)
    if len(lists) > 1 and "input_ids" not in text:
        raise TokError(f"That holds {len(lists)} lists of ids. Paste one at a time.")
    ids: list[int | None] = []
    for word in re.split(r"[\s,;]+", lists[0] if lists else text.strip(" \n()[]")):
        if word in ("None", "null", NO_ID_TEXT):
            ids.append(None)
        elif re.fullmatch(r"-?[0-9]{1,20}", word):
            ids.append(int(word))
        elif word:
            raise TokError(f"{echoed(word)} is not an id. Paste whole numbers, with spaces or commas between them.")
    return ids
