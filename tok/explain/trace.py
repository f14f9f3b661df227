"""The trace of any tokenizer."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from tok.core.encoding import utf8
from tok.core.errors import TokError
from tok.explain.bpe.tree import MergeTrace, trace_merges, trace_word
from tok.explain.choices import ChoiceTrace, trace_choices
from tok.tokenizer import Tokenizer, require_tokenizer

_LONG_TEXT = 5000


class TracedToken(NamedTuple):
    """A token of a trace."""

    id: int | None
    bytes: bytes
    """The normalized text that it stands for, also where it is unknown."""
    word: int


def trace(tokenizer: Tokenizer, text: str) -> MergeTrace | ChoiceTrace:
    """Each decision that leads from `text` to its ids: a merge for BPE, and a chosen token for the others."""
    require_tokenizer(tokenizer, "trace")
    with _collector_paused() if len(utf8(text)) > _LONG_TEXT else nullcontext():
        return trace_as(tokenizer, text, None).made_by(tokenizer, text)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A long trace is millions of small objects with no cycle among them, which it would search again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def trace_as(tokenizer: Tokenizer, text: str, parse_special: bool | None) -> MergeTrace | ChoiceTrace:
    if tokenizer.algorithm == "bpe":
        return merge_trace(tokenizer, text, parse_special)
    return choice_trace(tokenizer, text, parse_special)


def choice_trace(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> ChoiceTrace:
    found = trace_choices(tokenizer, text, parse_special)
    verify(found.ids, tokenizer, text, parse_special)
    return found


def in_merge_order(tokenizer: Tokenizer) -> Tokenizer:
    return tokenizer.in_mode("bpe") if "bpe" in tokenizer.modes else tokenizer


def merge_trace(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> MergeTrace:
    """The trace in merge order, whichever mode the tokenizer is in."""
    tokenizer = in_merge_order(tokenizer)
    found = trace_merges(tokenizer, text, parse_special)
    verify(found.ids, tokenizer, text, parse_special)
    return found


def _roots(tokenizer: Tokenizer, word: str) -> list[tuple[int | None, bytes]]:
    return [(root.id, root.bytes) for root in trace_word(tokenizer, word).roots]


def traced_tokens(tokenizer: Tokenizer, text: str, parse_special: bool | None) -> list[TracedToken]:
    """The tokens that the text's trace ends in. For BPE they are found a word at a time, so that words can be kept."""
    if tokenizer.algorithm != "bpe":
        return [TracedToken(*step.chosen, step.word) for step in choice_trace(tokenizer, text, parse_special).steps]
    tokens = []
    for place, (word, added_id, _) in enumerate(tokenizer.words(text, parse_special)):
        roots = tokenizer.of_word(_roots, word) if added_id is None else [(added_id, tokenizer.bytes_of(added_id))]
        tokens += [TracedToken(*root, place) for root in roots]
    verify([token.id for token in tokens], tokenizer, text, parse_special)
    return tokens


def verify(ids: list[int | None], tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> None:
    """An explanation that ends anywhere but in the engine's ids is never shown."""
    if ids != tokenizer.encode(text, parse_special=parse_special).ids:
        raise disagreement(tokenizer)


def disagreement(tokenizer: Tokenizer) -> TokError:
    """The error for steps that do not end in the engine's ids."""
    if name := tokenizer.encoding_class:
        return TokError(
            f"For this text, {name} takes a step in its own Python code, which cannot be drawn. Its ids are still "
            "right. Try another text, or a part of this one."
        )
    return TokError(
        f"The steps that tok worked out do not end in the ids that {tokenizer.name} really gives for this text, "
        "so they are not shown. Its ids are still right. Check the file for repeated ids or tokens."
    )
