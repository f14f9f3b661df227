"""The tab on which tokens are added to a copy of the tokenizer."""

from functools import partial

import streamlit as st

from tok.checks.run import check_added
from tok.core import limits
from tok.core.text.wording import quoted
from tok.core.token import FLAGS
from tok.edit.add import AddTokens
from tok.edit.apply import changed_by_conversion
from tok.formats.write.conversion import why_incomplete
from tok.render.common import findings
from tok.render.common.added_tokens import FLAG_MEANINGS
from tok.render.edit.before_after import before_and_after
from tok.sources.samples import sample_texts
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.draft import Rows
from tok.ui.state.rows import NewToken
from tok.ui.state.session import bound, workspace
from tok.ui.widgets import components, controls, messages, texts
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


def _result(source: Tokenizer, edit: AddTokens, text: str) -> None:
    with st.spinner("Adding them to a copy…"):
        copy = copy_of(source)
    tokens = edit.tokens_in(copy)
    components.show(before_and_after(source, copy, tokens, text), "before-after")
    if changed := changed_by_conversion(source, copy, tokens, [text, *sample_texts()]):
        messages.warning(
            f"Converted to a tokenizer.json, {title(source.name)} splits {quoted(changed)} differently, even where it "
            "has no new token. Compare the two on your own texts before you use the files."
        )
    take_away(source)
    if found := check_added(copy, tokens, text):
        components.show(findings.cards(copy, found, opens=False), "new-token-findings")
    else:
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
        limits.check_editor_text(draft.text)
        if edit.tokens:
            _result(source, edit, draft.text)
        else:
            components.show(before_and_after(source, None, [], draft.text), "before-after")
