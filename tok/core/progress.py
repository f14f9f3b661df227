"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Semaphore

Progress = Callable[[float, str], None]
"""Hears the share that is done, from 0 to 1, and what is being done."""


def silent(share: float, doing: str) -> None:
    """For a caller that shows no progress."""


@contextmanager
def waiting_for(turns: Semaphore, progress: Progress, doing: str) -> Iterator[None]:
    """Hold one of the turns. While it waits, `progress` hears `doing`, and may raise to give up."""
    while not turns.acquire(timeout=0.5):
        progress(0.0, doing)
    try:
        yield
    finally:
        turns.release()
