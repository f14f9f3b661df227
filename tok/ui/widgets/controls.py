"""Controls that several pages share."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, TypeVarTuple

import streamlit as st

from tok.core.errors import TokError
from tok.core.text.wording import count
from tok.formats.input.file import File
from tok.render.common.markup import tag
from tok.render.common.names import MODE_NAMES
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.recipe import Recipe
from tok.ui.state.session import bound, pop_widget, session, set_widget, widget_value, workspace
from tok.ui.state.workspace import MOST_COMPARED
from tok.ui.widgets import messages

Item = TypeVar("Item")
Arguments = TypeVarTuple("Arguments")


def heading(name: str, sentence: str, *, names_tokenizer: bool = True) -> None:
    """The tokenizer is named here too, since a phone hides the sidebar."""
    using = tag("span", tag("span", "Tokenizer: "), title(workspace().active), class_="tok-using")
    st.html(tag("div", tag("h1", name), using if names_tokenizer else "", tag("p", sentence), class_="tok-heading"))


def tabs(key: str, contents: Mapping[str, Callable[[*Arguments], None]], *arguments: *Arguments) -> None:
    """Only the open tab is drawn. Which one that is lasts across a page switch."""
    kept = workspace().tabs
    shown = bound(key, kept.get(key, next(iter(contents))), partial(kept.__setitem__, key))
    for tab, draw in zip(st.tabs(list(contents), **shown), contents.values(), strict=True):
        if tab.open:
            with tab, messages.shown_errors():
                draw(*arguments)


def choice(label: str, titles: Mapping[Item, str], key: str | None = None, **options: Any) -> Item:
    """A row of buttons, of which one is always chosen: at first, the first."""
    usual: dict[str, Any] = {"default": next(iter(titles)), "label_visibility": "collapsed"}
    chosen: Item = st.segmented_control(
        label, list(titles), format_func=titles.__getitem__, required=True, key=key, **usual | options
    )
    return chosen


def search_box(label: str, placeholder: str, **options: Any) -> str:
    """A text box that reports as one types."""
    options.setdefault("label_visibility", "collapsed")
    return str(st.text_input(label, placeholder=placeholder, live=True, **options))


def chosen_tokenizers(names: list[str]) -> list[Tokenizer]:
    st.multiselect(
        "Tokenizers to compare",
        workspace().names(),
        format_func=title,
        max_selections=MOST_COMPARED,
        label_visibility="collapsed",
        placeholder="Pick the tokenizers to compare",
        **bound("compared", list(names), workspace().compare),
    )
    tokenizers = list(map(session().current, names))
    messages.guesses(*tokenizers)
    return tokenizers


def offer(reason: str, name: str) -> None:
    """Say why a page does not apply, and offer the built-in `name`, which suits it."""
    messages.info(reason)
    if st.button(f"Switch to {name}", type="primary", key=f"offer-{name}"):
        workspace().activate(name)
        st.rerun()


def can_encode(tokenizer: Tokenizer) -> bool:
    """If it cannot, say why."""
    if tokenizer.load_error is not None:
        messages.error(tokenizer.load_error)
        offer("Its vocabulary and special tokens can still be browsed on their pages.", "supernova-nepali")
    return tokenizer.load_error is None


def open_in_tokenize(tokenizer: Tokenizer, text: str, *, add_special: bool = False) -> None:
    """For a callback. Special tokens in the text are matched."""
    workspace().text.swap_in(text)
    workspace().tabs["tokenize-tab"], session().going_to = "Tokens", "tokenizing"
    set_widget("add-special", add_special)
    set_widget(f"parse-special-{tokenizer.matches_special}", True)


def mode_switch(tokenizer: Tokenizer, key: str, on_chosen: Callable[[str], None] | None = None) -> str | None:
    """For a tokenizer that can be run in two ways. In a form, which allows no callback, the result gives the choice."""
    if not tokenizer.modes:
        return None
    shown = (
        bound(key, tokenizer.algorithm, on_chosen) | {"default": None}
        if on_chosen
        else {"key": key, "default": tokenizer.algorithm}
    )
    return choice("Mode", MODE_NAMES, **shown)


def use_everywhere(recipe: Recipe, news: str, then: Callable[[], object] = lambda: None, **options: Any) -> None:
    """The button that puts a tokenizer that was made here into the sidebar's list, and opens it."""
    if st.button("Use it on every page", **options):
        with messages.shown_errors():
            session().open(replace(recipe, name=workspace().free_name(recipe.name)))
            then()
            st.toast(news)
            st.rerun()


def download(label: str, write: Callable[[], bytes | str], name: str, **options: Any) -> None:
    """The file is made only when it is asked for."""
    st.download_button(label, write, name, icon=":material/download:", on_click="ignore", **options)


def uploader(label: str, key: str, take: Callable[[list[File]], None], **options: Any) -> str | None:
    """`take` gets the files before the next run, and the box is emptied. The result is any error that it raised."""
    turn = widget_value(f"{key}-turn", 0)

    def dropped() -> None:
        files = widget_value(f"{key}-{turn}")
        set_widget(f"{key}-turn", turn + 1)
        try:
            take([File(file.name, file.getvalue()) for file in (files if isinstance(files, list) else [files])])
        except TokError as failure:
            set_widget(f"{key}-error", str(failure))

    st.file_uploader(label, key=f"{key}-{turn}", on_change=dropped, **options)
    error: str | None = pop_widget(f"{key}-error")
    return error


def exports(
    name: str, key: str, as_csv: Callable[[], bytes], as_json: Callable[[], bytes], *, disabled: bool = False
) -> None:
    for ending, write in (("csv", as_csv), ("json", as_json)):
        download(ending.upper(), write, f"{name}.{ending}", key=f"{key}-{ending}", disabled=disabled)


def pager(total: int, key: str, noun: str, *, size: int = 25, of: object = None) -> slice:
    """Which rows to draw. With a `size` of 1, `noun` starts the caption.

    It goes back to the first page when `of`, the thing being paged, changes.
    """
    pages = max(1, -(-total // size))
    if widget_value(f"{key}-of") != (of, total):
        set_widget(f"{key}-of", (of, total))
        set_widget(key, 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        page = 1
        if pages > 1:
            page = st.number_input("Page", 1, pages, key=key, width=150, label_visibility="collapsed")
        first = (page - 1) * size
        shown = f"Page {page:,} of {pages:,}: {first + 1:,} to {min(total, first + size):,} of " if pages > 1 else ""
        st.caption(f"{noun} {page:,} of {pages:,}" if size == 1 else shown + count(total, noun), width="content")
    return slice(first, first + size)
