"""The sidebar of every page: which tokenizer is open, its settings and notes, and how to open another."""

import streamlit as st

from tok.core.text.wording import count, listed
from tok.render.common.markup import tag
from tok.render.common.names import ALGORITHM_NAMES
from tok.sources.builtin import BUILT_INS
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.shell import sources
from tok.ui.shell.settings import settings_form
from tok.ui.state.session import bound, session, workspace
from tok.ui.widgets import components, messages
from tok.ui.widgets.attach import attach_model


def sidebar() -> None:
    space = workspace()
    st.selectbox("Tokenizer", space.names(), format_func=title, **bound("active", space.active, space.activate))
    about, loaders, folded = st.container(), st.container(), st.container()
    with about, messages.shown_errors():
        tokenizer = session().current()
        _describe(tokenizer)
        with folded:
            settings_form(tokenizer)
            _details(tokenizer)
    with loaders:
        st.subheader("Open another", anchor=False)
        status = st.container(key="opening-remark")
        sources.pending_choice(status)
        for tab, draw in zip(
            st.tabs(["Hub", "Upload", "Paste"], key="opening-tab"),
            (sources.from_hub, sources.from_upload, sources.from_paste),
            strict=True,
        ):
            with tab:
                draw(status)


def _describe(tokenizer: Tokenizer) -> None:
    """One line, and whatever the visitor has to act on."""
    algorithm = "BPE or longest match" if tokenizer.modes else ALGORITHM_NAMES[tokenizer.algorithm]
    size = tag("b", count(len(tokenizer), "token") if tokenizer.has_ids else "No ids")
    built_in = BUILT_INS.get(tokenizer.name)
    components.show(tag("div", size, f" · {algorithm}. ", built_in.about if built_in else "", class_="about"), "about")
    if tokenizer.load_error:
        with st.expander("It cannot encode: see why", icon=":material/warning:"):
            messages.caption(tokenizer.load_error)
    recipe = workspace().recipe(tokenizer.name)
    sources.other_parts(recipe, tokenizer.origin.choices, st.container())
    if not tokenizer.has_model:
        attach_model(tokenizer, "sidebar")
    if tokenizer.name in workspace().opened:
        with st.container(horizontal=True, gap="medium"):
            if recipe.files or recipe.layers:
                _rename(tokenizer.name)
            st.button(
                "Close it", icon=":material/close:", type="tertiary", on_click=session().close, args=(tokenizer.name,)
            )


def _rename(name: str) -> None:
    with (
        st.popover("Rename", icon=":material/edit:", type="tertiary", key=f"rename-{name}"),
        st.form(f"name-{name}", border=False),
    ):
        wanted = st.text_input("Its name", name, max_chars=80)
        if st.form_submit_button("Save"):
            session().rename(name, wanted)
            st.rerun()


def _details(tokenizer: Tokenizer) -> None:
    origin = tokenizer.origin
    lines = [f"Format: {origin.model_file.format}", f"From {listed(origin.file_names, most=8)}", *tokenizer.notes]
    if title(tokenizer.name) != tokenizer.name:
        lines.insert(0, f"Source: {tokenizer.name}")
    with st.expander("Files and notes"):
        components.show(tag("ul", *(tag("li", line) for line in lines), class_="notes"), "notes")
