"""Names for what a visitor uploads or pastes. Most tokenizer files have one of the same few names."""

import re
from collections.abc import Container, Sequence
from itertools import count

from tok.core.origin import SideFile
from tok.core.text.wording import shorten
from tok.tokenizer import Tokenizer

PASTED = "pasted"
_SAYS_NOTHING = re.compile(
    rf"({PASTED}|tokenizer|tekken|spiece|spm|sentencepiece|vocab|encoder|merges|bpe|model|source|target|archive)"
    r"(_config|_char)?( \(\w+\))?(\..*)?"
)
_ALGORITHMS = {
    "bpe": "BPE",
    "unigram": "Unigram",
    "wordpiece": "WordPiece",
    "char": "Characters",
    "added-only": "Config",
}


def _file_used(tokenizer: Tokenizer, names: Sequence[str]) -> str:
    """Which of the files that were given holds its vocabulary, or else is the zip or the config that it came from."""
    origin = tokenizer.origin
    parts = sorted(origin.parts, key=lambda part: isinstance(part, SideFile))
    used = [*origin.model_file.name.split(" + "), *(part.name for part in parts)]
    return next((name for name in used if name in names), names[0])


def _family(tokenizer: Tokenizer) -> str:
    """The model that its config names, or else its class, or else its algorithm."""
    config = tokenizer.spec.config
    model = re.split(r"[/\\]", str(config.get("name_or_path") or "").rstrip("/"))[-1].strip(". ")
    of_class = re.sub(r"(PreTrained)?Tokenizer(Fast|sBackend)?$", "", str(config.get("tokenizer_class") or ""))
    return shorten(model or of_class or _ALGORITHMS.get(tokenizer.algorithm, "Vocabulary"), 30)


def telling_names(tokenizer: Tokenizer, files: Sequence[str], part: str = "") -> list[str]:
    """The best first. Each later one tells it apart from more of its like."""
    file, size = _file_used(tokenizer, files), len(tokenizer)
    file = PASTED if file.startswith("the pasted text") else file
    whole, family = f"{file} {part}".strip(), _family(tokenizer)
    rounded = f"{size / 1000:.0f}k" if size >= 10_000 else str(size)
    described = [f"{family} {words} · {whole}" for words in (rounded, size, f"{rounded} {tokenizer.spec.digest[:4]}")]
    return described if _SAYS_NOTHING.fullmatch(file) else [whole, *described]


def free_file_name(wanted: str, taken: Container[str]) -> str:
    """The number goes before the endings, which say how the file is read.

    >>> free_file_name("dev.csv.gz", {"dev.csv.gz"})
    'dev (2).csv.gz'
    """
    stem, dot, endings = wanted.partition(".")
    names = (f"{stem} ({number}){dot}{endings}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if name not in taken)
