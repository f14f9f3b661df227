"""An edit that is being worked out, which goes on in the background whatever the visitor does meanwhile."""

import os
import threading
from dataclasses import replace

from tok.actions.steps import EditStep, Request, carry_out
from tok.core.errors import TokError
from tok.engines.sandbox.side_process import SideProcess
from tok.tokenizer import Tokenizer
from tok.ui.state.recipe import TokenizerRecipe

MOST_STEPS = 20
_turns = threading.Semaphore(max(2, (os.cpu_count() or 1) // 2))


def with_step(recipe: TokenizerRecipe, step: EditStep) -> TokenizerRecipe:
    return replace(recipe, steps=(*recipe.steps, step))


class EditJob:
    """It starts at once. `outcome` is None until it ends, and then the step or the reason why there is none."""

    def __init__(self, recipe: TokenizerRecipe, source: Tokenizer, request: Request, text: str, corpus: bytes) -> None:
        """`recipe` is the copy that the step will be stacked on, and `source` what that gives so far."""
        self.recipe, self.request = recipe, request
        self.share, self.doing = 0.0, "Starting"
        self.outcome: EditStep | str | None = None
        self._process: SideProcess | None = None
        self._cancelled = threading.Event()
        threading.Thread(target=self._run, args=(source, request, text, corpus), daemon=True).start()

    def cancel(self) -> None:
        self._cancelled.set()
        if self._process:
            self._process.kill()

    def _report(self, share: float, doing: str) -> None:
        if self._cancelled.is_set():
            raise TokError("The edit was cancelled.")
        self.share, self.doing = min(1.0, share), doing

    def _run(self, *arguments: object) -> None:
        outcome: EditStep | str = "The edit failed. Try again."
        try:
            while not _turns.acquire(timeout=0.5):
                self._report(0.0, "Waiting for other visitors' edits to end")
            try:
                self._process = SideProcess()
                outcome = self._process.last_call(carry_out, *arguments, progress=self._report)
            finally:
                _turns.release()
        except TokError as failure:
            outcome = str(failure)
        finally:
            self.outcome = outcome
