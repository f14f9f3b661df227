"""Converts a tokenizer to another library's format."""

from collections.abc import Sequence

from tok.actions.proof import ProvenExport, proven
from tok.actions.result import EditResult
from tok.core.errors import TokError
from tok.core.progress import Progress, silent
from tok.formats.write.targets import TARGETS, Target
from tok.sources.load import load_files
from tok.tokenizer import Tokenizer

MOST_LINES = 10_000


def run_convert(
    source: Tokenizer, target: Target, lines: Sequence[str] = (), progress: Progress = silent
) -> tuple[EditResult, ProvenExport]:
    """The result's tokenizer is read from the files. `lines` are the user's own, and must get the same ids too."""
    if not source.has_model:
        raise TokError(
            f"{source.name} is a config with no model file, so there is nothing to convert. Load the two together."
        )
    written = proven(source, target, lines, progress)
    done = [f"Converted it to {TARGETS[target]}'s format."]
    converted = load_files(source.name, written.files) if written.read_back is None else written.read_back
    return EditResult(source, converted, [], done, texts={"Your text": lines}), written
