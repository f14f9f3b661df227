"""What a tokenizer loses of one text. A short count means nothing unless the whole text is in it."""

from tok.analysis.text.coverage import losses
from tok.core.encoding import Encoding, character_start
from tok.tokenizer import Tokenizer


def lost_text(tokenizer: Tokenizer, text: str, encoding: Encoding) -> list[str]:
    """Each character that is unknown or dropped, or a word if no one character is to blame."""
    unknown, dropped = losses(tokenizer, text)
    found = [loss.text for loss in (*unknown, *dropped)]
    if tokenizer.spelling.byte_level and tokenizer.has_ids:  # There, an unknown token may be a part of a character.
        data, unknown_ids = text.encode(), {None, tokenizer.unk_id}
        for token_id, (start, end) in zip(encoding.ids, encoding.spans, strict=True):
            if token_id in unknown_ids and end - start == 1:
                found.append(data[character_start(data, start) : start + 4].decode("utf-8", "ignore")[0])
    return list(dict.fromkeys(found))
