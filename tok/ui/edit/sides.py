"""The visitor's text under a tokenizer and under its edited copy."""

from tok.core import limits
from tok.render.edit.before_after import Side, Tokenized, round_trip_changes
from tok.tokenizer import Tokenizer
from tok.ui.state.long_texts import is_long
from tok.ui.state.session import session, workspace


def sides(before: Tokenizer, after: Tokenizer | str) -> tuple[Side, Side, str]:
    """The two, and the text. `after` is a sentence while there is no copy."""
    limits.check_editor_text(text := workspace().text.text)
    long_texts = session().long_texts
    able = [each for each in (before, after) if isinstance(each, Tokenizer) and not each.load_error]
    encodings = iter(long_texts.encodings(able, text, True))

    def side(each: Tokenizer | str, slot: str) -> Side:
        if isinstance(each, str) or each.load_error:
            return each if isinstance(each, str) else "Its library cannot run it."
        _, encoding = next(encodings)
        if is_long(text):
            return Tokenized(each, encoding, long_texts.total(slot, round_trip_changes, each, text))
        return Tokenized(each, encoding, round_trip_changes(each, text, encoding))

    return side(before, "trip before"), side(after, "trip after"), text
