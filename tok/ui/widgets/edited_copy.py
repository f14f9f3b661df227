"""A copy of a tokenizer with the visitor's new tokens and chat template, and its Download and Use buttons."""

from functools import partial

import streamlit as st

from tok.actions.proof import proven
from tok.actions.result import Summary, id_map_file
from tok.actions.steps import EditStep, Request
from tok.core.errors import TokError
from tok.core.text.labels import from_symbols
from tok.core.token import AddedToken
from tok.edit.add import AddTokens
from tok.edit.apply import edited, previewed
from tok.edit.id_map import id_map
from tok.edit.template import SetChatTemplate
from tok.render.common.names import file_name
from tok.sources.folders.archive import zipped
from tok.tokenizer import Tokenizer
from tok.ui.state.editing import with_step
from tok.ui.state.rows import CHATML, NewToken
from tok.ui.state.session import session, workspace
from tok.ui.widgets import controls
from tok.ui.widgets.jobs.editing import copy_to_stack_on


def wanted_tokens() -> AddTokens:
    filled = (row for row in workspace().new_tokens.rows if row.content)
    return AddTokens(tuple(AddedToken.with_flags(from_symbols(row.content), row.flags) for row in filled))


def edits_of(source: Tokenizer) -> tuple[AddTokens | SetChatTemplate, ...]:
    drafts, originals = workspace().templates, source.spec.chat_templates or {"default": CHATML}
    templates = (
        SetChatTemplate(drafts[original].text, name)
        for name, original in originals.items()
        if original in drafts and drafts[original].text != original
    )
    return *(tokens for tokens in [wanted_tokens()] if tokens.tokens), *templates


def copy_of(source: Tokenizer) -> Tokenizer:
    return session().remember("copy", previewed, source, *edits_of(source))


def _step(source: Tokenizer) -> EditStep:
    edits = edits_of(source)
    if not edits:
        raise TokError("Nothing is changed yet. Type a token, or edit the chat template.")
    summary = Summary(len(source), len(copy_of(source)), [edit.describe() for edit in edits])
    return EditStep.of(source, Request("add"), [edits], summary)


def _use(source: Tokenizer) -> None:
    """The rows are emptied, since the copy has their tokens. Rows with a fault stay, to be mended."""
    session().revise(with_step(copy_to_stack_on(), _step(source)))
    workspace().new_tokens.swap_in([NewToken()])


def export_buttons(source: Tokenizer, *, for_tokens: bool = False) -> None:
    """`for_tokens` names the new tokens even while there are none, since one may be typed without a rerun."""
    edits = edits_of(source)
    kinds = {"add-tokens": "your tokens", "chat-template": "your chat template"}
    named = {edit.kind for edit in edits} | ({"add-tokens"} if for_tokens else set())
    changes = " and ".join(words for kind, words in kinds.items() if kind in named)

    def files() -> bytes:
        copy = edited(source, *edits)
        return zipped([*proven(copy, "huggingface").files, id_map_file(id_map(source, copy))])

    with st.container(horizontal=True, vertical_alignment="center"):
        controls.download("Download the files", files, f"{file_name(source, 'added')}.zip", "copy", type="primary")
        controls.button(controls.USE_EVERYWHERE, partial(_use, source), "use-copy")
        names = "tokenizer.json and tokenizer_config.json" if source.has_model else "tokenizer_config.json"
        more = "" if source.has_model else " Attach the model file to get a tokenizer.json too."
        st.caption(f"A zip of {names}, with {changes}. The source stays as it is.{more}", width="stretch")
