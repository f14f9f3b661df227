"""The least that a live page can be: a component whose text goes to Python, and comes back to be drawn."""

import streamlit as st

SCRIPT = """
export default function ({ parentElement, data, setStateValue }) {
  const box = parentElement.querySelector("textarea");
  box.oninput = () => setStateValue("text", box.value);
  parentElement.querySelector(".running").textContent = data;
}
"""
HTML = '<div class="tok-editor"><textarea></textarea></div><div class="running"></div>'


@st.fragment
def live():
    text = st.session_state.get("echo", {}).get("text", "")
    echo = st.components.v2.component("echo", html=HTML, js=SCRIPT, isolate_styles=False)
    echo(key="echo", data=text or "", on_text_change=lambda: None)


if __name__ == "__main__":
    st.title("Echo")
    live()
