"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Hears the share that is done, from 0 to 1, and what is being done."""


def silent(share: float, doing: str) -> None:
    """For a caller that shows no progress."""
