"""The chat template tab of the Special tokens page."""

from dataclasses import dataclass, field
from itertools import count

import streamlit as st

from tok.checks.report import Finding
from tok.checks.run import check_template
from tok.engines.sandbox.chat import default_template, render_chat
from tok.render.common.highlight import token_strip
from tok.sources.titles import title
from tok.tokenizer import Tokenizer
from tok.ui.check import report
from tok.ui.state.workspace import Draft, workspace
from tok.ui.widgets import components, controls, messages

_ROLES = ("system", "user", "assistant", "tool")
_MOST_TURNS = 30
_CHATML = """\
{% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}
{% if add_generation_prompt %}
<|im_start|>assistant
{% endif %}
"""
_numbers = count()


@dataclass
class _Turn:
    role: str
    draft: Draft
    key: int = field(default_factory=lambda: next(_numbers))


def _turns() -> list[_Turn]:
    opening = [("user", "What is a token?"), ("assistant", "A numbered piece of text."), ("user", "धन्यवाद!")]
    turns: list[_Turn] = st.session_state.setdefault("chat", [_Turn(role, Draft(text)) for role, text in opening])
    return turns


def _turn(turn: _Turn, place: int) -> None:
    def role_chosen() -> None:
        turn.role = st.session_state[f"role-{turn.key}"]

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.session_state[f"role-{turn.key}"] = turn.role
        st.selectbox(
            f"Role {place}",
            _ROLES,
            key=f"role-{turn.key}",
            on_change=role_chosen,
            label_visibility="collapsed",
            width=125,
        )
        with st.container(width="stretch", key=f"small-box-{turn.key}"):
            components.editor(turn.draft, f"turn-{turn.key}", f"Message {place}")
        controls.remove_button(_turns(), turn, f"drop-turn-{turn.key}", f"Remove message {place}")


def _conversation() -> tuple[list[dict[str, str]], bool]:
    turns = _turns()
    for place, turn in enumerate(turns, start=1):
        _turn(turn, place)
    with st.container(horizontal=True, vertical_alignment="center"):
        role = "assistant" if turns[-1].role == "user" else "user"
        st.button(
            "Add a message",
            icon=":material/add:",
            on_click=lambda: turns.append(_Turn(role, Draft(""))),
            disabled=len(turns) >= _MOST_TURNS,
        )
        prompt = st.toggle(
            "Prompt a reply",
            value=True,
            key="generation-prompt",
            persist_state="session",
            help="`add_generation_prompt`: end with the start of the assistant's turn.",
        )
    return [{"role": turn.role, "content": turn.draft.text} for turn in turns], prompt


def _template(tokenizer: Tokenizer) -> str:
    """The file's template, as this visitor has edited it."""
    named = tokenizer.declared.chat_templates
    own = default_template(tokenizer.declared) or _CHATML
    with st.expander("The template"):
        if len(named) > 1:
            own = named[st.selectbox("Name", list(named), index=list(named.values()).index(own))]
        drafts: dict[str, tuple[int, Draft]] = st.session_state.setdefault("templates", {})
        key, draft = drafts.setdefault(own, (next(_numbers), Draft(own)))
        with st.container(key="code-box"):
            components.editor(draft, f"template-{key}", "Chat template", rows=4)
        st.button("Undo my changes", on_click=draft.replace, args=(own,), disabled=draft.text == own)
    return draft.text


@messages.fragment
def chat(tokenizer: Tokenizer) -> None:
    if not controls.can_encode(tokenizer):
        return
    if not tokenizer.declared.chat_templates:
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
        text = render_chat(tokenizer.declared, template, conversation, generation_prompt=prompt)
        components.show(token_strip(tokenizer, text, tokenizer.encode(text, parse_special=True)), "chat-tokens")
        st.button("Open in Tokenize", on_click=controls.open_in_tokenize, args=(tokenizer, text), key="open-chat")
        found = workspace().remember("template", (tokenizer, template), lambda: check_template(tokenizer, template))
    if found:
        report.show_cards(tokenizer, found, "template-findings")
