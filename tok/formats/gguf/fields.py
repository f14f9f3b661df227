"""The tokenizer's keys in a GGUF header, read as llama.cpp reads them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from tok.core.errors import TokError
from tok.core.origin import Guess
from tok.core.text.wording import listed
from tok.core.vocabulary import BYTE, NORMAL, UNUSED

AGAIN = "Convert the model again with llama.cpp."
_TEMPLATE = "chat_template"


def _readable(text: str) -> str:
    r"""Bytes that are not UTF-8 are written out, as in `\xe0`."""
    return text.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


class Fields:
    """A key is given without its `tokenizer.ggml.` or `tokenizer.`."""

    def __init__(self, file: str, header: Mapping[str, Any]) -> None:
        self.file = file
        self._values = {
            _readable(key).removeprefix("tokenizer.").removeprefix("ggml."): (
                _readable(value) if isinstance(value, str) else value
            )
            for key, value in header.items()
            if key.startswith("tokenizer.")
        }
        self.model = str(self._values.get("model", ""))
        self.pre = "gemma4" if self.model == "gemma4" else str(self._values.get("pre", ""))
        self.model_name = str(header.get("general.name", "")).lower()
        self.architecture = str(header.get("general.architecture", ""))

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def switch(self, key: str, default: bool = False) -> bool:
        return bool(self._values.get(key, default))

    def text(self, key: str) -> str:
        return str(self._values.get(key, ""))

    def token_id(self, name: str, default: int | None = None) -> int | None:
        """The id that the header gives to `bos`, `unknown` and the like, or else the default, if a token has it."""
        given = self._values.get(f"{name}_token_id"), default
        return next((n for n in given if type(n) is int and 0 <= n < len(self.pieces)), None)

    def column(self, key: str, *kinds: type) -> list[Any]:
        """A list, which is empty if the header has none."""
        values = self._values.get(key, [])
        if not isinstance(values, list) or (values and type(values[0]) not in kinds):
            raise TokError(f"Its tokenizer.ggml.{key} is not a list of the right kind. {AGAIN}")
        return values

    def texts(self, key: str) -> list[str]:
        values = self.column(key, str)
        try:
            "".join(values).encode()
        except UnicodeEncodeError:
            return list(map(_readable, values))
        return values

    def _for_each_token(self, key: str, default: float, *kinds: type) -> list[Any]:
        values, size = self.column(key, *kinds), len(self.pieces)
        if 0 < len(values) < size:
            raise TokError(f"Its tokenizer.ggml.{key} is shorter than its list of {size:,} tokens. {AGAIN}")
        return values[:size] or [default] * size

    @cached_property
    def pieces(self) -> list[str]:
        """llama.cpp reads a token up to its first NUL, and gives a name to one that is empty."""
        if not (pieces := self.texts("tokens")):
            raise TokError(f"Its header lists no tokens. {AGAIN}")
        return [piece.partition("\0")[0] or f"[EMPTY_{n}]" for n, piece in enumerate(pieces)]

    @cached_property
    def types(self) -> list[int]:
        """A type that llama.cpp does not know counts as unused."""
        return [kind if NORMAL <= kind <= BYTE else UNUSED for kind in self._for_each_token("token_type", NORMAL, int)]

    @cached_property
    def scores(self) -> list[float]:
        return list(map(float, self._for_each_token("scores", 0, float, int)))

    def notes(self) -> list[str]:
        """On the tokens that are not spelled as the file spells them."""
        written = self.column("tokens", str)
        changed = [n for n, piece in enumerate(self.pieces) if piece != written[n]]
        notes = []
        if empty := [n for n in changed if written[n][:1] in ("", "\0")]:
            notes.append(f"As in llama.cpp, an empty token is named [EMPTY_id]. These ids are empty: {listed(empty)}.")
        if broken := [n for n in changed if "\0" not in written[n] and written[n]]:
            notes.append(Guess(f"Tokens that are not UTF-8 are assumed to be escaped, as \\xe0: ids {listed(broken)}."))
        return notes

    def config(self) -> dict[str, Any]:
        """Every key that is not a list. Several chat templates are put together, by name."""
        config = {key: value for key, value in self._values.items() if not isinstance(value, list)}
        keys = [key for key in config if key.startswith(f"{_TEMPLATE}.")]
        if named := {key.removeprefix(f"{_TEMPLATE}."): config.pop(key) for key in keys}:
            config[_TEMPLATE] = ({"default": config[_TEMPLATE]} if _TEMPLATE in config else {}) | named
        return config
