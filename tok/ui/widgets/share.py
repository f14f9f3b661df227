"""The Share button, which makes the links that `shell/links.py` follows."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote, urlencode

import streamlit as st

from tok.tokenizer import Tokenizer
from tok.ui.state import library

# Servers refuse a much longer address.
LINK_CHARACTERS = 32_000


def share(tokenizers: Sequence[Tokenizer], text: str, *, token_id: int | None = None) -> None:
    """The link carries the mode and the settings of the first tokenizer that it can name."""
    public = [tokenizer for tokenizer in tokenizers if library.is_public(tokenizer.name)]
    query: dict[str, object] = {"tokenizer": [tokenizer.name for tokenizer in public]}
    for first in public[:1]:
        query |= {"mode": first.algorithm} if first.modes else {}
        chosen = first.origin.chosen.given()
        query |= {name: value if isinstance(value, str) else str(value).lower() for name, value in chosen.items()}
    remark = "A link cannot carry a tokenizer that you uploaded or made here. Send its files along with it."
    query |= {} if token_id is None else {"token": token_id}
    share_link(query, text, remark if len(public) < len(tokenizers) else "")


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
