"""The sidebar's controls for what a format leaves out."""

from typing import Any

import streamlit as st

from tok.core.origin import MODES
from tok.core.settings import NORMALIZERS, Assumptions
from tok.core.text.patterns import NAMED
from tok.render.tokenize.cards import MODE_NAMES
from tok.tokenizer import Tokenizer
from tok.ui.state.workspace import workspace
from tok.ui.widgets import messages


def change_assumptions(tokenizer: Tokenizer) -> None:
    space, assumed = workspace(), tokenizer.declared.assumed
    if not assumed.given():
        return
    # A new key for each state, so that the controls always start from what is in force.
    key = f"assume-{hash((tokenizer.name, assumed, tokenizer.algorithm))}"
    with st.expander("Change what is assumed"):
        with st.form(key, border=False):
            chosen = _controls(assumed, key)
            mode = None
            if tokenizer.declared.base.modes:
                now = MODES.index(tokenizer.algorithm)
                mode = st.selectbox("Mode", MODES, now, format_func=MODE_NAMES.__getitem__, key=f"{key}-mode")
            with st.container(horizontal=True):
                apply, reset = st.form_submit_button("Apply", type="primary"), st.form_submit_button("Reset")
        if apply or reset:
            with messages.shown_errors():
                original = space.as_read(tokenizer.name).declared.assumed.given()
                changes = {name: value for name, value in chosen.items() if apply and value != original[name]}
                space.assume(tokenizer.name, Assumptions(**changes))
                if mode:
                    space.mode = mode if apply else None
                st.rerun()


def _controls(assumed: Assumptions, key: str) -> dict[str, Any]:
    chosen: dict[str, Any] = {}
    if assumed.pattern is not None:
        options = list(dict.fromkeys([*NAMED, assumed.pattern]))
        chosen["pattern"] = st.selectbox(
            "Split pattern",
            options,
            options.index(assumed.pattern),
            accept_new_options=True,
            key=f"{key}-pattern",
            help="Pick one, or type a regular expression. Merges never cross its matches, and other text is dropped.",
        )
    if assumed.normalizer is not None:
        chosen["normalizer"] = st.selectbox(
            "Normalizer",
            NORMALIZERS,
            NORMALIZERS.index(assumed.normalizer),
            key=f"{key}-normalizer",
            help="nfkc unifies look-alikes, nmt also cleans up controls and whitespace, and cf folds case.",
        )
    if assumed.dummy_prefix is not None:
        help_text = "Put a space before the text, so that its first word is cut like any other."
        chosen["dummy_prefix"] = st.toggle("Dummy prefix", assumed.dummy_prefix, key=f"{key}-prefix", help=help_text)
    if assumed.lowercase is not None:
        chosen["lowercase"] = st.toggle("Lower-case the text", assumed.lowercase, key=f"{key}-lowercase")
    return chosen
