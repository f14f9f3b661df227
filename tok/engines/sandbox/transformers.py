"""Asks transformers, in a worker process, what a model folder's tokenizer class does."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, Literal

from tok.core import limits
from tok.core.errors import TokError
from tok.core.spec import ClassCode
from tok.core.text.labels import printable
from tok.core.text.wording import shorten
from tok.engines.sandbox.worker import Worker

_worker = Worker("transformers_job")


class ClassFailure(TokError):
    """transformers cannot open the folder, or its class fails on an input."""

    def __init__(self, name: str, cause: str, *, lacks_vocabulary: bool = False) -> None:
        self.cause = printable(f"transformers cannot run {shorten(name, 60)}: {cause}.")
        self.lacks_vocabulary = lacks_vocabulary
        super().__init__(f"{self.cause} The runtime files does without it.")

    def __reduce__(self) -> tuple[type[TokError], tuple[str]]:
        return TokError, (str(self),)


def start_early() -> None:
    """Importing transformers takes seconds, which can pass beside other work."""
    Thread(target=_worker.ask, args=(["", None, False, "start", []], limits.CLASS_SECONDS), daemon=True).start()


def ask_class(
    code: ClassCode, action: Literal["describe", "encode", "tokenize", "decode", "name"], *arguments: Any, size: int = 0
) -> Any:
    """Call that function of `transformers_job.py`. `size` is the number of characters or ids that it is given."""
    seconds = limits.CLASS_SECONDS / (1 if action in ("describe", "name") else 6) + size / 10_000
    answer = _worker.ask([code.digest, None, code.is_target, action, arguments], seconds)
    if answer and answer.get("kind") == "NotOpen":
        with TemporaryDirectory() as folder:
            for name, data in code.files.items():
                Path(folder, name).write_bytes(data)
            seconds = limits.CLASS_SECONDS + size / 10_000
            answer = _worker.ask([code.digest, folder, code.is_target, action, arguments], seconds)
            if answer and "fault" in answer:
                answer["fault"] = answer["fault"].replace(folder, "the folder")
    if answer is None:
        raise ClassFailure(code.name, f"it took over {seconds:.0f} seconds or too much memory, or crashed")
    if "fault" in answer:
        fault = shorten(" ".join(answer["fault"].split()).partition(". ")[0].rstrip("."), 160)
        raise ClassFailure(code.name, fault, lacks_vocabulary=answer["kind"] == "NoVocabulary")
    return answer["result"]
