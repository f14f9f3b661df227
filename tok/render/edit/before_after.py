"""A text before and after an edit."""

from collections.abc import Sequence

from tok.analysis.text.differences import text_changes
from tok.core.text.wording import count
from tok.core.token import AddedToken
from tok.render.common.highlight import strip, token_strip
from tok.render.common.markup import Html, chip, chips, concat, facts, quiet, tag
from tok.render.common.round_trip import round_trip
from tok.tokenizer import Tokenizer


def side_by_side(before: Tokenizer, after: Tokenizer | None, text: str, waiting: str) -> Html:
    """`waiting` stands in the place of the second, until there is one."""

    def column(title: str, tokenizer: Tokenizer | None) -> Html:
        if tokenizer is None or tokenizer.load_error:
            return tag(
                "section", tag("h4", title), quiet("Its library cannot run it." if tokenizer is not None else waiting)
            )
        encoding = tokenizer.encode(text, parse_special=True)
        changes = [] if not tokenizer.has_ids else text_changes(text, tokenizer.decode(encoding.ids))
        return tag("section", tag("h4", title), token_strip(tokenizer, text, encoding), round_trip(changes))

    return tag("div", column("Before", before), column("After", after), class_="pair")


def in_brief(before: Tokenizer, after: Tokenizer | None, text: str) -> Html:
    """The text's tokens and their count, with the ids and the decoding folded away."""
    waiting = "Make an edit to see what it does."

    def row(title: str, tokenizer: Tokenizer | None) -> tuple[str, object]:
        if tokenizer is None or tokenizer.load_error:
            return title, waiting if tokenizer is None else "Its library cannot run it."
        encoding = tokenizer.encode(text, parse_special=True)
        return title, tag("div", strip(tokenizer, text, encoding), tag("b", count(len(encoding), "token")))

    whole = tag("details", tag("summary", "Ids and decoding"), side_by_side(before, after, text, waiting))
    return tag("div", facts([row("Before", before), row("After", after)]), whole, class_="in-brief")


def before_and_after(source: Tokenizer, copy: Tokenizer | None, tokens: Sequence[AddedToken], text: str) -> Html:
    """A text under a tokenizer and under its copy with `tokens` added, once there is one."""
    pair = side_by_side(source, copy, text, "Type a token above to see what it does.")
    if copy is None:
        return pair
    said: list[object] = ["Added:"]
    for token in tokens:
        said.append(chip(token.id, token.content.encode(), classes="special" if token.special else "added"))
        said.append("(its old id)" if source.has(token.id) else "")
    if {token.id for token in tokens}.isdisjoint(copy.encode(text, parse_special=True).ids):
        said.append("No new token is matched in this text.")
    return concat(pair, tag("p", chips(*said)))
