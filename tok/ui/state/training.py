"""Full-size training, which goes on in the background whatever the visitor does meanwhile."""

import threading
from dataclasses import dataclass

from tok.core.errors import TokError
from tok.engines.sandbox.training import Trainer
from tok.sources.trained import train_full_size
from tok.ui.state.recipe import TokenizerRecipe

MOST_TRAINED = 10
SAMPLE_CHARACTERS = 300


@dataclass(frozen=True)
class TrainingRequest:
    text: str
    trainer: Trainer
    size: int
    pattern: str
    ties: str = "first"
    special_tokens: tuple[str, ...] = ()


@dataclass(frozen=True)
class FullTraining:
    recipe: TokenizerRecipe
    size: int
    """The size of vocabulary that was asked for."""
    sample: str
    """The beginning of the text."""


class TrainingJob:
    """It starts at once. `outcome` is None until it ends, and then the result or the reason why there is none."""

    def __init__(self, request: TrainingRequest) -> None:
        self.request = request
        self.share, self.doing = 0.0, "Starting the trainer"
        self.outcome: FullTraining | str | None = None
        self._is_cancelled = False
        threading.Thread(target=self._run, daemon=True).start()

    def cancel(self) -> None:
        self._is_cancelled = True

    def _report(self, share: float, doing: str) -> None:
        if self._is_cancelled:
            raise TokError("Training was cancelled.")
        self.share, self.doing = share, doing

    def _run(self) -> None:
        asked = self.request
        outcome: FullTraining | str = "The trainer failed. Try again."
        try:
            made = train_full_size(
                asked.text,
                asked.trainer,
                asked.size,
                asked.pattern,
                self._report,
                ties=asked.ties,
                special_tokens=asked.special_tokens,
            )
            recipe = TokenizerRecipe.of_files(made.tokenizer.name, [made.file])
            outcome = FullTraining(recipe, asked.size, asked.text[:SAMPLE_CHARACTERS])
        except TokError as failure:
            outcome = str(failure)
        finally:
            self.outcome = outcome
