"""A text before and after an edit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tok.analysis.text.array_encoding import ids_among
from tok.analysis.text.differences import Change, text_changes
from tok.core.encoding import Encoding
from tok.core.text.wording import count
from tok.core.token import AddedToken
from tok.render.common.highlight import strip, token_strip
from tok.render.common.markup import Html, chip, chips, concat, facts, pending, quiet, tag
from tok.render.common.round_trip import round_trip
from tok.tokenizer import Tokenizer


@dataclass(eq=False)
class Tokenized:
    """A text under one tokenizer."""

    tokenizer: Tokenizer
    text: str
    encoding: Encoding
    changes: list[Change] | None = None
    """Those of a round trip. None while they are pending."""

    @cached_property
    def drawn(self) -> Html:
        return token_strip(self.tokenizer, self.text, self.encoding)


Side = Tokenized | str
"""Or else a sentence that says why there is nothing to show."""


def round_trip_changes(tokenizer: Tokenizer, text: str, encoding: Encoding | None = None) -> list[Change]:
    encoding = tokenizer.encode(text, parse_special=True) if encoding is None else encoding
    return text_changes(text, tokenizer.decode(encoding.ids)) if tokenizer.has_ids else []


def side_by_side(before: Side, after: Side) -> Html:
    def column(title: str, side: Side) -> Html:
        if isinstance(side, str):
            return tag("section", tag("h4", title), quiet(side))
        trip = pending("The round trip is pending…") if side.changes is None else round_trip(side.changes)
        return tag("section", tag("h4", title), side.drawn, trip)

    return tag("div", column("Before", before), column("After", after), class_="pair")


def in_brief(before: Side, after: Side) -> Html:
    """The text's tokens and their count, with the ids and the decoding folded away."""

    def row(title: str, side: Side) -> tuple[str, object]:
        if isinstance(side, str):
            return title, side
        size = tag("b", count(len(side.encoding), "token"))
        return title, tag("div", strip(side.tokenizer, side.text, side.encoding), size)

    whole = tag("details", tag("summary", "Ids and decoding"), side_by_side(before, after))
    return tag("div", facts([row("Before", before), row("After", after)]), whole, class_="in-brief")


def with_added(source: Tokenizer, before: Side, after: Side, tokens: Sequence[AddedToken]) -> Html:
    """A text under a tokenizer and under its copy with `tokens` added, once there is one."""
    pair = side_by_side(before, after)
    if not tokens:
        return pair
    said: list[object] = ["Added:"]
    for token in tokens:
        said.append(chip(token.id, token.content.encode(), classes="special" if token.special else "added"))
        said.append("(its old id)" if source.has(token.id) else "")
    if not isinstance(after, str) and not ids_among(after.encoding, [token.id for token in tokens]):
        said.append("No new token is matched in this text.")
    return concat(pair, tag("p", chips(*said), class_="new-tokens"))
