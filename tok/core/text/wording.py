"""Small helpers for the sentences in notes and errors."""

from collections.abc import Iterable, Sequence

from tok.core.text.labels import label_parts, printable, with_dotted_circles


def count(number: int, noun: str, plural: str = "") -> str:
    """
    >>> count(1, "token"), count(2500, "token"), count(0, "entry", "entries")
    ('1 token', '2,500 tokens', '0 entries')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """
    >>> listed("abc"), listed("abcdef", most=2)
    ('a, b and c', 'a, b and 4 more')
    """
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shorten(text: str, most: int = 40) -> str:
    """
    >>> shorten("abcdef", 4)
    'abc…'
    """
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(token: str | bytes, most: int = 40) -> str:
    r"""A token or a short text, as a sentence names it.

    >>> quoted(" a\n"), quoted(b"\xe0"), quoted(" ाल")
    ('“␣a↵”', '“‹E0›”', '“␣◌ाल”')
    """
    data = token if isinstance(token, bytes) else token[: most + 1].encode("utf-8", "backslashreplace")
    parts = with_dotted_circles(label_parts(data[: 4 * most + 4]))
    return f"“{shorten(''.join(map(str, parts)), most)}”"


def distinct_names(short: Sequence[str], long: Sequence[str]) -> list[str]:
    """Each short name, or the long one where two short ones are the same.

    >>> distinct_names(["a", "a", "b"], ["1/a", "2/a", "1/b"])
    ['1/a', '2/a', 'b']
    """
    return [name if short.count(name) == 1 else other for name, other in zip(short, long, strict=True)]


def and_more(total: int, shown: int) -> str:
    """
    >>> and_more(7, 5), and_more(5, 5)
    (' and 2 more', '')
    """
    return f" and {total - shown:,} more" if total > shown else ""


def echoed(value: object, most: int = 40) -> str:
    """What a user gave, as a message repeats it. Unlike in a token, a space stays a space."""
    return f"“{shorten(printable(str(value)), most)}”"
