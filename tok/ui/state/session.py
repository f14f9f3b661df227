"""One visitor's session: their `Workspace`, what was made from it, and the state of their widgets.

This is the only module that touches `st.session_state`.
"""

import gc
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, TypeVarTuple

import streamlit as st

from tok.core.progress import Progress, silent
from tok.core.settings import SETTING_NAMES, Settings
from tok.core.spec import MODES
from tok.sources.load import with_settings
from tok.tokenizer import Tokenizer
from tok.ui.state.live import Channel
from tok.ui.state.naming import telling_names
from tok.ui.state.recipe import Recipe
from tok.ui.state.workspace import Workspace

VIEW_PARAMETERS = ("tokenizer", "mode", "text", "token", *SETTING_NAMES)
"""The query parameters that say what a tokenizer is to show."""
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


@dataclass
class Session:
    """All but the workspace can be dropped at any time, and is then made again."""

    workspace: Workspace = field(default_factory=Workspace)
    going_to: str | None = None
    """The page that a click has asked for. A callback cannot switch pages itself."""
    followed_query: dict[str, list[str]] = field(default_factory=dict)
    channels: defaultdict[str, Channel] = field(default_factory=lambda: defaultdict(Channel))
    """By which keystrokes reach each picture without a rerun."""
    _tokenizers: dict[str, Tokenizer] = field(default_factory=dict)
    _results: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def remember(self, slot: str, compute: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        """`compute(*arguments)`, reused while they stay the same. One result a slot keeps memory bounded."""
        key = [(each, each.name) if isinstance(each, Tokenizer) else each for each in arguments]
        known = self._results.get(slot)
        if known is None or known[0] != key:
            known = self._results[slot] = key, compute(*arguments)
        result: Result = known[1]
        return result

    def default_tokenizer(self, name: str) -> Tokenizer:
        if name not in self._tokenizers:
            self._tokenizers[name] = self.workspace.recipe(name).make()
        return self._tokenizers[name]

    def tokenizer(self, name: str) -> Tokenizer:
        """With this visitor's settings, and in its own default mode."""
        chosen, tokenizer = self.workspace.settings.get(name, Settings()), self.default_tokenizer(name)
        return self.remember(f"settings of {name}", with_settings, tokenizer, chosen) if chosen.given() else tokenizer

    def current(self, name: str | None = None, mode: str | None = None) -> Tokenizer:
        """By default, the active tokenizer in the workspace's mode. A mode that does not apply is left out."""
        tokenizer, mode = self.tokenizer(name or self.workspace.active), mode or self.workspace.mode
        return tokenizer.in_mode(mode) if mode in tokenizer.modes else tokenizer

    def change_settings(self, name: str, chosen: Settings) -> None:
        if chosen.given():  # Those that do not apply raise here, before they are kept.
            self.remember(f"settings of {name}", with_settings, self.default_tokenizer(name), chosen)
        self.workspace.settings[name] = chosen

    def open(self, recipe: Recipe, progress: Progress = silent, *, replacing: str | None = None) -> None:
        """Make a tokenizer, list it and activate it, in place of `replacing`. A failure changes nothing."""
        tokenizer = self._tokenizers[recipe.name] if recipe.name in self._tokenizers else recipe.make(progress)
        if not recipe.name:
            space = self.workspace
            same = [name for name, other in space.opened.items() if replace(other, name="") == recipe]
            names = telling_names(tokenizer, [name for name, _ in recipe.files], recipe.part)
            free = next((name for name in names if space.free_name(name) == name), names[0])
            recipe = replace(recipe, name=same[0] if same else space.free_name(free))
            tokenizer = tokenizer.renamed(recipe.name)
        self.workspace.add(recipe, replacing)
        self._tokenizers[recipe.name] = tokenizer
        if recipe.files:  # The collector cannot see what the libraries hold, so departed visitors' would pile up.
            gc.collect()

    def rename(self, old: str, wanted: str) -> None:
        if (wanted := wanted.strip()) and wanted != old:
            new = self.workspace.free_name(wanted)
            self._tokenizers[new] = self.default_tokenizer(old).renamed(new)
            del self._tokenizers[old]
            self.workspace.rename(old, new)

    def close(self, name: str) -> None:
        self.workspace.remove(name)
        self._tokenizers.pop(name, None)
        self._results.clear()
        self.channels.clear()

    def open_tree(self, token_id: int | None) -> None:
        """Go to the Merge trees page in merge order, and draw this token or, with None, that page's text."""
        self.workspace.tree_token, self.workspace.tree_mode, self.going_to = token_id, "bpe", "merges"

    def open_word(self, word: str, mode: str, focus: int) -> None:
        """Go to the Merge trees page, and draw this word in that mode, at the token whose position is `focus`."""
        self.open_tree(None)
        self.workspace.tree_text.swap_in(word)
        self.workspace.tree_mode = mode if mode in MODES else "bpe"
        self.workspace.tree_focus = None if mode == "bpe" else focus


def session() -> Session:
    if "session" not in st.session_state:
        from_link = any(name in st.query_params for name in VIEW_PARAMETERS)
        st.session_state["session"] = Session(Workspace.starting(from_link=from_link))
    found: Session = st.session_state["session"]
    return found


def workspace() -> Workspace:
    return session().workspace


def widget_value(key: str, default: Any = None) -> Any:
    return st.session_state.get(key, default)


def set_widget(key: str, value: object) -> None:
    """For a callback, or before the widget is drawn."""
    st.session_state[key] = value


def pop_widget(key: str) -> Any:
    """A value that a callback has left for the next run alone."""
    return st.session_state.pop(key, None)


def lasting(key: str) -> dict[str, Any]:
    """The arguments for a widget that keeps its own value across a page switch."""
    return {"key": key, "persist_state": "session"}


def bound(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Give a widget this value. The result is its arguments, by which it reports a new value to `on_change`."""
    set_widget(key, value)
    return {"key": key, "on_change": lambda: on_change(widget_value(key))}
