"""Which writing system a token belongs to."""

import unicodedata
from functools import cache

from fontTools import unicodedata as unicode_scripts

PARTIAL = "Partial character"
MARKUP = "Special or added"
_NO_LETTERS = ("Digits", "Punctuation, symbols", "Whitespace")
NOT_SCRIPTS = (*_NO_LETTERS, PARTIAL, MARKUP)


@cache
def script_of_character(character: str) -> str:
    code = unicode_scripts.script(character)
    if code not in ("Zyyy", "Zinh", "Zzzz"):
        return "Han (Chinese)" if code == "Hani" else str(unicode_scripts.script_name(code, code))
    return _NO_LETTERS[2 if character.isspace() else 0 if unicodedata.category(character)[0] == "N" else 1]


def script_of(data: bytes) -> str:
    r"""The script of the first character that has one.

    >>> script_of(b" the"), script_of("ने".encode() + b"\xe0\xa4"), script_of(b" 42."), script_of(b" \xe0\xa4")
    ('Latin', 'Devanagari', 'Digits', 'Partial character')
    """
    text = data.decode("utf-8", "ignore")
    for character in text:
        if (script := script_of_character(character)) not in _NO_LETTERS:
            return script
    if len(text.encode()) < len(data):
        return PARTIAL
    found = set(map(script_of_character, text))
    return next((name for name in _NO_LETTERS if name in found), _NO_LETTERS[2])
