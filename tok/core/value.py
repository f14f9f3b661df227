"""The base class of a tokenizer's parts, which compare by a hash of their content and can be pickled."""

import hashlib
import json
import marshal
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any


@dataclass(frozen=True, eq=False)
class Value:
    """A frozen dataclass that is equal to any other of the same content, in every process."""

    def content(self) -> object:
        """What the hash covers."""
        return self.__getstate__()

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the content."""
        return hashlib.sha256(json.dumps(self.content(), sort_keys=True, default=_as_json).encode()).hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.digest == other.digest

    def __hash__(self) -> int:
        return int(self.digest[:15], 16)

    def __getstate__(self) -> dict[str, Any]:
        """The fields, without the look-up tables that use has built, so a pickle is the same before and after."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _as_json(value: Any) -> object:
    if isinstance(value, Value):
        return value.digest
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, frozenset):
        return sorted(value)
    return value.__qualname__ if callable(value) else vars(value)


def packed(*columns: Sequence[object] | None) -> bytes:
    """Long columns as bytes to hash. This is several times quicker than JSON, and version 2 ignores object identity."""
    return marshal.dumps([repr(column) if isinstance(column, range) else column for column in columns], 2)


def freeze(value: Value, *columns: str) -> None:
    """Turn those of its fields that were given as lists into tuples."""
    vars(value).update((name, tuple(column)) for name in columns if isinstance(column := getattr(value, name), list))
