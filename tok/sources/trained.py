"""Tokenizers that are trained here. Each is read back from the `tokenizer.json` that a user can download."""

from typing import Any, NamedTuple

from tok.core import limits
from tok.core.errors import TokError
from tok.core.progress import Progress, silent
from tok.core.text.patterns import NAMED, NO_SPLIT
from tok.core.text.spelling import Spelling, to_byte_level
from tok.core.vocabulary import Merges, Vocabulary
from tok.engines.sandbox.training import Trainer, train_with_library
from tok.explain.bpe.training import Pair, Standing, train
from tok.formats.common.pipelines import BYTE_LEVEL, cutting, write_program
from tok.formats.input.file import File
from tok.sources.load import load_files
from tok.tokenizer import Tokenizer, utf8

PATTERNS = {NO_SPLIT: "None", "whitespace": "Whitespace", "gpt2": "GPT-2's", "gpt2-marks": "GPT-2's, keeping marks"}
_UNKNOWN = "<unk>"


class Trained(NamedTuple):
    tokenizer: Tokenizer
    file: File
    standings: list[Standing]
    """The text before and after each merge. Empty if the library did the training."""


def _read(name: str, data: bytes, standings: list[Standing]) -> Trained:
    file = File("tokenizer.json", data)
    return Trained(load_files(name, [file]), file, standings)


def _check(text: str, longest: int, instead: str) -> None:
    utf8(text)
    if not text.strip():
        raise TokError("There is no text to train on. Type some, pick a sample or upload a file.")
    if len(text) > longest:
        raise TokError(f"The text has {len(text):,} characters, and the limit here is {longest:,}. {instead}")


def _document(alphabet: list[str], merges: list[Pair], pattern: str, over_bytes: bool, **stages: Any) -> bytes:
    # An unknown token comes last, so that a text's own "<unk>" keeps the id that its merge gives it.
    pieces = list(dict.fromkeys([*alphabet, *map("".join, merges), *[_UNKNOWN] * (not over_bytes)]))
    steps = [cutting(NAMED[pattern])] * (pattern != NO_SPLIT) + [BYTE_LEVEL] * over_bytes
    return write_program(
        {"type": "BPE", "unk_token": None if over_bytes else _UNKNOWN},
        Vocabulary(range(len(pieces)), pieces, Spelling()),
        Merges([left for left, _ in merges], [right for _, right in merges]),
        pre_tokenizer={"type": "Sequence", "pretokenizers": steps} if steps else None,
        decoder=BYTE_LEVEL if over_bytes else {"type": "Fuse"},
        **stages,
    ).json


def train_in_steps(text: str, merges: int, pattern: str, *, over_bytes: bool, lowercase: bool = False) -> Trained:
    """BPE by tok's own trainer, on the pre-tokens that the library really makes. A byte's id is its value."""
    _check(text, limits.STEPPED_CHARACTERS, "Shorten it, or train at full size.")
    alphabet = (
        list(to_byte_level(bytes(range(256)))) if over_bytes else sorted(set(text.lower() if lowercase else text))
    )
    stages = {"normalizer": {"type": "Lowercase"} if lowercase else None}
    untrained = _read("", _document(alphabet, [], pattern, over_bytes, **stages), []).tokenizer
    standings = list(train((word.text for word in untrained.words(text)), min(merges, limits.STEPPED_MERGES)))
    learned = [standing.leaders[0][0] for standing in standings[:-1]]
    return _read("my-bpe", _document(alphabet, learned, pattern, over_bytes, **stages), standings)


def train_full_size(text: str, trainer: Trainer, size: int, pattern: str, progress: Progress = silent) -> Trained:
    _check(text, limits.EDITOR_CHARACTERS, "Shorten it.")
    if not limits.SMALLEST_TRAINED <= size <= limits.LARGEST_TRAINED:
        raise TokError(f"Choose a vocabulary of {limits.SMALLEST_TRAINED} to {limits.LARGEST_TRAINED:,} tokens.")
    return _read(f"my-{trainer}", train_with_library(trainer, text, size, NAMED[pattern], progress), [])
