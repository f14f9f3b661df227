"""The chat template tab of the Special tokens page."""

from functools import partial

import streamlit as st

from tok.checks.report import Finding
from tok.checks.run import check_template
from tok.engines.sandbox.chat import default_template, render_chat
from tok.render.common.highlight import token_strip
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.special.rows import add_button, remove_button
from tok.ui.state.draft import Draft
from tok.ui.state.session import bound, lasting, session, workspace
from tok.ui.state.workspace import ChatTurn
from tok.ui.widgets import components, controls, messages
from tok.ui.widgets.findings import show_cards

_ROLES = ("system", "user", "assistant", "tool")
_CHATML = """\
{% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}
{% if add_generation_prompt %}
<|im_start|>assistant
{% endif %}
"""


def _conversation() -> tuple[list[dict[str, str]], bool]:
    turns = workspace().chat
    for place, (number, turn) in enumerate(turns.items(), start=1):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            role = bound(f"role-{number}", turn.role, partial(setattr, turn, "role"))
            st.selectbox(f"Role {place}", _ROLES, label_visibility="collapsed", width=125, **role)
            with st.container(width="stretch", key=f"small-box-{number}"):
                components.editor(turn.draft, f"turn-{number}", f"Message {place}")
            remove_button(turns, number, f"drop-turn-{number}", f"Remove message {place}")
    with st.container(horizontal=True, vertical_alignment="center"):
        add_button(
            turns, "Add a message", ChatTurn("assistant" if turns[max(turns)].role == "user" else "user", Draft(""))
        )
        help_text = "`add_generation_prompt`: end with the start of the assistant's turn."
        prompt = st.toggle("Prompt a reply", value=True, help=help_text, **lasting("generation-prompt"))
    return [{"role": turn.role, "content": turn.draft.text} for turn in turns.values()], prompt


def _template(tokenizer: Tokenizer) -> str:
    """The file's template, as this visitor has edited it."""
    named = tokenizer.spec.chat_templates
    own = default_template(tokenizer.spec) or _CHATML
    with st.expander("The template"):
        if len(named) > 1:
            own = named[st.selectbox("Name", list(named), index=list(named.values()).index(own))]
        drafts = workspace().templates
        draft = drafts.setdefault(own, Draft(own))
        with st.container(key="code-box"):
            components.editor(draft, f"template-{list(drafts).index(own)}", "Chat template", rows=4)
        st.button("Undo my changes", on_click=draft.replace, args=(own,), disabled=draft.text == own)
    return draft.text


@messages.fragment
def chat(tokenizer: Tokenizer) -> None:
    if not controls.can_encode(tokenizer):
        return
    if not tokenizer.spec.chat_templates:
        messages.info(
            f"{title(tokenizer.name)} has no chat template, so this uses the common ChatML layout. SmolLM2 has its own."
        )
    left, right = st.columns(2)
    with left:
        st.caption("A chat model never sees messages. A template joins them into one text, with markers between.")
        conversation, prompt = _conversation()
    template = _template(tokenizer)
    found: list[Finding] = []
    with right, messages.shown_errors():
        text = render_chat(tokenizer.spec, template, conversation, generation_prompt=prompt)
        components.show(token_strip(tokenizer, text, tokenizer.encode(text, parse_special=True)), "chat-tokens")
        st.button("Open in Tokenize", on_click=controls.open_in_tokenize, args=(tokenizer, text), key="open-chat")
        found = session().remember("template", check_template, tokenizer, template)
    if found:
        show_cards(tokenizer, found, "template-findings")
