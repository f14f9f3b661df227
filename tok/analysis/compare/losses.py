"""What a tokenizer loses of one text. A short count means nothing unless the whole text is in it."""

from collections.abc import Sequence
from typing import NamedTuple

from tok.analysis.compare.alignment import boundaries
from tok.analysis.text.coverage import losses, lost_share
from tok.core.encoding import Encoding, character_start
from tok.tokenizer import Tokenizer


def lost_text(tokenizer: Tokenizer, text: str, encoding: Encoding) -> list[str]:
    """Each character that is unknown or dropped, or a word if no one character is to blame."""
    unknown, dropped = losses(tokenizer, text, encoding)
    found = [loss.text for loss in (*unknown, *dropped)]
    if tokenizer.spelling.byte_level and tokenizer.has_ids:  # There, an unknown token may be a part of a character.
        data, unknown_ids = text.encode(), {None, tokenizer.unk_id}
        for token_id, (start, end) in zip(encoding.ids, encoding.spans, strict=True):
            if token_id in unknown_ids and end - start == 1:
                found.append(data[character_start(data, start) : start + 4].decode("utf-8", "ignore")[0])
    return list(dict.fromkeys(found))


class Totals(NamedTuple):
    """Of one text under several tokenizers."""

    lost: list[list[str]]
    lost_shares: list[float]
    shared_boundaries: int
    all_boundaries: int


def totals(encodings: Sequence[tuple[Tokenizer, Encoding]], text: str) -> Totals:
    lost = [lost_text(tokenizer, text, encoding) for tokenizer, encoding in encodings]
    shares = [lost_share(each, text, own) if items else 0.0 for (each, own), items in zip(encodings, lost, strict=True)]
    edges = [boundaries(text.encode(), encoding) for _, encoding in encodings]
    return Totals(lost, shares, len(set.intersection(*edges)), len(set.union(*edges)))


def totals_of_text(tokenizers: list[Tokenizer], text: str) -> Totals:
    return totals([(tokenizer, tokenizer.encode(text)) for tokenizer in tokenizers], text)
