"""Controls that several pages share."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode

import streamlit as st

from tok.formats.text import read_plain_text
from tok.model import limits
from tok.model.errors import TokError
from tok.model.words import count
from tok.render.markup import tag
from tok.tokenizer import Tokenizer
from tok.ui import library, messages
from tok.ui.workspace import MOST_COMPARED, Draft, workspace

# Servers refuse a much longer address.
LINK_CHARACTERS = 32_000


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


def chosen_tokenizers() -> list[Tokenizer]:
    space = workspace()

    def changed() -> None:
        space.compared = st.session_state["compared"]

    st.session_state["compared"] = space.compared
    st.multiselect(
        "Tokenizers to compare",
        space.names(),
        key="compared",
        format_func=library.title,
        max_selections=MOST_COMPARED,
        on_change=changed,
        label_visibility="collapsed",
        placeholder="Pick the tokenizers to compare",
    )
    return [space.in_chosen_mode(space.get(name)) for name in space.compared]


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


def share(tokenizer: Tokenizer, text: str, *, token_id: int | None = None) -> None:
    query = {"tokenizer": tokenizer.name} if library.is_public(tokenizer.name) else {}
    if query and tokenizer.declared.base.modes:
        query["mode"] = tokenizer.algorithm
    if query:
        changes = tokenizer.declared.changes.given()
        query |= {name: value if isinstance(value, str) else str(value).lower() for name, value in changes.items()}
    remark = (
        "" if query else "A link cannot carry a tokenizer that you uploaded or made here. Send its files along with it."
    )
    share_link(query | ({} if token_id is None else {"token": str(token_id)}), text, remark)


def share_link(query: Mapping[str, object], text: str | None, remark: str = "") -> None:
    """The link is made when it is opened, since a keystroke need not rerun the page."""
    popover = st.popover("Share", icon=":material/link:", key="share", on_change="rerun")
    if not popover.open:
        return
    with popover:
        if remark:
            st.caption(remark)
        address = f"{st.context.url or ''}?"
        with_text = query if text is None else {**query, "text": text[:LINK_CHARACTERS]}
        link = address + urlencode(with_text, doseq=True, quote_via=quote, safe=":/,")
        if len(link) > LINK_CHARACTERS:
            st.caption(f"This text would make a link of over {LINK_CHARACTERS:,} characters, so it is left out.")
            link = address + urlencode(query, doseq=True, quote_via=quote, safe=":/,")
        st.code(link, language=None, wrap_lines=True, height=160 if len(link) > 600 else "content")


def give_back(draft: Draft, key: str) -> None:
    """While an editor shows an example or a file in place of what was typed, offer that back."""
    with st.container(key=f"{key}-back-remark"):
        if draft.kept is not None:
            st.button("Bring back what I typed", icon=":material/undo:", type="tertiary", on_click=draft.give_back)


def open_in_tokenize(tokenizer: Tokenizer, text: str, *, add_special: bool = False) -> None:
    """For a callback. Specials in the text are matched."""
    space = workspace()
    space.text.lend(text)
    st.session_state["add-special"] = add_special
    st.session_state[f"parse-special-{tokenizer.matches_specials}"] = True
    space.going_to = "tokenizing"
    open_tab("Tokens", "tokenize-tab")


def text_upload(draft: Draft, key: str, command: str | None = "check") -> None:
    """A text file, which goes into an editor. `upload_error` says why it did not."""
    turn = st.session_state.get(f"{key}-turn", 0)

    def take() -> None:
        file = st.session_state[f"{key}-{turn}"]
        st.session_state[f"{key}-turn"] = turn + 1
        try:
            text = read_plain_text(file.getvalue())
            limits.check_editor_text(text, command)
        except TokError as failure:
            st.session_state[f"{key}-error"] = f"Cannot use {file.name}. {failure}"
        else:
            draft.lend(text)

    st.file_uploader("A text file", key=f"{key}-{turn}", on_change=take, max_upload_size=5)


def upload_error(key: str) -> None:
    with st.container(key=f"{key}-remark"):
        if failure := st.session_state.pop(f"{key}-error", None):
            messages.error(failure)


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
    """Which rows to draw; with a `size` of 1, `noun` starts the caption. It goes back to the first page when "
    "`of`, the thing being paged, changes."""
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
