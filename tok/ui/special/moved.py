"""The tab that points to where tokens are added."""

import streamlit as st

from tok.tokenizer import Tokenizer
from tok.ui.state.choices import TABS
from tok.ui.state.session import session, workspace
from tok.ui.widgets import controls


def _go() -> None:
    workspace()[TABS["edit"]], session().going_to = "add", "edit"


def adding_is_on_edit(_: Tokenizer) -> None:
    st.write("Tokens are added on the Edit page, beside the other ways to change a tokenizer.")
    controls.button("Add tokens on Edit", _go, "go-to-edit", type="primary", icon=":material/arrow_forward:")
