"""The parts of the Tokenize page."""

import json
from bisect import bisect_left
from dataclasses import dataclass

import streamlit as st

from tok.analysis.differences import Disagreement, disagreements, parse_ids, text_changes
from tok.model import limits
from tok.model.declared import MODES
from tok.model.encoding import Encoding
from tok.model.words import listed
from tok.render import cards
from tok.render.highlight import PAGE_TOKENS, highlight, page_count, page_range
from tok.sources.samples import samples
from tok.tokenizer import Tokenizer
from tok.ui import components, messages
from tok.ui.workspace import workspace

# More ids than this are offered as a file, so that they do not travel with every keystroke.
_MOST_COPIED = 20_000


@dataclass
class _View:
    page: int = 0
    picked: int = 0


@dataclass(frozen=True)
class Switches:
    whitespace: bool
    add_special: bool
    parse_special: bool


def sample_picker() -> None:
    def chosen() -> None:
        if name := st.session_state["sample"]:
            workspace().text.lend(samples()[name])
            st.session_state["highlight-view"] = _View()

    st.session_state["sample"] = next((name for name, text in samples().items() if text == workspace().text.text), None)
    st.selectbox(
        "Sample text",
        list(samples()),
        index=None,
        key="sample",
        placeholder="Try a sample text",
        on_change=chosen,
        label_visibility="collapsed",
        width=210,
    )


def mode_switch(tokenizer: Tokenizer) -> None:
    def chosen() -> None:
        workspace().mode = st.session_state["mode"]

    if tokenizer.declared.base.modes:
        st.session_state["mode"] = tokenizer.algorithm
        st.segmented_control(
            "Mode",
            MODES,
            format_func=cards.MODE_NAMES.__getitem__,
            key="mode",
            required=True,
            on_change=chosen,
            label_visibility="collapsed",
        )


def switches(tokenizer: Tokenizer) -> Switches:
    with st.container(horizontal=True):
        whitespace = st.toggle("Whitespace symbols", key="whitespace", persist_state="session")
        add_special = st.toggle(
            "Add special tokens",
            key="add-special",
            persist_state="session",
            help="Wrap the text in the tokens that the model expects round it.",
        )
        # Libraries differ in their default, so each default has its own switch.
        parse_special = st.toggle(
            "Match specials typed in the text",
            value=tokenizer.matches_specials,
            key=f"parse-special-{tokenizer.matches_specials}",
            persist_state="session",
            help="On: a typed `<s>` is the special token. Off: it is three ordinary characters.",
        )
    return Switches(whitespace, add_special, parse_special)


def result(tokenizer: Tokenizer, chosen: Switches) -> None:
    space = workspace()
    text = space.text.text
    limits.check_editor_text(text)
    plain = space.remember(
        "encoding",
        (tokenizer, text, chosen.parse_special),
        lambda: tokenizer.encode(text, parse_special=chosen.parse_special),
    )

    def wrapped(encoding: Encoding) -> Encoding:
        return tokenizer.wrapping.around(encoding, len(text.encode())) if chosen.add_special else encoding

    encoding = wrapped(plain)
    places: list[Disagreement] = []
    comparison = None
    if tokenizer.declared.base.modes and text:
        other = tokenizer.in_mode(next(mode for mode in MODES if mode != tokenizer.algorithm))
        if other.refusal is None:
            theirs = wrapped(other.encode(text, parse_special=chosen.parse_special))
            places = disagreements(encoding, theirs)
            comparison = cards.mode_differences(tokenizer, text, encoding, theirs, places)

    with st.container(key="specials-remark"):
        if not chosen.parse_special:
            _remark_on_specials(tokenizer, plain)
        if plain.ids.count(None) * 2 > len(plain) and not tokenizer.declared.base.has_no_ids:
            remedy = "Attach its base in the sidebar" if tokenizer.algorithm == "added-only" else "Load the whole file"
            messages.info(f"These files give most of this text no id. {remedy}, or try another sample text.")
    changes = None if tokenizer.declared.base.has_no_ids else text_changes(text, tokenizer.decode(plain.ids))
    extras: dict[str, object] = {
        "counts": cards.counts(tokenizer, text, encoding, changes),
        "trip": cards.round_trip(changes or []),
        "comparison": comparison or "",
        "whitespace": chosen.whitespace,
    }
    _highlight(tokenizer, text, encoding, {position for place in places for position in place.ours}, extras)
    if len(encoding) > _MOST_COPIED:
        st.download_button("Download all the ids", lambda: json.dumps(encoding.ids), "ids.json", on_click="ignore")
    _decoder(tokenizer, encoding)


def _remark_on_specials(tokenizer: Tokenizer, encoding: Encoding) -> None:
    ids = set(encoding.ids)
    still = [t.content for t in tokenizer.added_tokens if t.id in ids and tokenizer.kind(t.id) == "special"]
    if still:
        messages.warning(
            f"Matching is off, but the text still gives {listed(still)}: the model's own vocabulary holds that too. "
            "The library does the same, so this switch does not keep typed specials out."
        )


def _highlight(
    tokenizer: Tokenizer, text: str, encoding: Encoding, differing: set[int], extras: dict[str, object]
) -> None:
    space = workspace()
    view: _View = st.session_state.setdefault("highlight-view", _View())
    if space.text.caret is not None:  # In a long text, the page that is drawn follows the typing.
        typed = text.encode("utf-16-le")[: 2 * space.text.caret].decode("utf-16-le", "ignore")
        position = bisect_left(encoding.spans, len(typed.encode()), key=lambda span: span[1])
        view.page, space.text.caret = position // PAGE_TOKENS, None
    view.page = max(0, min(view.page, page_count(encoding) - 1))
    shown = page_range(text, encoding, view.page)
    if view.picked not in shown:
        view.picked = shown.start

    def heard(event: components.Event) -> None:
        if isinstance(event.get("pick"), int):
            view.picked = event["pick"]
        if isinstance(event.get("page"), int):
            view.page = event["page"]
        if isinstance(event.get("open"), int):
            space.tree_token, space.tree_mode, space.going_to = event["open"], "bpe", "merges"

    data = highlight(tokenizer, text, encoding, view.page, differing)._asdict() | {
        "card": cards.token_card(tokenizer, text, encoding, view.picked) if shown else "",
        "picked": view.picked,
        "page": view.page,
        "pages": page_count(encoding),
        "range": f"Tokens {shown.start + 1:,} to {shown.stop:,} of {len(encoding):,}",
        "copy": str(encoding.ids) if len(encoding) <= _MOST_COPIED else None,
    }
    components.mount("highlight", "highlight", data | extras, heard)


def _decoder(tokenizer: Tokenizer, encoding: Encoding) -> None:
    pasted = st.text_input(
        "Paste ids to turn them back into text, and to compare them with this text's",
        placeholder="[270, 32, 283]",
        key="pasted-ids",
        live=True,
        persist_state="session",
    )
    if pasted.strip():
        with messages.shown_errors():
            ids = parse_ids(pasted)
            if absent := dict.fromkeys(i for i in ids if i is not None and not tokenizer.has(i)):
                messages.warning(
                    f"{tokenizer.name} has no token with id {listed(absent)}, so ⁇ stands there. "
                    "Check that the ids come from this tokenizer."
                )
            components.show(cards.decoded_ids(tokenizer, ids, encoding.ids), "decoded")
