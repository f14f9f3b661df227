"""Runs one of tok's own functions in a process of its own, so that long work never holds up the server."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from tok.core.errors import TokError
from tok.core.progress import Progress

Result = TypeVar("Result")
_SECONDS_BETWEEN_REPORTS = 0.2
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


class SideProcess(Generic[Result]):
    """`work` is called with the arguments and a `Progress`. Pickles pass only between tok's own two processes."""

    def __init__(self, work: Callable[..., Result], *arguments: object) -> None:
        self._call = work, arguments
        command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def cancel(self) -> None:
        """From any thread."""
        self._process.kill()

    def result(self, progress: Progress) -> Result:
        pipes: Any = self._process
        try:
            pickle.dump(self._call, pipes.stdin)
            pipes.stdin.flush()
            while (message := pickle.load(pipes.stdout))[0] == "progress":
                progress(*message[1])
        except (OSError, EOFError, pickle.UnpicklingError):
            raise TokError(
                "The work stopped before its end, perhaps for lack of memory. Try a smaller corpus."
            ) from None
        finally:
            self.cancel()
            self._process.communicate()
        if message[0] == "error":
            raise TokError(message[1])
        found: Result = message[1]
        return found


def serve() -> None:
    with suppress(AttributeError, OSError):  # So that other visitors come first.
        os.nice(10)
    channel, reported, stage = os.fdopen(os.dup(1), "wb"), 0.0, ""
    os.dup2(2, 1)  # Whatever a library prints stays out of the channel.

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), channel)
        channel.flush()

    def report(share: float, doing: str) -> None:
        nonlocal reported, stage
        if doing != stage or time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            reported, stage = time.monotonic(), doing
            send("progress", (share, doing))

    work, arguments = pickle.load(sys.stdin.buffer)
    try:
        send("result", work(*arguments, report))
    except TokError as failure:
        send("error", str(failure))
