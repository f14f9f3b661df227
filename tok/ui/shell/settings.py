"""The sidebar's controls for the settings that a format leaves open."""

from dataclasses import replace
from typing import Any

import streamlit as st

from tok.core.settings import NORMALIZERS, Settings
from tok.core.text.patterns import NAMED
from tok.sources.runtimes import has_two_runtimes
from tok.tokenizer import Tokenizer
from tok.ui.shell.runtime import runtime_switch
from tok.ui.state.session import session
from tok.ui.widgets import controls, messages


def settings_form(tokenizer: Tokenizer) -> None:
    visitor, settings = session(), tokenizer.origin.settings
    can_switch = has_two_runtimes(tokenizer)
    if not settings.given() and not can_switch:
        return
    # A new key for each state, so that the controls always start from the present settings.
    key = f"settings-{hash((tokenizer.name, settings, tokenizer.algorithm))}"
    with st.expander("Change the settings"):
        if can_switch:
            runtime_switch(tokenizer)
        if not settings.given():
            return
        with st.form(key, border=False):
            chosen, mode = _controls(settings, key), controls.mode_switch(tokenizer, f"{key}-mode")
            with st.container(horizontal=True):
                apply, reset = st.form_submit_button("Apply", type="primary"), st.form_submit_button("Reset")
        if apply or reset:
            with messages.shown_errors():
                changes = {name: value for name, value in chosen.items() if value != getattr(settings, name)}
                earlier = tokenizer.origin.chosen
                # To apply them unchanged is to confirm them all, so that none is a guess any more.
                now = replace(earlier, **changes or chosen) if apply else Settings(runtime=earlier.runtime)
                visitor.change_settings(tokenizer.name, now)
                if mode:
                    visitor.workspace.mode = mode if apply else None
                st.rerun()


def _controls(settings: Settings, key: str) -> dict[str, Any]:
    chosen = settings.given()
    if settings.pattern is not None:
        options = list(dict.fromkeys([*NAMED, settings.pattern]))
        hint = "Pick one, or type a regular expression. Merges never cross its matches, and other text is dropped."
        chosen["pattern"] = st.selectbox(
            "Split pattern",
            options,
            options.index(settings.pattern),
            key=f"{key}-pattern",
            help=hint,
            accept_new_options=True,
        )
    if settings.normalizer is not None:
        hint = "nfkc unifies look-alikes, nmt also cleans up controls and whitespace, and cf folds case."
        index = NORMALIZERS.index(settings.normalizer)
        chosen["normalizer"] = st.selectbox("Normalizer", NORMALIZERS, index, key=f"{key}-normalizer", help=hint)
    if settings.dummy_prefix is not None:
        hint = "Put a space before the text, so that its first word is split like any other."
        chosen["dummy_prefix"] = st.toggle("Dummy prefix", settings.dummy_prefix, key=f"{key}-prefix", help=hint)
    if settings.lowercase is not None:
        chosen["lowercase"] = st.toggle("Lower-case the text", settings.lowercase, key=f"{key}-lowercase")
    return chosen
