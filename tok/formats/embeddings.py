"""Finds a model's embedding matrices in safetensors files, by their headers alone.

The `safetensors` library cannot give BF16 to NumPy, nor read a file of which only a part is at hand.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from tok.core.errors import TokError
from tok.core.text.wording import echoed, listed

Read = Callable[[str, int, int], bytes]
"""Gives the bytes of the file of that name, from one offset up to another."""
BYTES_OF = {"F32": 4, "F16": 2, "BF16": 2}
FETCHED = "fetched-embeddings.json"
"""Beside a matrix that was fetched alone: what the whole model's headers said."""
_LARGEST_HEADER = 100_000_000
_INPUT = re.compile(
    r"(^|\.)(embed_tokens|wte|word_embeddings|tok_embeddings|embed_in|shared|(token_)?embeddings?|tokens_embed|tok_emb|embed|emb)\.weight"
)
_OUTPUT = re.compile(
    r"^(\D*\.)?(lm_head(\.decoder|\.linear)?|ff_out|predictions\.decoder|embed_out|output|output_layer|proj_out|head)\.weight"
)
_PICKLES = (".bin", ".pt", ".pth", ".ckpt", ".bin.index.json")
_AGAIN = "Download it again."


class Tensor(NamedTuple):
    file: str
    name: str
    dtype: str
    rows: int
    columns: int
    start: int

    @property
    def row_bytes(self) -> int:
        return self.columns * BYTES_OF[self.dtype]

    @property
    def size(self) -> int:
        return self.rows * self.row_bytes


class Embeddings(NamedTuple):
    matrix: Tensor
    """The output matrix where the model has one of its own, since training moves every row of that."""
    rows: int
    """The fewest that either matrix has."""
    is_tied: bool


def pickle_error(name: str) -> TokError:
    return TokError(
        f"{name} is a PyTorch pickle, which can run code when it is read, so tok never opens one. Convert it where you "
        "have PyTorch: AutoModelForCausalLM.from_pretrained(FOLDER).save_pretrained(NEW_FOLDER) writes safetensors."
    )


def _header(name: str, size: int, read: Read) -> tuple[dict[str, Any], int]:
    """Its entries, and where their data starts."""
    head = read(name, 0, min(size, 64))
    if head.startswith((b"PK\x03\x04", b"\x80\x02\x8a")):
        raise pickle_error(name)
    if head.startswith(b"version https://git-lfs"):
        raise TokError(f"{name} is a Git LFS pointer, not the weights. Run git lfs pull.")
    length = int.from_bytes(head[:8], "little")
    if head[8:9] != b"{" or length > _LARGEST_HEADER:
        raise TokError(f"{name} is not a safetensors file, or the length of its header is wrong. {_AGAIN}")
    if 8 + length > size:
        raise TokError(f"{name} is cut short: its header is said to take {length:,} bytes of {size:,}. {_AGAIN}")
    try:
        entries: dict[str, Any] = json.loads(read(name, 8, 8 + length))
    except (ValueError, RecursionError):
        raise TokError(f"The header of {name} is not valid JSON. {_AGAIN}") from None
    entries.pop("__metadata__", None)
    end = 0
    try:
        for first, last in sorted(entry["data_offsets"] for entry in entries.values()):
            if first != end or type(first) is not int or type(last) is not int or last < first:
                raise ValueError
            end = last
    except (TypeError, KeyError, ValueError):
        raise TokError(f"The header of {name} is wrong: its tensors do not follow each other. {_AGAIN}") from None
    if 8 + length + end != size:
        fault = "is cut short" if 8 + length + end > size else "has a wrong header"
        raise TokError(f"{name} {fault}: it has {size:,} bytes, and the header lists {8 + length + end:,}. {_AGAIN}")
    return entries, 8 + length


def _tensor(file: str, name: str, entry: Mapping[str, Any], data_start: int) -> Tensor:
    (first, last), dtype = entry["data_offsets"], str(entry.get("dtype"))
    if dtype not in BYTES_OF:
        raise TokError(f"{name} in {file} is of the type {echoed(dtype)}. Give weights in {listed(BYTES_OF)}.")
    match entry.get("shape"):
        case [int(rows), int(columns)] if min(rows, columns) > 0 and rows * columns * BYTES_OF[dtype] == last - first:
            return Tensor(file, name, dtype, rows, columns, data_start + first)
    shape = echoed(entry.get("shape"))
    raise TokError(f"The header of {file} is wrong: {name} has {last - first:,} bytes, and the shape {shape}. {_AGAIN}")


def _is_wanted(name: str) -> bool:
    return bool(_INPUT.search(name) or _OUTPUT.search(name))


def _files(sizes: Mapping[str, int], read: Read) -> list[str]:
    """Of several shards, only those that their index names for the embeddings."""
    found = sorted(name for name in sizes if name.endswith(".safetensors"))
    index = min((name for name in sizes if name.endswith(".safetensors.index.json")), key=len, default=None)
    if "model.safetensors" in found:
        return ["model.safetensors"]
    if index:
        try:
            places = json.loads(read(index, 0, min(sizes[index], _LARGEST_HEADER)))["weight_map"]
            found = sorted({str(file) for name, file in places.items() if _is_wanted(name)})
        except (ValueError, KeyError, TypeError, AttributeError):
            raise TokError(f"{index} is not an index of shards. {_AGAIN}") from None
        if absent := [echoed(name, 80) for name in found if name not in sizes]:
            raise TokError(
                f"{index} says that the embeddings are in {listed(absent)}, which is absent. Add that shard."
            )
    elif not found and (pickles := sorted(name for name in sizes if name.endswith(_PICKLES))):
        raise pickle_error(next((name for name in pickles if "model" in name), pickles[0]))
    elif not found and len(sizes) != 1:
        raise TokError("There is no safetensors file among the weights. Give the model's folder, or that file.")
    return found if found or index else list(sizes)


def _starts_alike(one: Tensor, other: Tensor, read: Read) -> bool:
    length = min(one.size, 1 << 16)
    return (
        one[2:5] == other[2:5] and len({read(each.file, each.start, each.start + length) for each in (one, other)}) == 1
    )


def find_embeddings(sizes: Mapping[str, int], read: Read, tokens: int, *, says_tied: bool | None = None) -> Embeddings:
    """`sizes` has each file of the model. `says_tied` is its config's `tie_word_embeddings`.

    Of several matrices with a usual name, the one whose rows are nearest to `tokens` is taken. With no such name, the
    only matrix of about that many rows is.
    """
    matrices = {}
    for file in _files(sizes, read):
        entries, start = _header(file, sizes[file], read)
        for name, entry in entries.items():
            match entry:
                case {"shape": [int(rows), _]}:
                    matrices[name] = rows, partial(_tensor, file, name, entry, start)

    def nearest(names: Iterable[str]) -> Tensor | None:
        name = min(names, key=lambda name: abs(matrices[name][0] - tokens), default=None)
        return None if name is None else matrices[name][1]()

    inputs = nearest(filter(_INPUT.search, matrices))
    # A classifier's head has such a name too, but few rows.
    output = nearest(
        name for name in filter(_OUTPUT.search, matrices) if 2 * matrices[name][0] > (inputs.rows if inputs else tokens)
    )
    fitting = [name for name, (rows, _) in matrices.items() if tokens <= rows <= 1.1 * tokens]
    inputs = inputs or (nearest(fitting) if output is None and len(fitting) == 1 else None)
    if (matrix := output or inputs) is None:
        raise TokError(
            "The weights have no embedding matrix: no tensor is named like embed_tokens.weight or lm_head.weight, or "
            f"is the only one with about {tokens:,} rows. Give the whole model, and not an adapter or a single shard."
        )
    if output is None and says_tied is False:
        raise TokError(
            "The config says that the embeddings are not tied, but lm_head.weight is missing. Give every shard."
        )
    is_tied = output is None or (bool(says_tied) if inputs is None else _starts_alike(inputs, output, read))
    return Embeddings(matrix, min(each.rows for each in (inputs, output) if each), is_tied)
