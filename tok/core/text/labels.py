"""How a token's bytes are shown. A label is for the eye, and is never a token's identity."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import regex

_SYMBOLS = {" ": "␣", "\t": "⇥", "\n": "↵", "\x7f": "␡"}
_NAMES = {
    "\u00a0": "NBSP",
    "\u00ad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\ufe0f": "VS16",
    "\ufeff": "BOM",
}
# Characters that print as nothing, or as a box. A real U+FFFD is among them, lest it pass for a decoding fault.
INVISIBLE = r"[\p{Cc}\p{Cf}\p{Z}\p{Co}\p{Cn}\p{Default_Ignorable_Code_Point}\ufffd]"
# "surrogateescape" turns each byte that is not UTF-8 into one of U+DC80 to U+DCFF.
_NOT_TEXT = regex.compile(rf"([\udc80-\udcff]+)|({INVISIBLE})")
_CONTROLS = regex.compile(r"[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}\ufffe\uffff]")
_MARK = regex.compile(r"\p{M}")
_STAND_IN = regex.compile(r"‹([^‹›]{1,800})›|[␀-␟␡␣⇥↵]|◌(?=\p{M})")
# A dotted circle is drawn under a mark that has no letter, and so comes along when a label is copied.
_MEANINGS = {
    **{chr(0x2400 + code): chr(code) for code in range(0x20)},
    **{symbol: character for character, symbol in _SYMBOLS.items()},
    **{f"‹{name}›": character for character, name in _NAMES.items()},
    "‹empty›": "",
    "◌": "",
}


class Part(NamedTuple):
    """A run of a label. `hex` is leftover bytes; `symbol` and `name` stand for an invisible character."""

    kind: Literal["text", "hex", "symbol", "name"]
    text: str

    def __str__(self) -> str:
        return f"‹{self.text}›" if self.kind in ("hex", "name") else self.text


def hex_bytes(data: bytes) -> str:
    """
    >>> hex_bytes("न".encode())
    'E0 A4 A8'
    """
    return data.hex(" ").upper()


def stand_in(character: str) -> Part:
    """What is drawn for one invisible character."""
    if character in _SYMBOLS:
        return Part("symbol", _SYMBOLS[character])
    if character < " ":
        return Part("symbol", chr(0x2400 + ord(character)))
    return Part("name", _NAMES.get(character, f"U+{ord(character):04X}"))


def label_parts(data: bytes) -> list[Part]:
    """Whole characters as text, leftover bytes as hex, and a stand-in for each invisible character."""
    text = data.decode("utf-8", "surrogateescape")
    parts = []
    position = 0
    for match in _NOT_TEXT.finditer(text):
        if match.start() > position:
            parts.append(Part("text", text[position : match.start()]))
        if match[1]:
            parts.append(Part("hex", hex_bytes(match[1].encode("utf-8", "surrogateescape"))))
        else:
            parts.append(stand_in(match[2]))
        position = match.end()
    if position < len(text):
        parts.append(Part("text", text[position:]))
    return parts or [Part("name", "empty")]


def with_dotted_circles(parts: list[Part]) -> list[Part]:
    """A mark with no letter sits on a dotted circle. No font can put it on a stand-in, and both would show as boxes."""
    return [Part("text", "◌" + part.text) if part.kind == "text" and _MARK.match(part.text) else part for part in parts]


def label(data: bytes) -> str:
    r"""
    >>> label("ने".encode() + b"\xe0\xa4")
    'ने‹E0 A4›'
    >>> label(b" the\n"), label("\u200d".encode()), label(b"")
    ('␣the↵', '‹ZWJ›', '‹empty›')
    """
    return "".join(map(str, label_parts(data)))


def visible(text: str) -> str:
    """The label of a piece of text."""
    return label(text.encode("utf-8", "backslashreplace"))


def from_symbols(typed: str) -> str:
    r"""Undo the symbols of a label, for a box in which a line feed or a tab cannot be typed.

    >>> from_symbols("␣a↵")
    ' a\n'
    """
    return typed.translate({ord(symbol): character for character, symbol in _SYMBOLS.items()})


def _undo_stand_ins(typed: str, write: Callable[[str], str]) -> str:
    """Put `write` of what each stand-in means in its place. Leftover bytes come as "surrogateescape" has them."""

    def undone(match: regex.Match[str]) -> str:
        if match[0] in _MEANINGS:
            return write(_MEANINGS[match[0]])
        if regex.fullmatch(r"(?i)[0-9A-F]{2}( ?[0-9A-F]{2})*", match[1]):
            return write(bytes.fromhex(match[1]).decode("utf-8", "surrogateescape"))
        if regex.fullmatch(r"(?i)U\+(?!D[89A-F]..$)(10|0?[1-9A-F])?[0-9A-F]{4}", match[1]):
            return write(chr(int(match[1][2:], 16)))
        return match[0]

    return _STAND_IN.sub(undone, typed)


def from_label(typed: str) -> bytes:
    r"""The bytes that a label stands for. Whatever is not a stand-in stays as it is.

    >>> from_label("␣a↵"), from_label("‹e0 A4›‹ZWJ›"), from_label("‹oui›").decode()
    (b' a\n', b'\xe0\xa4\xe2\x80\x8d', '‹oui›')
    """
    return _undo_stand_ins(typed.encode("utf-8", "replace").decode(), str).encode("utf-8", "surrogateescape")


def pattern_from_label(pattern: str) -> str:
    r"""A regular expression whose stand-ins match what they stand for, in bytes decoded with "surrogateescape".

    >>> pattern_from_label("^␣the[↵⇥]")
    '^\\ the[\\\n\\\t]'
    """
    return _undo_stand_ins(pattern, regex.escape)


def printable(text: str) -> str:
    r"""Prose with stand-ins for control characters, so that it cannot steer a terminal or reorder a line.

    >>> printable("a b\x1b[31m")
    'a b␛[31m'
    """
    return _CONTROLS.sub(lambda match: str(stand_in(match[0])), text)
