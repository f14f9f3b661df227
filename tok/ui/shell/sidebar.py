"""The sidebar of every page: which tokenizer is open, what was assumed about it, and how to open another."""

import streamlit as st

from tok.core.origin import NO_BASE
from tok.core.text.wording import count, listed
from tok.render.common.markup import tag
from tok.render.tokenize.cards import ALGORITHM_NAMES
from tok.sources.builtin import BUILT_INS
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.shell import sources
from tok.ui.shell.settings import change_assumptions
from tok.ui.state.workspace import workspace
from tok.ui.widgets import components, messages


def sidebar() -> None:
    space = workspace()
    st.session_state["active"] = space.active
    st.selectbox(
        "Tokenizer",
        space.names(),
        key="active",
        format_func=title,
        on_change=lambda: space.activate(st.session_state["active"]),
    )
    about, loaders, notes = st.container(), st.container(), st.container()
    with about, messages.shown_errors():
        tokenizer = space.current()
        _describe(tokenizer)
        change_assumptions(tokenizer)
        if tokenizer.notes:
            with notes.expander(f"Assumed and noted ({len(tokenizer.notes)})", expanded=True):
                components.show(tag("ul", *(tag("li", note) for note in tokenizer.notes), class_="notes"), "notes")
    with loaders:
        st.subheader("Open another", anchor=False)
        status = st.container(key="opening-remark")
        for tab, draw in zip(
            st.tabs(["Hub", "Upload", "Paste"], key="opening-tab"),
            (sources.from_hub, sources.from_upload, sources.from_paste),
            strict=True,
        ):
            with tab:
                draw(status)


def _describe(tokenizer: Tokenizer) -> None:
    space, base = workspace(), tokenizer.declared.base
    algorithm = "BPE or longest match" if base.modes else ALGORITHM_NAMES[tokenizer.algorithm]
    built_in = BUILT_INS.get(tokenizer.name)
    summary = tag(
        "div",
        tag("div", tag("b", "No ids" if base.has_no_ids else count(len(tokenizer), "token")), f" · {algorithm}"),
        tag("div", built_in.about if built_in else tokenizer.name * (title(tokenizer.name) != tokenizer.name)),
        tag("div", tag("b", "Assumed: "), assumed) if (assumed := tokenizer.declared.assumed.describe()) else "",
        tag("div", f"Format: {base.format or 'tokenizer config'}", class_="quiet"),
        tag("div", f"From {listed(tokenizer.declared.files, most=8)}", class_="quiet"),
        class_="about",
    )
    components.show(summary, "about")
    if tokenizer.refusal:
        with st.expander("It cannot encode: see why", icon=":material/warning:"):
            messages.caption(tokenizer.refusal)
    if base is NO_BASE:
        sources.attach_base(tokenizer)
    if tokenizer.name in space.opened:
        st.button("Close it", icon=":material/close:", type="tertiary", on_click=space.close, args=(tokenizer.name,))
