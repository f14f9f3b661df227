"""Vocabulary tables as CSV and JSON files."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from tok.core.text.labels import hex_bytes, label
from tok.render.common.records import csv_file, json_file

_COLUMNS = ("id", "label", "bytes", "piece", "score", "rank", "kind", "script", "length")


def _records(frame: pd.DataFrame) -> Iterator[dict[str, Any]]:
    columns = (frame[name].tolist() for name in _COLUMNS if name != "label")
    for token_id, data, piece, score, rank, kind, script, length in zip(*columns, strict=True):
        figures = (score if math.isfinite(score) else None, int(rank) if math.isfinite(rank) else None)
        yield dict(
            zip(_COLUMNS, (token_id, label(data), hex_bytes(data), piece, *figures, kind, script, length), strict=True)
        )


def entries_csv(frame: pd.DataFrame) -> bytes:
    return csv_file(_COLUMNS, _records(frame))


def entries_json(frame: pd.DataFrame) -> bytes:
    return json_file(_records(frame))
