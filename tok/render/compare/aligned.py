"""One text under several tokenizers: a block for each word, with a row for each tokenizer."""

from collections.abc import Collection, Sequence

from tok.analysis.compare.alignment import Block, Cell, blocks, boundaries
from tok.analysis.text.coverage import lost_share
from tok.core.encoding import Encoding
from tok.core.text.wording import and_more, count, shorten
from tok.render.common.markup import Html, class_list, concat, id_attribute, id_text, inline, join, label_html, tag
from tok.render.common.running import has_right_to_left, text_html
from tok.render.common.tokens import kind_of
from tok.render.compare.metrics import whole_percent
from tok.render.compare.scrolling import with_scroll_hint
from tok.sources.titles import title
from tok.tokenizer import Tokenizer

Encodings = Sequence[tuple[Tokenizer, Encoding]]
_MOST_NAMED = 3


def _cell(tokenizer: Tokenizer, encoding: Encoding, cell: Cell, row: int) -> Html:
    token_id = encoding.ids[cell.position]
    marks = {"shared": cell.is_shared, "starts_earlier": cell.starts_earlier, "ends_later": cell.ends_later}
    return tag(
        "span",
        "" if cell.starts_earlier else label_html(tokenizer.bytes_at(encoding, cell.position)),
        class_=class_list(f"piece c{cell.position % 2} {kind_of(tokenizer, token_id)}", **marks),
        style=f"grid-area:{row}/{cell.start + 1}/auto/{cell.end + 1}",
        title=id_text(token_id),
        data_token_id=id_attribute(token_id),
    )


def _block(encodings: Encodings, block: Block, lost: Collection[str]) -> Html:
    cells = (
        _cell(*pair, cell, row)
        for row, (pair, own) in enumerate(zip(encodings, block.rows, strict=True), start=2)
        for cell in own
    )
    is_lost = any(item in lost for item in (*block.text, block.text.strip()))
    return tag(
        "div",
        tag("span", text_html(block.text.strip(" ").replace("\n", "↵")), class_=class_list("source", lost=is_lost)),
        *cells,
        class_=class_list("block", closed=block.ends_shared),
        style=f"grid-template-columns:repeat({block.columns},auto)",
        dir="rtl" if has_right_to_left(block.text) else "ltr",
    )


def aligned(encodings: Encodings, text: str, part: slice, lost: Collection[str]) -> Html:
    """Every line of blocks is as high as the next, so the names at the side can simply repeat."""
    first, last = len(text[: part.start].encode()), len(text[: part.stop].encode())
    drawn = [
        _block(encodings, block, lost) for block in blocks(text, [encoding for _, encoding in encodings], first, last)
    ]
    names = join(tag("span", title(tokenizer.name), title=tokenizer.name) for tokenizer, _ in encodings)
    keys = {"shared": "all split it like this", "c0": "they differ here", "c1 unknown": "unknown, or no id"}
    picture = tag(
        "div",
        tag("div", *[tag("div", tag("span"), names)] * len(drawn), class_="names", aria_hidden="true"),
        tag("div", *drawn, class_="blocks"),
        class_="aligned",
        tabindex=0,
        style=f"--rows:{len(encodings) + 1}",
    )
    return concat(
        with_scroll_hint(picture),
        tag(
            "div",
            *(tag("span", tag("span", "ab", class_=f"piece key {mark}"), words) for mark, words in keys.items()),
            tag("span", tag("span", "ab", class_="lost"), " some of it is lost") if lost else "",
            tag("span", "A heavy line is a boundary that all share. A gap is text that was dropped."),
            class_="legend",
        ),
    )


def _warning(tokenizer: Tokenizer, text: str, encoding: Encoding, lost: Sequence[str]) -> Html:
    if not tokenizer.has_model:
        return tag("span", "⚠ no model file", class_="bad")
    share = lost_share(tokenizer, text, encoding)
    named = join((inline(shorten(item, 12).encode()) for item in lost[:_MOST_NAMED]), " ")
    amount = f"{whole_percent(share)}: " if share else ""
    return tag("span", f"⚠ loses {amount}", named, and_more(len(lost), _MOST_NAMED), class_="bad")


def counts(encodings: Encodings, text: str, lost: Sequence[Sequence[str]]) -> Html:
    """`lost` is what each loses. The star goes to the shortest of those that lose nothing, unless all of them tie."""
    sizes = [len(encoding) for _, encoding in encodings]
    fewest = min((size for size, own in zip(sizes, lost, strict=True) if not own), default=0)
    has_winner = bool(text.strip()) and (len(set(sizes)) > 1 or any(lost))
    star = tag("span", "★ fewest" if fewest == min(sizes) else "★ fewest with no loss", class_="together")
    items = []
    for (tokenizer, encoding), size, own in zip(encodings, sizes, lost, strict=True):
        remark = _warning(tokenizer, text, encoding, own) if own else star if has_winner and size == fewest else ""
        items.append(
            tag("div", tag("small", title(tokenizer.name)), tag("b", count(size, "token")), " ", remark, class_="card")
        )
    data = text.encode()
    edges = [boundaries(data, encoding) for _, encoding in encodings]
    summary = f"{len(set.intersection(*edges)):,} of {len(set.union(*edges)):,}"
    items.append(tag("div", tag("small", "Boundaries that all share"), tag("b", summary), class_="card"))
    return tag("div", *items, class_="tallies", aria_live="polite")
