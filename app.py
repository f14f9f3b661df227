"""The web app: `streamlit run app.py`."""

import streamlit as st

from tok.ui.live import ROUTES
from tok.ui.shell import main

# Without st.App, a deep link on a cold server would run the page without the shell.
app = st.App(main, routes=ROUTES)
