"""The adapter for the `tiktoken` library."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

from tok.core.encoding import Encoding, Word
from tok.core.errors import TokError
from tok.core.text import patterns
from tok.core.text.spelling import to_byte_level
from tok.core.text.wording import listed
from tok.core.vocabulary import Vocabulary
from tok.engines.engine import Engine, decode_bytes, library_errors


class TiktokenEngine(Engine):
    """`pattern` names a well-known one, all of which match every character. `SplittingEngine` applies any other."""

    def __init__(self, vocabulary: Vocabulary, file: str, pattern: str) -> None:
        import tiktoken

        self._vocabulary, self._pattern, self._file = vocabulary, pattern, file
        # Ids serve as ranks, since they are in the same order.
        ranks = dict(zip(vocabulary.data, vocabulary.ids, strict=True))
        _check_ranks(vocabulary, file, ranks)
        self._lengths = {rank: len(data) for data, rank in ranks.items()}
        with library_errors(f"The tiktoken library refuses {file}", "Download the file again."):
            self._encoding = tiktoken.Encoding(
                "", pat_str=patterns.NAMED[pattern], mergeable_ranks=ranks, special_tokens={}
            )

    def _failure(self) -> Any:
        return library_errors(
            f"The tiktoken library cannot run {self._file} on this text", "Shorten its longest run of spaces."
        )

    def batch_ids(self, texts: list[str], parse_special: bool) -> list[list[int | None]]:
        with self._failure():
            found: list[Any] = self._encoding.encode_ordinary_batch(texts, num_threads=os.cpu_count() or 1)
        return found

    def encode(self, text: str, parse_special: bool) -> Encoding:
        with self._failure():
            ids = self._encoding.encode_ordinary(text)
        return Encoding(list(ids), list(pairwise(accumulate(map(self._lengths.__getitem__, ids), initial=0))))

    def words(self, text: str, parse_special: bool) -> list[Word]:
        return [Word(to_byte_level(text[start:end].encode())) for start, end in patterns.matches(self._pattern, text)]

    def decode(self, ids: Sequence[int | None], skip_special: bool) -> str:
        return decode_bytes(self._vocabulary, ids)


def _check_ranks(vocabulary: Vocabulary, file: str, ranks: dict[bytes, int]) -> None:
    """The library panics on either of these."""
    if repeated := [rank for rank, times in Counter(vocabulary.ids).items() if times > 1]:
        raise TokError(
            f"{file} cannot be run: it gives two tokens the rank {listed(repeated)}. Give each its own rank."
        )
    if absent := [f"{byte:02X}" for byte in range(256) if bytes([byte]) not in ranks]:
        raise TokError(
            f"{file} cannot be run: tiktoken needs all 256 single bytes, and it lacks {listed(absent)}. "
            "Add them, or download the whole file again."
        )
