"""What surrounds every page: navigation, styles, links and the sidebar."""

import warnings

import streamlit as st

from tok.core.assets import app_folder
from tok.core.errors import GuessWarning
from tok.ui.shell.links import follow_link
from tok.ui.shell.sidebar import sidebar
from tok.ui.state.session import workspace
from tok.ui.widgets import components, messages

# Each file of pages/, with its title and icon. Its name is its address, and the first is at "/".
_PAGES = {
    "tokenizing": ("Tokenize", "format_ink_highlighter"),
    "merges": ("Merge trees", "account_tree"),
    "vocabulary": ("Vocabulary", "bar_chart"),
    "special": ("Special tokens", "label"),
    "check": ("Check", "troubleshoot"),
    "compare": ("Compare", "compare_arrows"),
    "learn": ("Learn", "school"),
}


_MAIN_PAGES = 4

warnings.simplefilter("ignore", GuessWarning)  # Each page shows the guesses itself.


def main() -> None:
    st.set_page_config(page_icon="✂️", layout="wide")
    pages = [
        st.Page(app_folder() / "pages" / f"{name}.py", title=title, icon=f":material/{icon}:", default=place == 0)
        for place, (name, (title, icon)) in enumerate(_PAGES.items())
    ]
    page = st.navigation({"": pages[:_MAIN_PAGES], "More": pages[_MAIN_PAGES:]}, position="top")
    workspace().open_page(page.url_path)
    components.add_styles()
    # A container holds the place of a link's messages, so that their going does not redraw the editor.
    with st.container(key="link-remark"):
        follow_link(page.url_path)
    with st.sidebar:
        sidebar()
    with messages.shown_errors():
        page.run()
