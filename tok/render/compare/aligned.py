"""One text under several tokenizers: a block for each word, with a row for each tokenizer."""

from collections.abc import Sequence

from tok.analysis.compare.alignment import Block, Cell, blocks, boundaries
from tok.analysis.text.corpus import LOSSY_FROM
from tok.analysis.text.coverage import lost_share
from tok.core.encoding import Encoding
from tok.core.text.wording import count
from tok.render.common.markup import Html, class_list, concat, id_attribute, id_text, join, label_html, tag
from tok.render.common.running import has_right_to_left, text_html
from tok.render.common.tokens import kind_of
from tok.sources.titles import title
from tok.tokenizer import Tokenizer

Encodings = Sequence[tuple[Tokenizer, Encoding]]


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


def _block(encodings: Encodings, block: Block) -> Html:
    cells = (
        _cell(*pair, cell, row)
        for row, (pair, own) in enumerate(zip(encodings, block.rows, strict=True), start=2)
        for cell in own
    )
    return tag(
        "div",
        tag("span", text_html(block.text.strip(" ").replace("\n", "↵")), class_="source"),
        *cells,
        class_=class_list("block", closed=block.ends_shared),
        style=f"grid-template-columns:repeat({block.columns},auto)",
        dir="rtl" if has_right_to_left(block.text) else "ltr",
    )


def aligned(encodings: Encodings, text: str, part: slice) -> Html:
    """Every line of blocks is as high as the next, so the names at the side can simply repeat."""
    first, last = len(text[: part.start].encode()), len(text[: part.stop].encode())
    drawn = [_block(encodings, block) for block in blocks(text, [encoding for _, encoding in encodings], first, last)]
    names = join(tag("span", title(tokenizer.name), title=tokenizer.name) for tokenizer, _ in encodings)
    keys = {"shared": "all split it like this", "c0": "they differ here", "c1 unknown": "unknown, or no id"}
    return concat(
        tag(
            "div",
            tag("div", *[tag("div", tag("span"), names)] * len(drawn), class_="names", aria_hidden="true"),
            tag("div", *drawn, class_="blocks"),
            class_="aligned",
            style=f"--rows:{len(encodings) + 1}",
        ),
        tag(
            "div",
            *(tag("span", tag("span", "ab", class_=f"piece key {mark}"), words) for mark, words in keys.items()),
            tag("span", "A heavy line is a boundary that all share. A gap is text that was dropped."),
            class_="legend",
        ),
    )


def counts(encodings: Encodings, text: str) -> Html:
    """One that loses text is never called the shortest."""
    data = text.encode()
    lost = [lost_share(tokenizer, text, encoding) for tokenizer, encoding in encodings]
    sizes = [len(encoding) for _, encoding in encodings]
    fewest = min((size for size, share in zip(sizes, lost, strict=True) if share < LOSSY_FROM), default=None)
    items = []
    for (tokenizer, _), size, share in zip(encodings, sizes, lost, strict=True):
        remark = (
            tag("span", f"⚠ loses {share:.0%}", class_="bad")
            if share >= LOSSY_FROM
            else ("★\u00a0fewest" if size == fewest else "")
        )
        items.append(
            tag("div", tag("small", title(tokenizer.name)), tag("b", count(size, "token")), " ", remark, class_="card")
        )
    own = [boundaries(data, encoding) for _, encoding in encodings]
    summary = f"{len(set.intersection(*own)):,} of {len(set.union(*own)):,}"
    items.append(tag("div", tag("small", "Boundaries that all share"), tag("b", summary), class_="card"))
    return tag("div", *items, class_="tallies", aria_live="polite")
