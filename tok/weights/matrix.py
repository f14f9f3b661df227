"""Reads an embedding matrix a few rows at a time, so that its size does not matter."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tok.core.errors import TokError
from tok.core.origin import Weights
from tok.core.progress import Progress, silent
from tok.formats.embeddings import FETCHED, Embeddings, Read, find_embeddings
from tok.tokenizer import Tokenizer

Rows = NDArray[np.float32]
_CHUNK_BYTES = 4_000_000


@dataclass(frozen=True)
class Matrix:
    embeddings: Embeddings
    read: Read

    def between(self, first: int, last: int) -> Rows:
        tensor = self.embeddings.matrix
        data = self.read(tensor.file, tensor.start + first * tensor.row_bytes, tensor.start + last * tensor.row_bytes)
        if tensor.dtype == "BF16":  # It is the upper half of an F32.
            values = np.left_shift(np.frombuffer(data, "<u2"), 16, dtype=np.uint32).view(np.float32)
        else:
            values = np.frombuffer(data, "<f4" if tensor.dtype == "F32" else "<f2").astype(np.float32, copy=False)
        rows: Rows = values.reshape(-1, tensor.columns)
        return rows

    def rows(self, ids: Sequence[int]) -> Rows:
        return np.concatenate([self.between(row, row + 1) for row in ids])

    def chunks(self, progress: Progress) -> Iterator[Rows]:
        tensor = self.embeddings.matrix
        step = max(1, _CHUNK_BYTES // tensor.row_bytes)
        for first in range(0, tensor.rows, step):
            progress(first / tensor.rows, f"Reading {tensor.size / 1e6:,.0f} MB of embeddings")
            yield self.between(first, min(first + step, tensor.rows))

    def cosines(self, directions: Rows, progress: Progress = silent) -> Rows:
        """Of each row with each direction. NaN for a row of zeros, or one that is not finite."""
        with np.errstate(all="ignore"):
            units = (directions / np.linalg.norm(directions, axis=1, keepdims=True)).T
            found = [
                rows @ units / np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] for rows in self.chunks(progress)
            ]
        return np.concatenate(found)


def _on_disk(path: Path) -> tuple[dict[str, int], Read]:
    is_whole = path.is_dir() or path.name.endswith(".index.json")
    folder = path if path.is_dir() else path.parent

    def read(name: str, start: int, end: int) -> bytes:
        try:
            with (folder / name).open("rb") as stream:
                stream.seek(start)
                data = stream.read(end - start)
        except OSError as error:
            raise TokError(f"Cannot read {name}: {error.strerror}. Check the file.") from None
        if len(data) < end - start:
            raise TokError(f"{name} is cut short. Wait until it is written whole, or download it again.")
        return data

    try:
        files = [file for file in folder.iterdir() if file.is_file()] if is_whole else [path]
        return {file.name: file.stat().st_size for file in files}, read
    except OSError as error:
        raise TokError(f"Cannot open the weights: {error.strerror}. Check the path.") from None


def _files(weights: Weights) -> tuple[dict[str, int], Read]:
    if weights.path:
        return _on_disk(Path(weights.path))
    return {name: len(data) for name, data in weights.uploads.items()}, lambda name, a, b: weights.uploads[name][a:b]


def says_tied(tokenizer: Tokenizer) -> bool | None:
    said = (side.document.get("tie_word_embeddings") for side in tokenizer.origin.side_files_of("model config"))
    return next((value for value in said if isinstance(value, bool)), None)


def matrix_of(tokenizer: Tokenizer) -> Matrix:
    if (weights := tokenizer.origin.weights) is None:
        raise TokError(f"{tokenizer.name} comes with no weights. Give the model's folder, or --weights PATH.")
    sizes, read = _files(weights)
    if FETCHED not in sizes:
        return Matrix(find_embeddings(sizes, read, len(tokenizer), says_tied=says_tied(tokenizer)), read)
    found = find_embeddings(sizes, read, len(tokenizer))
    with suppress(ValueError, TypeError):
        found = found._replace(**json.loads(read(FETCHED, 0, sizes[FETCHED])))
    return Matrix(found, read)
