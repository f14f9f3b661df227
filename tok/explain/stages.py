"""A text after each stage of a tokenizer, and which stage made a change."""

from typing import Literal, NamedTuple

from tok.core.encoding import NO_ID_TEXT, Word
from tok.tokenizer import Tokenizer

Stage = Literal["added tokens", "normalizer", "pre-tokenizer", "model", "decoder"]


def word_text(tokenizer: Tokenizer, word: Word) -> str:
    """What a pre-token means, whatever its spelling."""
    if word.added_id is not None:
        return word.text
    return tokenizer.spelling.text_of(word.text).decode("utf-8", "replace")


def normalized(tokenizer: Tokenizer, text: str) -> str:
    space = tokenizer.spelling.space
    changed = tokenizer.engine.normalize(text)
    return changed.replace(space, " ") if space else changed


def decoded(tokenizer: Tokenizer, ids: list[int | None]) -> str:
    """With one character for each unknown token, however its decoder writes that."""
    text, unk_id = tokenizer.decode(ids), tokenizer.unk_id
    written = tokenizer.decode([unk_id]) if unk_id is not None and unk_id in ids else ""
    return text.replace(written, NO_ID_TEXT) if written.strip() else text


class Stages(NamedTuple):
    text: str
    after: dict[Stage, str]
    swallowed: str
    """The whitespace that added tokens took with them."""

    def blame(self, lost: str, new: str) -> Stage:
        """The stage that lost `lost` in a round trip or, if nothing was lost, the one that put `new` in."""
        if lost.isspace() and lost in self.swallowed:
            return "added tokens"
        if NO_ID_TEXT in new and NO_ID_TEXT not in lost:
            return "model"

        def amount(text: str) -> int:
            """It falls at the stage to blame. A line feed that becomes a space puts no whitespace in."""
            if lost:
                return sum(map(text.count, set(lost)))
            return -sum(map(str.isspace, text)) if new.isspace() else -text.count(new)

        before = self.text
        for stage, text in self.after.items():
            if amount(text) < amount(before):
                return stage
            before = text
        return "decoder"


def stages(tokenizer: Tokenizer, text: str) -> Stages:
    words, encoding = tokenizer.words(text), tokenizer.encode(text)
    unknown = (None, tokenizer.unk_id)
    tokens = (NO_ID_TEXT.encode() if n is None or n in unknown else tokenizer.bytes_of(n) for n in encoding.ids)
    inner: dict[Stage, str] = {
        "normalizer": normalized(tokenizer, text),
        "pre-tokenizer": "".join(word_text(tokenizer, word) for word in words),
        "model": b"".join(tokens).decode("utf-8", "replace"),
    }
    back = decoded(tokenizer, encoding.ids)
    if not back.startswith(" ") and not text.startswith(" "):  # A dummy prefix, which the decoder takes off again.
        inner = {stage: after.removeprefix(" ") for stage, after in inner.items()}
    taken = (word.text.replace(word.text.strip(), "|") for word in words if word.added_id is not None)
    return Stages(text, inner | {"decoder": back}, "".join(part for part in taken if part.strip()))
