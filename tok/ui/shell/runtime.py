"""The sidebar's switch between a model folder's two runtimes, and the proof of where they differ."""

import streamlit as st

from tok.checks.rules.runtimes import runtime_difference
from tok.core.errors import TokError
from tok.core.settings import Settings
from tok.render.common.findings import contrast_rows
from tok.render.common.markup import facts, tag
from tok.sources.runtimes import by_runtime
from tok.tokenizer import Tokenizer
from tok.ui.state.session import bound, pop_widget, session, set_widget, workspace
from tok.ui.widgets import components, controls, messages

_TITLES = {"files": "Files", "transformers": "transformers"}


def runtime_switch(tokenizer: Tokenizer) -> None:
    def switch(runtime: str) -> None:
        try:
            session().change_settings(tokenizer.name, Settings(runtime=runtime))
        except TokError as failure:
            set_widget("runtime-error", str(failure))

    hint = "Files: the ids of the model file's own library. transformers: those of the class that the config names."
    shown = bound("runtime", tokenizer.origin.runtime, switch)
    controls.choice("Runtime", _TITLES, **shown, default=None, label_visibility="visible", help=hint)
    if error := pop_widget("runtime-error"):
        messages.error(error)
    if st.button("Where do they differ?", type="tertiary", icon=":material/difference:"):
        _difference(tokenizer)


@st.dialog("The files and transformers", width="medium")
def _difference(tokenizer: Tokenizer) -> None:
    with messages.shown_errors():
        with st.spinner("Trying both…"):
            files, by_class = by_runtime(tokenizer).values()
            found = runtime_difference(files, by_class, tokenizer, workspace().text.text)
        if found is None or found.contrast is None:
            st.write("Both give the same ids for your text and for all the sample texts.")
            return
        st.write("They give different ids for this text, which is the shortest one found.")
        rows = facts(contrast_rows(found.contrast, found.example or ""))
        components.show(tag("article", rows, class_="finding"), "runtime-difference")
        if st.button(f"Switch to {found.contrast.other_runtime}", type="primary"):
            session().change_settings(tokenizer.name, Settings(runtime=found.contrast.other_runtime))
            st.rerun()
