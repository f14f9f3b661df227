"""The tab of the Special tokens page on which tokens are added to a copy of the tokenizer."""

from dataclasses import dataclass, field
from itertools import count

import streamlit as st

from tok.checks.run import check_added
from tok.core import limits
from tok.core.text.labels import from_symbols
from tok.core.text.wording import listed, quoted
from tok.core.token import FLAGS, AddedToken
from tok.edit.add import Trial, changed_by_saving, with_added, zipped
from tok.formats.write.conversion import incomplete
from tok.render.common import findings
from tok.render.special import tables
from tok.sources.samples import probes, samples
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, controls, messages

_MOST_ROWS = 30
_numbers = count()


@dataclass
class _Row:
    content: str = ""
    flags: list[str] = field(default_factory=lambda: ["normalized"])  # As add_tokens has it.
    key: int = field(default_factory=lambda: next(_numbers))


def _row(rows: list[_Row], row: _Row, place: int) -> None:
    content, flags = f"new-token-{row.key}", f"new-flags-{row.key}"

    def changed() -> None:
        row.content, chosen = st.session_state[content], st.session_state[flags]
        made_special = "special" in chosen and "special" not in row.flags
        row.flags = [flag for flag in chosen if not (made_special and flag == "normalized")]

    st.session_state[content], st.session_state[flags] = row.content, row.flags
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.text_input(
            f"New token {place}",
            key=content,
            on_change=changed,
            placeholder="A token, then Enter: नेप",
            label_visibility="collapsed",
            max_chars=200,
            width=240,
        )
        st.pills(
            f"Flags of token {place}",
            FLAGS,
            selection_mode="multi",
            key=flags,
            on_change=changed,
            label_visibility="collapsed",
            wrap=True,
        )
        controls.remove_button(rows, row, f"drop-token-{row.key}", f"Remove token {place}")


def _wanted() -> tuple[AddedToken, ...]:
    rows: list[_Row] = st.session_state.setdefault("new-tokens", [])
    if not rows:
        rows.append(_Row())
    with st.container():
        for place, row in enumerate(rows, start=1):
            _row(rows, row, place)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Another token",
            icon=":material/add:",
            on_click=lambda: rows.append(_Row()),
            disabled=len(rows) >= _MOST_ROWS,
        )
        meanings = " ".join(f"**{flag}**: {words.lower()}." for flag, words in tables.FLAG_MEANINGS.items())
        st.caption(f"{meanings} Write ↵ for a line feed and ⇥ for a tab.", width="stretch")
    return tuple(
        AddedToken(0, from_symbols(row.content), **{flag: flag in row.flags for flag in FLAGS})  # type: ignore[arg-type]
        for row in rows
        if row.content
    )


def _result(source: Tokenizer, trial: Trial, text: str) -> None:
    components.show(tables.before_and_after(source, trial.tokenizer, trial.tokens, text), "before-after")
    if changed := changed_by_saving(source, trial, [text, *samples().values(), *probes().values()]):
        messages.warning(
            f"Converted to a tokenizer.json, {title(source.name)} cuts {quoted(changed)} differently, even where it "
            "has no new token. Compare the two on your own texts before you use the files."
        )
    names = [file.name for file in trial.files]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the files",
            lambda: zipped(trial.files),
            f"{controls.file_name(source, 'added')}.zip",
            icon=":material/download:",
            on_click="ignore",
            type="primary",
        )
        keep = st.button("Use it on every page")
        alone = " Attach the base to get a tokenizer.json too." * (len(names) == 1)
        st.caption(f"A zip of {listed(names)}. The source stays as it is.{alone}", width="stretch")
    if keep:
        name = f"Copy of {title(trial.tokenizer.name)}"
        news = "The copy with your tokens is now open on every page. The source is still in the sidebar's list."
        controls.use_everywhere(trial.tokenizer, name, news, st.session_state["new-tokens"].clear)
    if found := check_added(trial.tokenizer, trial.tokens, text):
        components.show(findings.cards(trial.tokenizer, found, opens=False), "trial-findings")
    else:
        st.success("The checks find nothing wrong with these tokens.", icon=":material/check:")


@messages.fragment
def trying(source: Tokenizer) -> None:
    if not controls.can_encode(source):
        return
    if refusal := incomplete(source.declared.base):
        controls.offer(refusal, "demo-unigram")
        return
    space = workspace()
    wanted = _wanted()
    components.editor(space.text, "trial-editor", "Text to try them on")
    with st.container(), messages.shown_errors():
        limits.check_editor_text(space.text.text)
        if not wanted:
            components.show(tables.before_and_after(source, None, [], space.text.text), "before-after")
            return
        with st.spinner("Adding them to a copy…"):
            trial = space.remember("trial", (source, wanted), lambda: with_added(source, wanted))
        _result(source, trial, space.text.text)
