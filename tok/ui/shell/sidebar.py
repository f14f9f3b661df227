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


def sidebar() -> None:
    space = workspace()
    st.selectbox("Tokenizer", space.names(), format_func=title, **bound("active", space.active, space.activate))
    about, loaders, notes = st.container(), st.container(), st.container()
    with about, messages.shown_errors():
        tokenizer = session().current()
        _describe(tokenizer)
        settings_form(tokenizer)
        if tokenizer.notes:
            with notes.expander(f"Notes ({len(tokenizer.notes)})", expanded=True):
                components.show(tag("ul", *(tag("li", note) for note in tokenizer.notes), class_="notes"), "notes")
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
    origin = tokenizer.origin
    algorithm = "BPE or longest match" if tokenizer.modes else ALGORITHM_NAMES[tokenizer.algorithm]
    built_in = BUILT_INS.get(tokenizer.name)
    full_name = "" if title(tokenizer.name) == tokenizer.name else tokenizer.name
    summary = tag(
        "div",
        tag("div", tag("b", count(len(tokenizer), "token") if tokenizer.has_ids else "No ids"), f" · {algorithm}"),
        tag("div", built_in.about if built_in else full_name),
        tag("div", tag("b", "Settings: "), settings) if (settings := origin.settings.describe()) else "",
        tag("div", f"Format: {origin.model_file.format}", class_="quiet"),
        tag("div", f"From {listed(origin.file_names, most=8)}", class_="quiet"),
        class_="about",
    )
    components.show(summary, "about")
    if tokenizer.load_error:
        with st.expander("It cannot encode: see why", icon=":material/warning:"):
            messages.caption(tokenizer.load_error)
    sources.other_parts(workspace().recipe(tokenizer.name), origin.choices, st.container())
    if not tokenizer.has_model:
        sources.attach_model(tokenizer)
    if tokenizer.name in workspace().opened:
        st.button(
            "Close it", icon=":material/close:", type="tertiary", on_click=session().close, args=(tokenizer.name,)
        )
