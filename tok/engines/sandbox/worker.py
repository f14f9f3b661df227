"""A process for work that a file's author controls, which is killed if it takes too long or too much memory."""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

Heard = Callable[[dict[str, Any]], None]


class Worker:
    """Runs the `work` function of a module in this folder. It starts when first needed, and again once killed."""

    def __init__(self, module: str) -> None:
        folder = Path(__file__).parent
        self._command = [sys.executable, "-P", str(folder / "worker_loop.py"), str(folder / f"{module}.py")]
        self._forget()
        atexit.register(self.stop)
        if hasattr(os, "register_at_fork"):  # A forked process must not talk to its parent's worker.
            os.register_at_fork(after_in_child=self._forget)

    def _forget(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.communicate()

    def ask(self, arguments: list[Any], seconds: float, heard: Heard | None = None) -> dict[str, Any] | None:
        """The `result`, or a `fault` and its `kind`. None if the worker ran out of time or memory.

        `heard` is given each report of a stage that comes before the answer.
        """
        job = json.dumps(arguments, default=str).encode() + b"\n"
        with self._lock:
            process = self._process  # Leaving Python stops it, even while another thread is asking.
            if process is None or process.poll() is not None:
                process = self._process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"TOKENIZERS_PARALLELISM": "false", "RUST_BACKTRACE": "0"},
                )
                _exchange(process, b"", 60)
            line = _exchange(process, job, seconds, heard)
            answer: dict[str, Any] | None = json.loads(line) if line.endswith(b"\n") else None
            if answer is None or answer.get("kind") == "MemoryError":
                self.stop()
                return None
            return answer


def _exchange(process: subprocess.Popen[bytes], line: bytes, seconds: float, heard: Heard | None = None) -> bytes:
    if process.stdin is None or process.stdout is None:
        return b""
    timer = threading.Timer(seconds, process.kill)
    timer.daemon = True
    timer.start()
    try:
        process.stdin.write(line)
        process.stdin.flush()
        while (line := process.stdout.readline()) and not line.startswith((b'{"result"', b'{"fault"', b"{}")):
            if heard and line.startswith(b'{"stage"') and line.endswith(b"}\n"):
                heard(json.loads(line))
        return line
    except (OSError, ValueError):
        return b""
    finally:
        timer.cancel()
