"""The copy of a tokenizer that has the visitor's new tokens and their chat template, and the ways to take it away."""

from functools import partial

import streamlit as st

from tok.core.errors import TokError
from tok.core.text.labels import from_symbols
from tok.core.token import AddedToken
from tok.edit.add import AddTokens
from tok.edit.apply import edited
from tok.edit.template import SetChatTemplate
from tok.formats.write.huggingface import huggingface_files
from tok.render.common.names import file_name
from tok.sources.folders.archive import zipped
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.state.recipe import Recipe, StoredEdit
from tok.ui.state.rows import CHATML, NewToken
from tok.ui.state.session import session, workspace
from tok.ui.widgets import controls


def wanted_tokens() -> AddTokens:
    filled = (row for row in workspace().new_tokens.rows if row.content)
    return AddTokens(tuple(AddedToken.with_flags(from_symbols(row.content), row.flags) for row in filled))


def edits_of(source: Tokenizer) -> tuple[StoredEdit, ...]:
    drafts, originals = workspace().templates, source.spec.chat_templates or {"default": CHATML}
    templates = (
        SetChatTemplate(drafts[original].text, name)
        for name, original in originals.items()
        if original in drafts and drafts[original].text != original
    )
    return *(tokens for tokens in [wanted_tokens()] if tokens.tokens), *templates


def copy_of(source: Tokenizer) -> Tokenizer:
    return session().remember("copy", edited, source, *edits_of(source))


def _recipe(source: Tokenizer) -> Recipe:
    """The rows are emptied, since the copy has their tokens. Rows with a fault stay, to be mended."""
    space, edits = workspace(), edits_of(source)
    if not edits:
        raise TokError("Nothing is changed yet. Type a token, or edit the chat template.")
    copy_of(source)
    space.new_tokens.swap_in([NewToken()])
    mode, layers = source.algorithm if source.modes else None, (space.recipe(source.name),)
    return Recipe(f"Copy of {title(source.name)}", (), layers, source.origin.chosen, mode, edits)


def take_away(source: Tokenizer) -> None:
    edits, copy = edits_of(source), copy_of(source)
    kinds = {"add-tokens": "your tokens", "chat-template": "your chat template"}
    changes = " and ".join(dict.fromkeys(kinds[edit.kind] for edit in edits))

    def files() -> bytes:
        return zipped(huggingface_files(copy.spec))

    with st.container(horizontal=True, vertical_alignment="center"):
        controls.download("Download the files", files, f"{file_name(source, 'added')}.zip", "copy", type="primary")
        news = f"The copy with {changes} is now open on every page. The source is still in the sidebar's list."
        controls.use_everywhere(partial(_recipe, source), news, "use-copy")
        names = "tokenizer.json and tokenizer_config.json" if source.has_model else "tokenizer_config.json"
        more = "" if source.has_model else " Attach the model file to get a tokenizer.json too."
        st.caption(f"A zip of {names}, with {changes}. The source stays as it is.{more}", width="stretch")
