"""The tab on which tokens are added to a copy of the tokenizer."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from tok.checks.report import Finding
from tok.checks.run import check_added
from tok.core import limits
from tok.core.text.wording import quoted
from tok.core.token import FLAGS, AddedToken
from tok.edit.add import AddTokens
from tok.edit.apply import changed_by_conversion
from tok.formats.write.conversion import why_incomplete
from tok.render.common import findings
from tok.render.common.added_tokens import FLAG_MEANINGS
from tok.render.common.markup import Html
from tok.render.edit.before_after import with_added
from tok.sources.samples import sample_texts
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.edit.sides import sides
from tok.ui.state.draft import Rows
from tok.ui.state.long_texts import is_long
from tok.ui.state.rows import NewToken
from tok.ui.state.session import bound, session, workspace
from tok.ui.widgets import controls, live_views, messages, texts
from tok.ui.widgets.copy import copy_of, take_away, wanted_tokens
from tok.ui.widgets.rows import add_button, remove_button


def _row(rows: Rows[NewToken], number: int, place: int) -> None:
    row = rows.numbered[number]
    shown = {*row.flags}

    def flagged(chosen: list[str]) -> None:
        """Only what was clicked changes, since the browser may not yet show that `special` took `normalized` off."""
        clicked = shown ^ {*chosen}
        shown.symmetric_difference_update(clicked)
        now = {*row.flags} - clicked | clicked & {*chosen}
        now -= {"normalized"} if "special" in clicked & now else set()
        row.flags = [flag for flag in dict.fromkeys([*chosen, *FLAGS]) if flag in now]

    content = bound(f"new-token-{number}", row.content, partial(setattr, row, "content"))
    flags = bound(f"new-flags-{number}", row.flags, flagged)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        box = {"placeholder": "A token: नेप", "max_chars": 200, "width": 240, "live": True, **content}
        st.text_input(f"New token {place}", label_visibility="collapsed", **box)
        st.pills(
            f"Flags of token {place}", FLAGS, selection_mode="multi", label_visibility="collapsed", wrap=True, **flags
        )
        remove_button(rows, number, f"drop-token-{number}", f"Remove token {place}")


def _rows() -> None:
    rows = workspace().new_tokens
    with st.container():
        for place, number in enumerate(rows.numbered, start=1):
            _row(rows, number, place)
    with st.container(horizontal=True, vertical_alignment="center"):
        add_button(rows, "Another token", NewToken)
        meanings = " ".join(f"**{flag}**: {words.lower()}." for flag, words in FLAG_MEANINGS.items())
        st.caption(f"{meanings} Write ↵ for a line feed and ⇥ for a tab.", width="stretch")
    texts.offer_typed(rows, "new-tokens", what="my tokens")


def _pair(source: Tokenizer, copy: Tokenizer | str, tokens: Sequence[AddedToken]) -> None:
    def html() -> Html:
        before, after, text = sides(source, copy)
        return with_added(source, before, after, tokens, text)

    live_views.show("before-after", [workspace().text], html)


def _result(source: Tokenizer, edit: AddTokens) -> None:
    with st.spinner("Adding them to a copy…"):
        copy = copy_of(source)
        _ = copy.engine
    visitor, draft, tokens = session(), workspace().text, edit.tokens_in(copy)

    def tried() -> str:
        return draft.text[: limits.INLINE_CHARACTERS]

    def changed_among(source: Tokenizer, copy: Tokenizer, texts: list[str]) -> str | None:
        return changed_by_conversion(source, copy, tokens, texts)

    def changed() -> str | None:
        in_text = visitor.remember("converted text", changed_among, source, copy, [tried()])
        return in_text or visitor.remember("converted samples", changed_among, source, copy, sample_texts())

    def found() -> list[Finding]:
        return visitor.remember("new token findings", check_added, copy, tokens, tried())

    def cards() -> Html | str:
        return findings.cards(copy, now, opens=False) if (now := found()) else ""

    _pair(source, copy, tokens)
    if example := changed():
        messages.warning(
            f"Converted to a tokenizer.json, {title(source.name)} splits {quoted(example)} differently, even where it "
            "has no new token. Compare the two on your own texts before you use the files."
        )
    take_away(source)
    if is_long(draft.text):
        st.caption(f"The checks try the first {limits.INLINE_CHARACTERS:,} characters. The Check page tries them all.")
    live_views.show("new-token-findings", [draft], cards, beside=lambda: (changed(), not found(), is_long(draft.text)))
    if not found():
        st.success("The checks find nothing wrong with these tokens.", icon=":material/check:")


@messages.fragment
def new_tokens(source: Tokenizer) -> None:
    if not controls.can_encode(source):
        return
    if reason := why_incomplete(source.spec):
        controls.offer(reason, "demo-unigram")
        return
    _rows()
    edit, draft = wanted_tokens(), workspace().text
    texts.editor(draft, "new-token", "Text to try them on")
    with st.container(), messages.shown_errors():
        if edit.tokens:
            _result(source, edit)
        else:
            _pair(source, "Type a token above to see what it does.", [])
