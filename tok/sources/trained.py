"""Tokenizers that are trained here. Each is read back from the `tokenizer.json` that a user can download."""

from functools import partial
from typing import NamedTuple

from tok.core import limits
from tok.core.encoding import utf8
from tok.core.errors import TokError
from tok.core.pipeline import Pipeline
from tok.core.progress import Progress, silent
from tok.core.spec import Spec
from tok.core.text.patterns import NAMED, NO_SPLIT
from tok.core.text.spelling import BYTE_ALPHABET, Spelling
from tok.core.vocabulary import Merges, Vocabulary
from tok.engines.sandbox.training import Trainer, train_with_library
from tok.explain.bpe.training import Pair, TrainingStep, train
from tok.formats.common.steps import BYTE_LEVEL, FUSE, LOWERCASE, sequence, splitting
from tok.formats.input.file import File
from tok.formats.write.huggingface import tokenizer_json
from tok.sources.load import load_files
from tok.tokenizer import Tokenizer

PATTERNS = {NO_SPLIT: "None", "whitespace": "Whitespace", "gpt2": "GPT-2's", "gpt2-marks": "GPT-2's, keeping marks"}
_UNKNOWN = "<unk>"


class Trained(NamedTuple):
    tokenizer: Tokenizer
    file: File
    steps: list[TrainingStep]
    """The text before and after each merge. Empty if the library did the training."""


def _read(name: str, data: bytes, steps: list[TrainingStep]) -> Trained:
    file = File("tokenizer.json", data)
    return Trained(load_files(name, [file]), file, steps)


def _check(text: str, longest: int, instead: str) -> None:
    utf8(text)
    if not text.strip():
        raise TokError("There is no text to train on. Type some, pick a sample or upload a file.")
    if len(text) > longest:
        raise TokError(f"The text has {len(text):,} characters, and the limit here is {longest:,}. {instead}")


def _bpe_file(alphabet: list[str], merges: list[Pair], pattern: str, *, over_bytes: bool, lowercase: bool) -> bytes:
    # An unknown token comes last, so that a text's own "<unk>" keeps the id that its merge gives it.
    pieces = list(dict.fromkeys([*alphabet, *map("".join, merges), *([] if over_bytes else [_UNKNOWN])]))
    steps = None if pattern == NO_SPLIT else splitting(NAMED[pattern]), BYTE_LEVEL if over_bytes else None
    pipeline = Pipeline(
        normalizer=LOWERCASE if lowercase else None,
        pre_tokenizer=sequence("pretokenizers", *steps),
        model={"type": "BPE", "unk_token": None if over_bytes else _UNKNOWN},
        decoder=BYTE_LEVEL if over_bytes else FUSE,
    )
    return tokenizer_json(Spec("bpe", Vocabulary(range(len(pieces)), pieces, Spelling()), Merges.of(merges), pipeline))


def train_in_steps(text: str, merges: int, pattern: str, *, over_bytes: bool, lowercase: bool = False) -> Trained:
    """BPE by tok's own trainer, on the pre-tokens that the library really makes. A byte's id is its value."""
    _check(text, limits.STEPPED_CHARACTERS, "Shorten it, or train at full size.")
    alphabet = list(BYTE_ALPHABET) if over_bytes else sorted(set(text.lower() if lowercase else text))
    write = partial(_bpe_file, alphabet, pattern=pattern, over_bytes=over_bytes, lowercase=lowercase)
    untrained = _read("", write([]), []).tokenizer
    steps = list(train((word.text for word in untrained.words(text)), min(merges, limits.STEPPED_MERGES)))
    learned = [step.top_pairs[0][0] for step in steps[:-1]]
    return _read("my-bpe", write(learned), steps)


def check_full_size(text: str, size: int) -> None:
    _check(text, limits.EDITOR_CHARACTERS, "Shorten it.")
    if not limits.SMALLEST_TRAINED <= size <= limits.LARGEST_TRAINED:
        why = "leave little or no room for merges" if size < limits.SMALLEST_TRAINED else "take too long"
        raise TokError(
            f"A size of {size:,} would {why}. "
            f"Choose a vocabulary of {limits.SMALLEST_TRAINED} to {limits.LARGEST_TRAINED:,} tokens."
        )


def train_full_size(text: str, trainer: Trainer, size: int, pattern: str, progress: Progress = silent) -> Trained:
    check_full_size(text, size)
    return _read(f"my-{trainer}", train_with_library(trainer, text, size, NAMED[pattern], progress), [])
