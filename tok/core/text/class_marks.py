"""Two ways in which Python-only tokenizer classes write their tokens, and the usual spelling of each."""

from collections.abc import Iterable
from typing import Literal

from tok.core.text.spelling import END_OF_WORD, to_byte_level

ClassMarks = Literal["", "@@", "latin-1"]


def respelled(tokens: Iterable[str], marks: ClassMarks) -> list[str]:
    """fairseq ends all but a word's last token in @@, and ByT5 writes each byte as its Latin-1 character.

    >>> respelled(["ba@@", "ker"], "@@"), respelled([" ", "a"], "latin-1")
    (['ba', 'ker</w>'], ['Ġ', 'a'])
    """
    if marks == "@@":
        return [token.removesuffix("@@") if token.endswith("@@") else token + END_OF_WORD for token in tokens]
    if marks == "latin-1":
        return [to_byte_level(bytes([ord(token)])) if len(token) == 1 and token < "Ā" else token for token in tokens]
    return list(tokens)
