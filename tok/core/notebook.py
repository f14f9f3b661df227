"""Lets a result draw itself in a notebook. `tok/__init__.py` supplies the drawing, which is a higher layer's job."""

from collections.abc import Callable, Sequence
from reprlib import Repr
from typing import Any, ClassVar, Self

_SHORT = Repr()
_SHORT.maxlist, _SHORT.maxother = 50, 80


class Drawable:
    """Remembers the tokenizer and text that it came from. They are no part of its value, and are not pickled."""

    draw: ClassVar[Callable[[Any, Any, str], str]]
    """Gives the HTML of a result, from it, its tokenizer and its text."""

    def made_by(self, tokenizer: object, text: str) -> Self:
        vars(self)["_made_by"] = tokenizer, text
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_made_by"}

    def _short(self, **lists: Sequence[object]) -> str:
        """A `repr` that a notebook can store and a terminal can print, however long the text."""
        shown = (f"{name}={_SHORT.repr(items)}" for name, items in lists.items())
        return f"{type(self).__name__}({', '.join(shown)})"

    def _repr_html_(self) -> str | None:
        made_by = vars(self).get("_made_by")
        return Drawable.draw(self, *made_by) if made_by else None
