"""All that the Tokenize page's highlight shows of one text."""

from bisect import bisect_left
from functools import cached_property
from typing import Any

from tok.analysis.text.differences import disagreements, text_changes
from tok.core import limits
from tok.core.encoding import Encoding
from tok.core.spec import MODES
from tok.core.text.wording import listed
from tok.explain.context import InWord, word_of
from tok.render.common.highlight import PAGE_TOKENS, Position, highlight, page_count, page_range
from tok.render.common.names import file_name
from tok.render.common.round_trip import round_trip
from tok.render.tokenize import cards
from tok.tokenizer import Tokenizer

# More ids than this are offered as a file, so that they do not travel with every keystroke.
_MOST_COPIED = 20_000


class TokensView:
    """The work that depends on the text is done once, so that a click on a token costs little."""

    def __init__(self, tokenizer: Tokenizer, text: str, add_special: bool, parse_special: bool) -> None:
        limits.check_editor_text(text)
        self._tokenizer, self._text = tokenizer, text
        self._add_special, self._parse_special = add_special, parse_special
        self._plain = tokenizer.encode(text, parse_special=parse_special)
        self.encoding = self._wrapped(self._plain)
        self._drawn: dict[int, dict[str, Any]] = {}

    def _wrapped(self, encoding: Encoding) -> Encoding:
        return self._tokenizer.wrapping.around(encoding, len(self._text.encode())) if self._add_special else encoding

    @property
    def is_too_long_to_copy(self) -> bool:
        return len(self.encoding) > _MOST_COPIED

    @property
    def warning(self) -> str | None:
        tokenizer, ids = self._tokenizer, set() if self._parse_special else set(self._plain.ids)
        still = [t.content for t in tokenizer.added_tokens if t.id in ids and tokenizer.kind(t.id) == "special"]
        if not still:
            return None
        return (
            f"Matching is off, but the text still gives {listed(still)}: the model's own vocabulary holds that too. "
            "The library does the same, so this switch does not keep typed special tokens out."
        )

    @property
    def remark(self) -> str | None:
        if self._plain.ids.count(None) * 2 <= len(self._plain) or not self._tokenizer.has_ids:
            return None
        remedy = (
            "Attach its model file in the sidebar"
            if self._tokenizer.algorithm == "added-only"
            else "Load the whole file"
        )
        return f"These files give most of this text no id. {remedy}, or try another sample text."

    @cached_property
    def _other_mode(self) -> tuple[set[int], str]:
        """The tokens that the other mode splits differently, and a table of them."""
        tokenizer = self._tokenizer
        if not tokenizer.modes or not self._text:
            return set(), ""
        other = tokenizer.in_mode(next(mode for mode in MODES if mode != tokenizer.algorithm))
        if other.load_error:
            return set(), ""
        theirs = self._wrapped(other.encode(self._text, parse_special=self._parse_special))
        places = disagreements(self.encoding, theirs)
        table = cards.mode_differences(tokenizer, self._text, self.encoding, theirs, places)
        return {position for place in places for position in place.ours}, table

    @cached_property
    def _whole(self) -> dict[str, Any]:
        tokenizer, text = self._tokenizer, self._text
        changes = None if not tokenizer.has_ids else text_changes(text, tokenizer.decode(self._plain.ids))
        return {
            "counts": cards.counts(tokenizer, text, self.encoding, changes),
            "trip": round_trip(changes or []),
            "comparison": self._other_mode[1],
            "file": file_name(tokenizer, "tokens"),
            "pages": page_count(self.encoding),
            "copy": None if self.is_too_long_to_copy else str(self.encoding.ids),
        }

    def word_at(self, position: int) -> InWord:
        return word_of(self._tokenizer, self._text, self.encoding, position)

    def page_at(self, caret: int) -> int:
        """`caret` is in UTF-16 units, as the browser counts."""
        typed = self._text.encode("utf-16-le")[: 2 * caret].decode("utf-16-le", "ignore")
        return bisect_left(self.encoding.spans, len(typed.encode()), key=lambda span: span[1]) // PAGE_TOKENS

    def data(self, position: Position) -> dict[str, Any]:
        """`position` is moved to within the text."""
        tokenizer, text, encoding = self._tokenizer, self._text, self.encoding
        page = position.page = max(0, min(position.page, page_count(encoding) - 1))
        shown = page_range(text, encoding, page)
        picked = position.picked = position.picked if position.picked in shown else shown.start
        drawn = self._drawn.get(page) or highlight(tokenizer, text, encoding, page, self._other_mode[0])._asdict()
        self._drawn = {page: drawn}
        return {
            **self._whole,
            **drawn,
            "card": cards.token_card(tokenizer, text, encoding, picked) if shown else "",
            "picked": picked,
            "page": page,
            "range": f"Tokens {shown.start + 1:,} to {shown.stop:,} of {len(encoding):,}",
        }
