"""One entry of a vocabulary."""

import builtins
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from tok.core.text.labels import label

# What a special token usually looks like.
MARKER = re.compile(r"<\S+>|\[\S+\]|__\w+__|<\|.+\|>")
Kind = Literal["normal", "byte", "added", "special", "unknown"]
Role = Literal["bos", "eos", "pad", "unk", "mask", "cls", "sep"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ROLES: tuple[Role, ...] = get_args(Role)
FLAGS = ("special", "normalized", "lstrip", "rstrip", "single_word")


def placeholder(token_id: int) -> str:
    """An entry that only holds an id, so that the ids after it stay as they are."""
    return f"<unused_{token_id}>"


@dataclass(frozen=True)
class Token:
    """`piece` is the file's spelling and `bytes` its meaning. `score` and `rank` are None where there is none."""

    id: int
    bytes: builtins.bytes
    piece: str
    score: float | None
    rank: int | None
    kind: Kind

    @property
    def label(self) -> str:
        return label(self.bytes)


@dataclass(frozen=True)
class AddedToken:
    """A token that is matched whole, before the model sees the text."""

    id: int
    content: str
    special: bool = False
    normalized: bool = False
    lstrip: bool = False
    rstrip: bool = False
    single_word: bool = False
    roles: tuple[Role, ...] = ()
    file: str = ""
    """The file that declares it."""

    @classmethod
    def with_flags(cls, content: str, flags: Container[str]) -> "AddedToken":
        """A token that has no id yet."""
        return cls(0, content, *(flag in flags for flag in FLAGS))  # type: ignore[arg-type]

    def flags(self) -> dict[str, bool]:
        return {flag: getattr(self, flag) for flag in FLAGS}


class TokenRef(NamedTuple):
    """A token as a text or an explanation has it. The id is None where the files give it none."""

    id: int | None
    bytes: bytes
