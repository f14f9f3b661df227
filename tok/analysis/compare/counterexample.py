"""The shortest text that two tokenizers give different ids, and the stage at which they part."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from tok.core.errors import TokError
from tok.core.text.labels import label
from tok.core.text.wording import shorten
from tok.core.token import TokenRef
from tok.explain.stages import normalized, word_text
from tok.tokenizer import Tokenizer

Stage = Literal["added tokens", "normalizer", "pre-tokenizer", "model", "vocabulary", "post-processor"]
_MOST_SHRUNK = 5
_MOST_TRIES = 400


class Counterexample(NamedTuple):
    text: str
    stage: Stage
    left: list[TokenRef]
    right: list[TokenRef]
    """Both are wrapped in special tokens where the stage is the post-processor."""


def tokens_of(
    tokenizer: Tokenizer, text: str, *, add_special: bool = False, parse_special: bool | None = None
) -> list[TokenRef]:
    encoding = tokenizer.encode(text, add_special=add_special, parse_special=parse_special)
    return [TokenRef(token_id, tokenizer.bytes_at(encoding, at)) for at, token_id in enumerate(encoding.ids)]


def written_tokens(tokens: list[TokenRef]) -> str:
    """
    >>> written_tokens([TokenRef(5, b" a"), TokenRef(6, b"b")]), written_tokens([])
    ('5 6 (␣a b)', 'no token')
    """
    ids, labels = " ".join(str(token.id) for token in tokens), " ".join(label(token.bytes) for token in tokens)
    return f"{shorten(ids, 100)} ({shorten(labels, 100)})" if tokens else "no token"


def shrunk(text: str, holds: Callable[[str], bool]) -> str:
    """Take out ever smaller stretches, for as long as `holds` is true of what is left.

    >>> shrunk("cost 12345 shells", lambda text: "23" in text)
    '23'
    """
    size, tries = max(1, len(text) // 2), 0
    while size and tries < _MOST_TRIES:
        start, before = 0, text
        while start < len(text) and tries < _MOST_TRIES:
            rest, tries = text[:start] + text[start + size :], tries + 1
            text, start = (rest, start) if rest and holds(rest) else (text, start + size)
        size = size // 2 or int(text != before)
    return text


def _stage(left: Tokenizer, right: Tokenizer, text: str, parse_special: bool | None) -> Stage:
    """The first whose results differ. One pipeline may add its dummy space a stage earlier than the other."""
    pair = left, right
    if len({tuple(token.bytes for token in tokens_of(each, text, parse_special=parse_special)) for each in pair}) == 1:
        return "vocabulary"
    words = [each.words(text, parse_special) for each in pair]
    if len({tuple(word.text for word in own if word.added_id is not None) for own in words}) > 1:
        return "added tokens"
    texts = [[word_text(each, word) for word in own] for each, own in zip(pair, words, strict=True)]
    if texts[0] == texts[1]:
        return "model"
    if len({normalized(each, text).removeprefix(" ") for each in pair}) > 1 and "".join(texts[0]) != "".join(texts[1]):
        return "normalizer"
    return "pre-tokenizer"


def counterexample(
    left: Tokenizer, right: Tokenizer, texts: Iterable[str], *, parse_special: bool | None = None, wraps: bool = True
) -> Counterexample | None:
    """A difference in the text's own tokens comes before one in the special tokens that it `wraps` them in."""
    candidates = sorted(filter(None, texts), key=len)
    for add_special in (False, True) if wraps else (False,):

        def differ(text: str, add_special: bool = add_special) -> bool:
            try:
                ours, theirs = (
                    each.encode(text, add_special=add_special, parse_special=parse_special) for each in (left, right)
                )
                return ours.ids != theirs.ids
            except TokError:  # Another check reports that.
                return False

        if add_special:
            differing = list(filter(differ, candidates[:_MOST_SHRUNK]))
        else:
            ids = (each.engine.batch_ids(candidates, parse_special or each.matches_special) for each in (left, right))
            differing = [text for text, ours, theirs in zip(candidates, *ids, strict=True) if ours != theirs]
        if differing:
            text = min((shrunk(text, differ) for text in differing[:_MOST_SHRUNK]), key=len)
            rows = (
                tokens_of(each, text, add_special=add_special, parse_special=parse_special) for each in (left, right)
            )
            return Counterexample(
                text, "post-processor" if add_special else _stage(left, right, text, parse_special), *rows
            )
    return None
