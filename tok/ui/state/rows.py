"""Lists of rows that a visitor fills in: the turns of a chat, and the tokens to add."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from tok.ui.state.draft import Draft

Role = Literal["system", "user", "assistant", "tool"]
ROLES: tuple[Role, ...] = get_args(Role)
_OPENING: dict[str, Role] = {"What is a token?": "user", "A numbered piece of text.": "assistant", "धन्यवाद!": "user"}
CHATML = """\
{% for message in messages %}
<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}
{% if add_generation_prompt %}
<|im_start|>assistant
{% endif %}
"""


@dataclass
class ChatTurn:
    role: Role
    draft: Draft

    @property
    def cells(self) -> tuple[str, str]:
        return self.draft.text, self.role

    @property
    def is_own(self) -> bool:
        return self.draft.text not in ("", *_OPENING)


def opening_chat() -> list[ChatTurn]:
    return [ChatTurn(role, Draft(text)) for text, role in _OPENING.items()]


@dataclass
class NewToken:
    content: str = ""
    flags: list[str] = field(default_factory=lambda: ["normalized"])  # As add_tokens has it.

    @property
    def cells(self) -> tuple[str, str]:
        return self.content, ",".join(self.flags)

    @property
    def is_own(self) -> bool:
        return bool(self.content)
