"""All that belongs to one visitor. Widgets forget their values on a page switch, so it is kept here."""

import gc
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

import streamlit as st

from tok.core.errors import TokError
from tok.core.progress import Progress, silent
from tok.core.settings import Assumptions
from tok.formats.input.file import File
from tok.render.tokenize.view import Place
from tok.sources import hub
from tok.sources.launch import free_name, launch_sources
from tok.sources.load import reassume
from tok.sources.openai import ENCODINGS
from tok.sources.samples import TEXTBOOK, corpus, samples
from tok.tokenizer import Tokenizer
from tok.ui.state import library
from tok.ui.state.live import Line

MOST_OPENED = 20
MOST_COMPARED = 6
Result = TypeVar("Result")
_revisions = count()


@dataclass
class Draft:
    """The text of one editor. `revision` changes whenever the app itself replaces it.

    No two drafts share a revision, so a late keystroke from one editor is never taken for another's.
    """

    text: str
    revision: int = field(default_factory=_revisions.__next__)
    just_typed: bool = False
    caret: int | None = None
    """In UTF-16 units, as the browser counts."""
    kept: str | None = None
    """What the visitor had typed, while the editor shows something else."""
    is_typed: bool = False
    stamp: int = 0
    """Of the last draft that was taken."""

    def take(self, draft: object) -> bool:
        """What the browser sent, unless it was typed over an older revision or has been overtaken by a later draft."""
        match draft:
            case {"text": str(text), "revision": self.revision, "stamp": int(stamp), "caret": int(caret)}:
                if stamp > self.stamp:
                    self.text, self.stamp, self.caret, self.is_typed = text, stamp, max(0, caret), True
                return True
        return False

    def replace(self, text: str) -> None:
        self.text, self.revision, self.just_typed, self.caret = text, next(_revisions), False, None
        self.is_typed = False

    def lend(self, text: str) -> None:
        """Show another text, and keep what was typed so that it can be brought back."""
        if self.is_typed and self.text.strip() and self.text != text:
            self.kept = self.text
        self.replace(text)

    def give_back(self) -> None:
        """Whatever was typed since is kept in its turn."""
        text, self.kept = self.kept or "", None
        self.lend(text)
        self.is_typed = True


@dataclass
class Workspace:
    active: str = field(default_factory=lambda: next(iter(launch_sources()), "supernova-nepali"))
    mode: str | None = None
    opened: dict[str, Tokenizer] = field(default_factory=dict)
    """What this visitor has uploaded, pasted or fetched."""
    compared: list[str] = field(default_factory=lambda: ["supernova-nepali", "demo-unigram", "demo-wordpiece"])
    charted: list[str] = field(default_factory=lambda: ["skyer-vocab", "supernova-nepali", "demo-unigram"])
    """As `compared`, for the score charts. The two start apart, and are the same once the visitor has chosen."""
    beside: str | None = None
    """The second tokenizer on the special tokens page."""
    text: Draft = field(default_factory=lambda: Draft(samples()["Nepali"]))
    tree_text: Draft = field(default_factory=lambda: Draft("नेपाल"))
    check_text: Draft = field(default_factory=lambda: Draft(""))
    stepped_text: Draft = field(default_factory=lambda: Draft(TEXTBOOK))
    full_text: Draft = field(default_factory=lambda: Draft(corpus()))
    corpora: dict[str, bytes] = field(default_factory=dict)
    """Uploaded text files, by name."""
    lesson: int = 1
    tree_mode: str = "bpe"
    """Merge trees start in merge order, whichever mode the other pages are in."""
    tree_token: int | None = None
    """The token whose tree is shown, in place of the text's."""
    going_to: str | None = None
    """The page that a click has asked for. A callback cannot switch pages itself."""
    place: Place = field(default_factory=Place)
    lines: defaultdict[str, Line] = field(default_factory=lambda: defaultdict(Line))
    link: dict[str, list[str]] = field(default_factory=dict)
    """The query parameters that were last followed."""
    waiting: list[File] = field(default_factory=list)
    """Half of a tokenizer, kept until its companion file arrives."""
    _reassumed: dict[str, Tokenizer] = field(default_factory=dict)
    _remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def names(self) -> list[str]:
        return list(dict.fromkeys([*library.listed_names(), *self.opened]))

    def as_read(self, name: str, progress: Progress = silent) -> Tokenizer:
        return self.opened[name] if name in self.opened else library.fetch(name, progress)

    def get(self, name: str, progress: Progress = silent) -> Tokenizer:
        return self._reassumed[name] if name in self._reassumed else self.as_read(name, progress)

    def assume(self, name: str, changes: Assumptions) -> None:
        """For this visitor alone. No changes brings back what the reader assumed."""
        if changes.given():
            self._reassumed[name] = reassume(self.as_read(name), changes)
        else:
            self._reassumed.pop(name, None)

    def current(self) -> Tokenizer:
        return self.in_chosen_mode(self.get(self.active))

    def in_chosen_mode(self, tokenizer: Tokenizer) -> Tokenizer:
        return tokenizer.in_mode(self.mode) if self.mode in tokenizer.declared.base.modes else tokenizer

    def free_name(self, wanted: str) -> str:
        # An upload must not pass for a Hub model or a combination, or a link to it would open something else.
        return free_name(wanted.replace(",", " ").replace(hub.PREFIX, "hf "), {*self.names(), *ENCODINGS})

    def add(self, tokenizer: Tokenizer) -> None:
        if tokenizer.name not in self.names():
            if len(self.opened) >= MOST_OPENED:
                raise TokError(f"You have {MOST_OPENED} tokenizers open, which is the limit. Close one first.")
            self.opened[tokenizer.name] = tokenizer
            # The collector cannot see what the libraries hold, so it would let departed visitors' uploads pile up.
            if not library.is_public(tokenizer.name):
                gc.collect()
        self.activate(tokenizer.name)

    def activate(self, name: str) -> None:
        if name != self.active:
            self.active, self.tree_token = name, None
        for names in (self.compared, self.charted):
            if name not in names:
                names[:] = [name, *names][:MOST_COMPARED]

    def show_tree_text(self) -> None:
        self.tree_token = None

    def compare(self, names: list[str]) -> None:
        self.compared, self.charted = list(names), list(names)

    def close(self, name: str) -> None:
        del self.opened[name]
        self._reassumed.pop(name, None)
        self._remembered.clear()
        self.lines.clear()
        for names in (self.compared, self.charted):
            names[:] = [other for other in names if other != name]
        self.activate(self.names()[0] if name == self.active else self.active)

    def remember(self, slot: str, key: object, compute: Callable[[], Result]) -> Result:
        """Reuse a slot's last result while its key stays the same. One result a slot keeps memory bounded."""
        known = self._remembered.get(slot)
        if known is None or known[0] != key:
            known = self._remembered[slot] = key, compute()
        result: Result = known[1]
        return result


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = fresh = Workspace()
        fresh.activate(fresh.active)
    found: Workspace = st.session_state["workspace"]
    return found
