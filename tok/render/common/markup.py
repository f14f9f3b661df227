"""The small pieces that the HTML views share. Every text from a file or a user is escaped here."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from html import escape

from tok.core.text.labels import Part, hex_bytes, label_parts, printable, with_dotted_circles

COLOURS = 6
NO_ID = "no id"
_LONGEST_LABEL = 240
_MOST_BYTES = 48
_SPACE = '<span class="symbol" dir="ltr">␣</span>'


class Html(str):
    """Markup that is already safe. A plain `str` is escaped wherever this module takes either."""


def text(value: object) -> Html:
    return value if isinstance(value, Html) else Html(_safe(value))


def _safe(value: object) -> str:
    """As `text`. A page has thousands of these at each keystroke, and most need no change."""
    if isinstance(value, Html):
        return value
    written = str(value)
    return written if written.isalnum() else escape(written if written.isprintable() else printable(written))


@cache
def _attribute_name(key: str) -> str:
    return key.rstrip("_").replace("_", "-")


def join(parts: Iterable[object], separator: str = "") -> Html:
    return Html(separator.join(map(_safe, parts)))


def concat(*parts: object) -> Html:
    return Html("".join(map(_safe, parts)))


def tag(name: str, *children: object, **attributes: object) -> Html:
    """
    >>> tag("b", "<s>", class_="x", data_id=1)
    '<b class="x" data-id="1">&lt;s&gt;</b>'
    """
    written = [f' {_attribute_name(key)}="{_safe(value)}"' for key, value in attributes.items() if value is not None]
    return Html(f"<{name}{''.join(written)}>{''.join(map(_safe, children))}</{name}>")


def class_list(always: str, **conditions: object) -> str:
    """
    >>> class_list("node", root=True, ends_later=True, partial=False)
    'node root ends-later'
    """
    return " ".join([always, *(name.replace("_", "-") for name, holds in conditions.items() if holds)])


def shown_parts(data: bytes) -> list[Part]:
    """A label's parts for drawing: a long one is shortened, and a mark with no letter sits on a dotted circle."""
    parts = label_parts(data) if len(data) <= _LONGEST_LABEL else [*label_parts(_head(data)), Part("symbol", "…")]
    return with_dotted_circles(parts)


def _head(data: bytes) -> bytes:
    end = _LONGEST_LABEL
    while data[end] & 0xC0 == 0x80 and end > _LONGEST_LABEL - 3:
        end -= 1
    return data[:end]


def label_html(data: bytes) -> Html:
    return _label_html(data[: _LONGEST_LABEL + 1])


@lru_cache(maxsize=8192)
def _label_html(data: bytes) -> Html:
    if data.removeprefix(b" ").isalnum() and len(data) <= _LONGEST_LABEL:  # Most English tokens.
        return Html(f'<bdi class="label">{data.decode().replace(" ", _SPACE)}</bdi>')
    return parts_html(shown_parts(data))


def parts_html(parts: Iterable[Part]) -> Html:
    """A part holds no control character, so it needs only escaping."""
    runs = (escape(own) if kind == "text" else f'<span class="{kind}" dir="ltr">{own}</span>' for kind, own in parts)
    return Html(f'<bdi class="label">{"".join(runs)}</bdi>')


def bytes_html(data: bytes) -> Html:
    return tag("code", hex_bytes(data[:_MOST_BYTES]), " …" if len(data) > _MOST_BYTES else "")


def inline(data: bytes, **attributes: object) -> Html:
    """A token or a short text, boxed within a sentence."""
    return tag("span", label_html(data), **{"class_": "inline", **attributes})


def id_text(token_id: int | None) -> str:
    return NO_ID if token_id is None else str(token_id)


def id_caption(token_id: int | None, rank: int | None = None) -> str:
    return (NO_ID if token_id is None else f"id {token_id}") + ("" if rank is None else f", rank {rank}")


def id_attribute(token_id: int | None) -> str:
    """The value of `data-token-id`, which is empty for a character with no id."""
    return "" if token_id is None else str(token_id)


def chip(token_id: int | None, data: bytes, *, classes: str = "", opens: bool = False) -> Html:
    """A token as its label and its id. One that `opens` is a button that leads to the token's tree."""
    return _chip(token_id, data[: _LONGEST_LABEL + 1], classes, opens and token_id is not None)


@lru_cache(maxsize=8192)
def _chip(token_id: int | None, data: bytes, classes: str, is_button: bool) -> Html:
    return tag(
        "button" if is_button else "span",
        label_html(data),
        tag("small", id_text(token_id)),
        class_=f"chip {classes}".strip(),
        data_token_id=id_attribute(token_id),
        data_open=token_id if is_button else None,
        title="Draw this token's tree" if is_button else None,
    )


def chips(*children: object) -> Html:
    """Tokens in a row that wraps."""
    return tag("span", *children, class_="chips")


def pending(sentence: str) -> Html:
    """Stands in the place of what is still being worked out for a long text."""
    return tag("span", sentence, class_="pending")


def quiet(sentence: object) -> Html:
    """A paragraph that stays in the background."""
    return tag("p", sentence, class_="quiet")


def number(value: float | None) -> str:
    """
    >>> number(-7.0), number(-3.14159), number(250000), number(-1e9), number(None), number(-0.0)
    ('-7', '-3.142', '250,000', '-1e+09', '–', '0')
    """
    if value is None or value != value:
        return "–"
    if abs(value) >= 1e8:
        return f"{value:.3g}"
    return f"{int(value):,}" if value == int(value) else f"{value:,.3f}"


def score_text(score: float) -> str:
    return f"{score:.2f}".replace("-", "−") if abs(score) < 1e6 else f"{score:.1e}"


def table(headings: Sequence[object], rows: Iterable[Sequence[object]], *, numeric: Iterable[int] = ()) -> Html:
    """`numeric` lists the columns that are aligned right."""
    right = dict.fromkeys(numeric, ' class="num"')

    def cells(name: str, values: Sequence[object]) -> Html:
        written = [f"<{name}{right.get(i, '')}>{_safe(value)}</{name}>" for i, value in enumerate(values)]
        return Html(f"<tr>{''.join(written)}</tr>")

    body = tag("tbody", *(cells("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", cells("th", headings)), body), class_="table", tabindex=0)


def facts(pairs: Iterable[tuple[str, object]]) -> Html:
    return tag("dl", *(concat(tag("dt", name), tag("dd", value)) for name, value in pairs))
