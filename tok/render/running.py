"""The running view: the text as it reads, with each token's colour behind it.

A span never ends inside a grapheme cluster, because that would break Devanagari and emoji. A cluster that holds
several tokens is striped instead, and spans stay inline so that Arabic letters still join.
"""

from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from tok.model.clusters import CLUSTER
from tok.model.labels import INVISIBLE, stand_in
from tok.render.markup import COLOURS, Html, id_attribute, label_html

RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"[\p{Bidi_Class=L}\p{Bidi_Class=EN}\p{Bidi_Class=AN}]")
# Joiners, variation selectors and emoji tags do their work inside a cluster, so there they are left alone.
_HIDDEN = regex.compile(
    rf"(?V1)[{INVISIBLE}--[\p{{Cn}}\p{{Grapheme_Extend}}\u200c\u200d]]|(?<![^\p{{Z}}\p{{C}}]|[\U000e0020-\U000e007e]){INVISIBLE}"
)
_LONGEST_RUN = 2000
_DROPPED = -1
_SPACE = '<span class="ws sp"> </span>'


class Piece(NamedTuple):
    """One token of a page, with its span in that page's text."""

    position: int
    """Among all the tokens of the text."""
    id: int | None
    bytes: bytes
    start: int
    end: int
    kind: str
    """Its kind, or `missing` where it has no id."""
    differs: bool

    @property
    def classes(self) -> str:
        return f"c{self.position % COLOURS} {self.kind}" + " differs" * self.differs


def _stand_in(match: regex.Match[str]) -> str:
    character = match[0]
    if character == " ":
        return _SPACE
    if character == "\t":
        return '<span class="ws tab">\t</span>'
    if character == "\n":
        return '<span class="ws nl"></span>\n'
    part = stand_in(character)
    return f'<span class="{part.kind}" dir="ltr">{part.text}</span>'


def text_html(text: str) -> Html:
    """Text as it reads, with something to see for each invisible character."""
    if text.isascii() and len(text) <= _LONGEST_RUN and text.removeprefix(" ").isalnum():  # Most words.
        return Html(_SPACE + text[1:] if text[0] == " " else text)
    if len(text) > _LONGEST_RUN:
        omitted = f'<span class="name" dir="ltr">{len(text) - _LONGEST_RUN:,} more characters</span>'
        return Html(text_html(text[:_LONGEST_RUN]) + omitted)
    return Html(_HIDDEN.sub(_stand_in, escape(text, quote=False)))


def _units(text: str, pieces: Sequence[Piece]) -> Iterator[str]:
    """The text's clusters, except that ASCII between two tokens' edges, which nothing can share, comes whole."""
    data = text.encode()
    edges = {edge for piece in pieces for edge in (piece.start, piece.end) if 0 < edge < len(data)}
    clean = (edge for edge in edges if (pair := data[edge - 1 : edge + 1]).isascii() and pair != b"\r\n")
    for start, end in pairwise(sorted({0, len(data), *clean})):
        stretch = data[start:end].decode()
        yield from [stretch] if stretch.isascii() and "\r\n" not in stretch else CLUSTER.findall(stretch)


def _owners(text: str, pieces: Sequence[Piece]) -> Iterator[tuple[tuple[int, ...], int, str]]:
    """Each cluster, with the pieces that share it (_DROPPED for bytes that none has) and its byte offset."""
    filled = [index for index, piece in enumerate(pieces) if piece.end > piece.start]
    cursor = start = 0
    for cluster in _units(text, pieces):
        end = start + len(cluster.encode())
        owners = []
        covered = start
        while cursor < len(filled) and (piece := pieces[filled[cursor]]).start < end:
            if piece.start > covered:
                owners.append(_DROPPED)
            owners.append(filled[cursor])
            covered = piece.end
            if piece.end > end:
                break
            cursor += 1
        if covered < end:
            owners.append(_DROPPED)
        yield tuple(owners), start, cluster
        start = end


def _marker(piece: Piece) -> str:
    """A token with no text under it: an inserted special, a dummy space, or a by-product of the normalizer."""
    inner = label_html(piece.bytes) if piece.kind == "special" else ""
    return (
        f'<span class="t empty {piece.classes}" data-at="{piece.position}" data-token-id="{id_attribute(piece.id)}" '
        f'title="A token with no text of its own">{inner}</span>'
    )


def _striped(owners: Sequence[Piece | None], content: str, right_to_left: bool) -> str:
    width = 100 / len(owners)
    fills = ["dropped" if piece is None else f"c{piece.position % COLOURS}" for piece in owners]
    stripes = ",".join(f"var(--{fill}) {n * width:.1f}% {(n + 1) * width:.1f}%" for n, fill in enumerate(fills))
    real = [piece for piece in owners if piece]
    marks = {piece.kind for piece in real} - {"normal"} | {"differs" for piece in real if piece.differs}
    classes = " ".join(
        ["t striped", *sorted(marks), *["rtl"] * right_to_left, *["dropped"] * (len(real) < len(owners))]
    )
    return (
        f'<span class="{classes}" data-at="{" ".join(str(piece.position) for piece in real)}" '
        f'style="--stripes:linear-gradient(to {"left" if right_to_left else "right"},{stripes})">{content}</span>'
    )


def running_view(text: str, pieces: Sequence[Piece]) -> Html:
    markers = [piece for piece in reversed(pieces) if piece.start == piece.end]
    out = []
    right_to_left = False
    # Clusters join into one span only where a single token, or none, has them.
    runs = groupby(_owners(text, pieces), key=lambda item: (item[0], item[1] if len(item[0]) > 1 else 0))
    for (owners, _), run in runs:
        clusters = list(run)
        start, content = clusters[0][1], "".join(cluster for _, _, cluster in clusters)
        while markers and markers[-1].start <= start:
            out.append(_marker(markers.pop()))
        if RIGHT_TO_LEFT.search(content) or _LEFT_TO_RIGHT.search(content):
            right_to_left = RIGHT_TO_LEFT.search(content) is not None
        inner = text_html(content)
        if len(owners) > 1:
            out.append(_striped([None if n == _DROPPED else pieces[n] for n in owners], inner, right_to_left))
        elif owners == (_DROPPED,):
            out.append(f'<s class="dropped" title="Dropped: no token holds this">{inner}</s>')
        else:
            piece = pieces[owners[0]]
            edge = (" starts rtl" if right_to_left else " starts") if piece.start == start else ""
            out.append(
                f'<span class="t {piece.classes}{edge}" data-at="{piece.position}" '
                f'data-token-id="{id_attribute(piece.id)}">{inner}</span>'
            )
    return Html("".join([*out, *map(_marker, reversed(markers))]))
