"""Full-size training. One job runs at a time, on one core and at the lowest priority, so a class is never stalled."""

import threading
import time
from typing import Any, Literal

from tok.core import limits
from tok.core.errors import TokError
from tok.core.progress import Progress, silent
from tok.core.text.labels import printable
from tok.engines.sandbox.worker import Worker

Trainer = Literal["bpe", "unigram", "wordpiece"]
_worker = Worker("training_job")
_turn = threading.Lock()


def train_with_library(trainer: Trainer, text: str, size: int, pattern: str, progress: Progress = silent) -> bytes:
    """A `tokenizer.json`. `pattern` is a regular expression, and only BPE uses it."""
    start, share, stage = time.monotonic(), 0.0, "Train"

    def heard(news: dict[str, Any]) -> None:
        nonlocal share, stage
        if news["total"]:
            share, stage = min(1.0, news["current"] / news["total"]), news["stage"]
        elif trainer != "bpe":  # Only the time is known, so the bar shows how much of the limit is used.
            share, stage = min(1.0, (time.monotonic() - start) / limits.TRAINING_SECONDS), "Train"
        progress(share, f"{stage}: {time.monotonic() - start:.0f} s of at most {limits.TRAINING_SECONDS}")

    while not _turn.acquire(timeout=0.5):
        progress(0.0, "Waiting for another visitor's training to end")
    try:
        start = time.monotonic()
        progress(0.0, "Starting the trainer")
        answer = _worker.ask([trainer, text, size, pattern], limits.TRAINING_SECONDS, heard)
    finally:
        _worker.stop()  # Its memory is given back, and a visitor who has left stops costing anything.
        _turn.release()
    if answer is None:
        raise TokError(
            f"Training was stopped, because it took over {limits.TRAINING_SECONDS} seconds or too much memory. "
            "Use a shorter text, or one with spaces between its words."
        )
    if "result" not in answer:
        raise TokError(f"The trainer failed: {printable(answer['fault']).rstrip('.')}. Try a larger vocabulary.")
    return str(answer["result"]).encode()
