"""What pages and downloads call an algorithm, a mode and a file."""

import re

from tok.tokenizer import Tokenizer

ALGORITHM_NAMES = {
    "bpe": "BPE",
    "longest-match": "longest match",
    "unigram": "Unigram",
    "wordpiece": "WordPiece",
    "wordlevel": "whole words",
    "char": "single characters",
    "added-only": "added tokens only",
}
MODE_NAMES = {"longest-match": "Longest match", "bpe": "Merge order"}


def file_name(tokenizer: Tokenizer, what: str) -> str:
    """A download's name, without its ending."""
    return re.sub(r"[^\w-]+", "-", f"{tokenizer.name.rsplit('/', 1)[-1][:60]}-{what}").strip("-")
