"""One page of an encoding, drawn three ways: running text, words over their pieces, and ids."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tok.model.clusters import cluster_edges
from tok.model.encoding import Encoding, character_start
from tok.model.words import count
from tok.render.markup import Html, id_attribute, id_text, label_html, tag
from tok.render.running import RIGHT_TO_LEFT, Piece, running_view, text_html
from tok.tokenizer import Tokenizer

PAGE_TOKENS = 1000
# Chinese has no spaces, so a "word" is also closed after this many pieces.
_MOST_PIECES = 16
_LOOK_BACK = 200
_LEGEND = {
    "striped": "several tokens share one character",
    "byte": "a single byte",
    "special": "special token",
    "added": "added token",
    "unknown": "unknown",
    "missing": "no id in these files",
    "empty": "a token with no text of its own",
    "dropped": "dropped text",
    "differs": "cut differently in the other mode",
}


class Highlight(NamedTuple):
    running: Html
    words: Html
    ids: Html
    legend: Html


def page_count(encoding: Encoding) -> int:
    return max(1, -(-len(encoding) // PAGE_TOKENS))


def _page_start(data: bytes, encoding: Encoding, page: int) -> int:
    """The first token of a page. It is moved back to where a cluster starts, so that no page cuts one."""
    first = page * PAGE_TOKENS
    if first <= 0 or first >= len(encoding):
        return min(first, len(encoding))
    offset = encoding.spans[first][0]
    origin = character_start(data, max(0, offset - _LOOK_BACK))
    nearby = data[origin : character_start(data, offset + 8)].decode()
    edges = {origin + edge for edge in cluster_edges(nearby)[:-1]}
    candidates = range(first, max(first - _LOOK_BACK, 0), -1)
    return next((index for index in candidates if encoding.spans[index][0] in edges), first)


def page_range(text: str, encoding: Encoding, page: int) -> range:
    data = text.encode()
    return range(_page_start(data, encoding, page), _page_start(data, encoding, page + 1))


def highlight(
    tokenizer: Tokenizer, text: str, encoding: Encoding, page: int = 0, differing: Container[int] = ()
) -> Highlight:
    """`differing` holds the positions of the tokens to mark as cut differently in the other mode."""
    data = text.encode()
    shown = page_range(text, encoding, page)
    start = character_start(data, encoding.spans[shown.start][0]) if 0 < shown.start < len(encoding) else 0
    end = character_start(data, encoding.spans[shown.stop][0]) if shown.stop < len(encoding) else len(data)
    kind = cache(tokenizer.kind)
    pieces = [
        Piece(
            position,
            token_id := encoding.ids[position],
            tokenizer.bytes_at(encoding, position),
            min(encoding.spans[position][0], end) - start,
            min(encoding.spans[position][1], end) - start,
            "missing" if token_id is None else kind(token_id),
            position in differing,
        )
        for position in shown
    ]
    window = data[start:end]
    running = running_view(window.decode(), pieces)
    return Highlight(running, _words_view(window, pieces), _ids_view(pieces), _legend(running, pieces))


def strip(tokenizer: Tokenizer, text: str, encoding: Encoding) -> Html:
    """The running view alone, small and with nothing to click."""
    return tag("div", highlight(tokenizer, text, encoding).running, class_="running small whitespace")


def token_strip(tokenizer: Tokenizer, text: str, encoding: Encoding) -> Html:
    """The running view over its ids, with a count and a legend."""
    drawn = highlight(tokenizer, text, encoding)
    size = count(len(encoding), "token") + f", of which the first {PAGE_TOKENS:,} are drawn" * (
        page_count(encoding) > 1
    )
    return tag(
        "div",
        tag("div", drawn.running, class_="running small whitespace"),
        tag("div", tag("b", size), drawn.legend, class_="legend"),
        tag("div", drawn.ids, class_="ids"),
        class_="strip",
    )


def _words(data: bytes, pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    edges = set(cluster_edges(data.decode()))
    word: list[Piece] = []
    for piece in pieces:
        if word and piece.start in edges:
            last = word[-1]
            has_text = bool(data[word[0].start : last.end].strip(b" "))
            at_space = data[piece.start : piece.start + 1].isspace() or data[piece.start - 1 : piece.start].isspace()
            if (has_text and at_space) or "special" in (piece.kind, last.kind) or len(word) >= _MOST_PIECES:
                yield word
                word = []
        word.append(piece)
    if word:
        yield word


def _words_view(data: bytes, pieces: Sequence[Piece]) -> Html:
    out = []
    for word in _words(data, pieces):
        text = data[word[0].start : word[-1].end].decode("utf-8", "ignore").strip(" \t\r\n")
        direction = "rtl" if RIGHT_TO_LEFT.search(text) else "ltr"
        buttons = "".join(
            f'<button class="piece {piece.classes}" data-at="{piece.position}" tabindex="-1" '
            f'data-token-id="{id_attribute(piece.id)}">{label_html(piece.bytes)}<small>{id_text(piece.id)}</small></button>'
            for piece in word
        )
        out.append(
            f'<div class="word" dir="{direction}"><div class="whole">{text_html(text)}</div>'
            f'<div class="pieces">{buttons}</div></div>'
        )
    return Html("".join(out))


def _ids_view(pieces: Sequence[Piece]) -> Html:
    return Html(" ".join(f'<span class="id {p.classes}" data-at="{p.position}">{p.id}</span>' for p in pieces))


def _legend(running: str, pieces: Sequence[Piece]) -> Html:
    """Only the marks that this page uses."""
    used = {piece.kind for piece in pieces} | {"differs" for piece in pieces if piece.differs}
    used |= {"empty" for piece in pieces if piece.start == piece.end and piece.kind != "special"}
    used |= {"striped"} if '<span class="t striped' in running else set()
    used |= {"dropped"} if '<s class="dropped"' in running or "var(--dropped)" in running else set()
    keys = (
        tag("span", tag("span", "" if mark == "empty" else "ab", class_=f"t key {mark}", aria_hidden="true"), meaning)
        for mark, meaning in _LEGEND.items()
        if mark in used
    )
    return Html("".join(keys))
