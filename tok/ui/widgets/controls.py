"""Controls that several pages share."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from tok.core.origin import MODES
from tok.core.text.wording import count
from tok.render.common.markup import tag
from tok.render.tokenize.cards import MODE_NAMES
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import MOST_COMPARED, workspace
from tok.ui.widgets import messages


def heading(title: str, sentence: str) -> None:
    st.html(tag("div", tag("h1", title), tag("p", sentence), class_="tok-heading"))


def lasting_tabs(titles: list[str], key: str) -> Sequence[Any]:
    """Tabs that say which one is open, and that remember it across a page switch."""
    if key not in st.session_state:
        st.session_state[key] = st.session_state.get(f"{key}-kept", titles[0])
    st.session_state[f"{key}-kept"] = st.session_state[key]
    return st.tabs(titles, key=key, on_change="rerun")


def open_tab(title: str, key: str) -> None:
    """For a callback, or before the tabs are drawn."""
    st.session_state[key] = st.session_state[f"{key}-kept"] = title


def chosen_tokenizers(names: list[str]) -> list[Tokenizer]:
    space = workspace()
    st.session_state["compared"] = list(names)
    st.multiselect(
        "Tokenizers to compare",
        space.names(),
        key="compared",
        format_func=title,
        max_selections=MOST_COMPARED,
        on_change=lambda: space.compare(st.session_state["compared"]),
        label_visibility="collapsed",
        placeholder="Pick the tokenizers to compare",
    )
    return [space.in_chosen_mode(space.get(name)) for name in names]


def offer(reason: str, name: str) -> None:
    """Say why a page does not apply, and offer the built-in `name`, which suits it."""
    messages.info(reason)
    if st.button(f"Switch to {name}", type="primary", key=f"offer-{name}"):
        workspace().activate(name)
        st.rerun()


def can_encode(tokenizer: Tokenizer) -> bool:
    """If it cannot, say why."""
    if tokenizer.refusal is not None:
        messages.error(tokenizer.refusal)
        offer("Its vocabulary and special tokens can still be browsed on their pages.", "supernova-nepali")
    return tokenizer.refusal is None


def open_in_tokenize(tokenizer: Tokenizer, text: str, *, add_special: bool = False) -> None:
    """For a callback. Specials in the text are matched."""
    space = workspace()
    space.text.lend(text)
    st.session_state["add-special"] = add_special
    st.session_state[f"parse-special-{tokenizer.matches_specials}"] = True
    space.going_to = "tokenizing"
    open_tab("Tokens", "tokenize-tab")


def mode_switch(tokenizer: Tokenizer, key: str, on_chosen: Callable[[str], None]) -> None:
    """For a tokenizer that can be run in two ways."""
    if tokenizer.declared.base.modes:
        st.session_state[key] = tokenizer.algorithm
        st.segmented_control(
            "Mode",
            MODES,
            format_func=MODE_NAMES.__getitem__,
            key=key,
            required=True,
            on_change=lambda: on_chosen(st.session_state[key]),
            label_visibility="collapsed",
        )


def use_everywhere(tokenizer: Tokenizer, name: str, news: str, then: Callable[[], object] = lambda: None) -> None:
    """Put a tokenizer that was made here into the sidebar's list, and open it."""
    space = workspace()
    with messages.shown_errors():
        space.add(Tokenizer(space.free_name(name), tokenizer.declared))
        then()
        st.toast(news)
        st.rerun()


def remove_button(rows: list[Any], row: object, key: str, title: str) -> None:
    """The last row stays."""
    st.button(
        ":material/close:",
        key=key,
        help=title,
        type="tertiary",
        on_click=rows.remove,
        args=(row,),
        disabled=not rows[1:],
    )


def exports(
    name: str, key: str, as_csv: Callable[[], bytes], as_json: Callable[[], bytes], *, disabled: bool = False
) -> None:
    """Two downloads, each made only when it is asked for."""
    for ending, write in (("csv", as_csv), ("json", as_json)):
        st.download_button(
            ending.upper(),
            write,
            f"{name}.{ending}",
            key=f"{key}-{ending}",
            icon=":material/download:",
            on_click="ignore",
            disabled=disabled,
        )


def file_name(tokenizer: Tokenizer, what: str) -> str:
    """A download's name, without its ending."""
    return re.sub(r"[^\w-]+", "-", f"{tokenizer.name.rsplit('/', 1)[-1][:60]}-{what}").strip("-")


def pager(total: int, key: str, noun: str, *, size: int = 25, of: object = None) -> slice:
    """Which rows to draw. With a `size` of 1, `noun` starts the caption.

    It goes back to the first page when `of`, the thing being paged, changes.
    """
    pages = max(1, -(-total // size))
    if st.session_state.get(f"{key}-of") != (of, total):
        st.session_state[f"{key}-of"] = (of, total)
        st.session_state[key] = 1
    with st.container(horizontal=True, vertical_alignment="center"):
        page = 1
        if pages > 1:
            page = st.number_input("Page", 1, pages, key=key, width=150, label_visibility="collapsed")
        first = (page - 1) * size
        shown = f"Page {page:,} of {pages:,}: {first + 1:,} to {min(total, first + size):,} of " * (pages > 1)
        st.caption(f"{noun} {page:,} of {pages:,}" if size == 1 else shown + count(total, noun), width="content")
    return slice(first, first + size)
