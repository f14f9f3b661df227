"""A text before and after tokens are added."""

from collections.abc import Sequence

from tok.analysis.text.differences import text_changes
from tok.core.token import AddedToken
from tok.render.common.highlight import token_strip
from tok.render.common.markup import Html, chip, chips, concat, quiet, tag
from tok.render.common.round_trip import round_trip
from tok.tokenizer import Tokenizer


def before_and_after(source: Tokenizer, copy: Tokenizer | None, tokens: Sequence[AddedToken], text: str) -> Html:
    """A text under a tokenizer and under its copy with `tokens` added, once there is one."""

    def column(title: str, tokenizer: Tokenizer) -> Html:
        encoding = tokenizer.encode(text, parse_special=True)
        changes = [] if not tokenizer.has_ids else text_changes(text, tokenizer.decode(encoding.ids))
        return tag("section", tag("h4", title), token_strip(tokenizer, text, encoding), round_trip(changes))

    if copy is None:
        waiting = tag("section", tag("h4", "After"), quiet("Type a token above to see what it does."))
        return tag("div", column("Before", source), waiting, class_="pair")
    said: list[object] = ["Added:"]
    for token in tokens:
        said.append(chip(token.id, token.content.encode(), classes="special" if token.special else "added"))
        said.append("(its old id)" if source.has(token.id) else "")
    if {token.id for token in tokens}.isdisjoint(copy.encode(text, parse_special=True).ids):
        said.append("No new token is matched in this text.")
    return concat(tag("div", column("Before", source), column("After", copy), class_="pair"), tag("p", chips(*said)))
