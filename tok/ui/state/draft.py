"""What a visitor types: the text of an editor, or a list of rows. Whatever the app replaces can be brought back."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Protocol, TypeVar

from pydantic import Field

MOST_KEPT = 20
MOST_ROWS = 30


@dataclass
class Draft:
    """The text of an editor. The fields that are not compared only keep the browser and the server in step."""

    text: str
    kept: list[str] = field(default_factory=list)
    """The visitor's own texts that the app has replaced, with the latest last."""
    is_typed: bool = False
    """True if the text is the visitor's own, and not a sample or a link's."""
    turns: int = field(default=0, compare=False)
    """How many of the kept texts wait at the far end, while the visitor looks through the others."""
    id: str = field(default_factory=lambda: secrets.token_hex(6), compare=False)
    replacements: int = field(default=0, compare=False)
    stamp: int = field(default=0, compare=False)
    """Of the last keystroke that was taken."""
    caret: Annotated[int | None, Field(exclude=True)] = field(default=None, compare=False)
    """In UTF-16 units, as the browser counts."""
    just_typed: Annotated[bool, Field(exclude=True)] = field(default=False, compare=False)

    @property
    def revision(self) -> str:
        """It changes whenever the app replaces the text. No two drafts share one, so a late keystroke finds its own."""
        return f"{self.id}-{self.replacements}"

    def completed(self, typed: dict[str, Any]) -> dict[str, Any] | None:
        """What the browser sent, with its whole text. None if it is an edit of another text than this one.

        >>> draft = Draft("a 😀 b", stamp=5)
        >>> edit = {"base": 5, "start": 2, "end": 4, "text": "new", "stamp": 6, "revision": draft.revision}
        >>> draft.completed(edit)["text"], draft.completed(edit | {"base": 4})
        ('a new b', None)
        """
        stamp, text = self.stamp, self.text
        if "base" not in typed or typed["stamp"] <= stamp:  # `take` passes over one that has come already.
            return typed
        if (typed["base"], typed["revision"]) != (stamp, self.revision):
            return None
        units = text.encode("utf-16-le")
        head, tail = (part.decode("utf-16-le") for part in (units[: 2 * typed["start"]], units[2 * typed["end"] :]))
        return typed | {"text": head + typed["text"] + tail}

    @property
    def caret_place(self) -> int:
        """In characters. It is 0 where nothing has been typed."""
        if self.text.isascii() or not self.caret:
            return self.caret or 0
        return len(self.text.encode("utf-16-le")[: 2 * self.caret].decode("utf-16-le", "ignore"))

    def moved_caret(self) -> int | None:
        """`caret_place`, once after each keystroke, for a page that turns to what is being typed."""
        place, self.caret = None if self.caret is None else self.caret_place, None
        return place

    def take(self, typed: object) -> bool:
        """Take what the browser sent. False if it is another editor's, or was typed over a text since replaced."""
        match typed:
            case {"text": str(text), "revision": str(revision), "stamp": int(stamp), "caret": int(caret)}:
                owner, _, number = revision.partition("-")
            case _:
                return False
        if owner != self.id or not number.isdecimal():
            return False
        if stamp > self.stamp:
            if int(number) < self.replacements:
                self.stamp = stamp
                self.keep(text)
                return False
            if int(number) > self.replacements:  # The browser has outlived a server, and saw a later replacement.
                self.swap_in(text)
            self.text, self.replacements, self.caret, self.is_typed = text, int(number), max(0, caret), True
            self.stamp = stamp  # Last, so that a picture with this stamp is of this text.
        return revision == self.revision

    def keep(self, text: str) -> None:
        self._end_turns()
        if text.strip() and text != self.text:
            self.kept = [*(other for other in self.kept if other != text), text][-MOST_KEPT:]

    def swap_in(self, text: str, *, is_typed: bool = False) -> None:
        """Show another text, and keep the visitor's own."""
        if text == self.text:
            self.is_typed |= is_typed
            return
        old, was_typed = self.text, self.is_typed
        self.text, self.is_typed = text, is_typed or text in self.kept
        self.replacements, self.just_typed, self.caret = self.replacements + 1, False, None
        self._end_turns()
        self.kept = [other for other in self.kept if other != text]
        if was_typed:
            self.keep(old)

    def bring_back(self) -> None:
        """The latest kept text. The one that it replaces goes to the far end, so that each gets its turn."""
        if self.kept:
            *others, latest = self.kept
            waiting = [self.text] if self.is_typed and self.text.strip() and self.text != latest else []
            turns = self.turns % len(self.kept) + len(waiting)
            self.swap_in(latest, is_typed=True)
            self.kept, self.turns = [*waiting, *others], turns

    def _end_turns(self) -> None:
        """Those that wait at the far end are the latest, and must not be the first to make room."""
        self.kept, self.turns = self.kept[self.turns :] + self.kept[: self.turns], 0


class Row(Protocol):
    @property
    def cells(self) -> tuple[str, str]:
        """What was typed in the row, and what was chosen beside it."""

    @property
    def is_own(self) -> bool:
        """False if it is empty, or is as the app first gave it."""


AnyRow = TypeVar("AnyRow", bound=Row)


@dataclass
class Rows(Generic[AnyRow]):
    """A list that the visitor adds rows to. No number is used twice, since it keys the row's widgets."""

    numbered: dict[int, AnyRow]
    kept: list[list[AnyRow]] = field(default_factory=list)
    """The lists that were replaced, with the latest last."""
    last_number: int = MOST_ROWS

    @property
    def rows(self) -> list[AnyRow]:
        return list(self.numbered.values())

    def add(self, row: AnyRow) -> None:
        if len(self.numbered) < MOST_ROWS:
            self.last_number += 1
            self.numbered[self.last_number] = row

    def remove(self, number: int) -> None:
        """The last row stays."""
        if len(self.numbered) > 1 and number in self.numbered:
            old = self.rows
            del self.numbered[number]
            self.keep(old)

    def keep(self, rows: list[AnyRow]) -> None:
        """Unless all that was typed in them is still shown."""
        shown = {row.cells[0] for row in self.rows}
        if any(row.is_own and row.cells[0] not in shown for row in rows):
            self.kept = [*(other for other in self.kept if cells(other) != cells(rows)), rows][-MOST_KEPT:]

    def swap_in(self, rows: Sequence[AnyRow]) -> None:
        old = self.rows
        if cells(rows) != cells(old):
            self.numbered, self.kept = {}, [other for other in self.kept if cells(other) != cells(rows)]
            for row in rows:
                self.add(row)
            self.keep(old)

    def bring_back(self) -> None:
        if self.kept:
            replaced = cells(self.rows)
            self.swap_in(self.kept.pop())
            self.kept.sort(key=lambda rows: cells(rows) != replaced)


def cells(rows: Iterable[Row]) -> list[tuple[str, str]]:
    return [row.cells for row in rows]
