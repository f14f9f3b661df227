"""Score distributions, in a form that can be compared between tokenizers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.measures import SENTINEL_AT, Measure, measure_of
from tok.analysis.vocabulary.scripts import NOT_SCRIPTS
from tok.tokenizer import Tokenizer, cached


@dataclass(frozen=True, eq=False)
class Scores:
    measure: Measure | None
    """None for a vocabulary with no scores."""
    frame: pd.DataFrame
    """The scored rows of `entries`, first or likeliest first, with `value`, `place` (from 1) and `percentile`."""
    placeholders: int
    sentinels: int
    unscored: int


@cached
def scores(tokenizer: Tokenizer) -> Scores:
    table, measure = entries(tokenizer), measure_of(tokenizer)
    if tokenizer.vocabulary.scores is None:
        values = table["rank"]
        sentinel = pd.Series(False, index=table.index)
    else:
        values = table["score"]
        sentinel = (values <= SENTINEL_AT[measure]) | np.isinf(values)
    frame = table.assign(value=values)[values.notna() & ~sentinel]
    frame = frame.sort_values("value", ascending=not measure.higher_is_first, kind="stable").reset_index(drop=True)
    frame["place"] = np.arange(1, len(frame) + 1)
    frame["percentile"] = np.arange(len(frame)) * 100 / max(1, len(frame))
    placeholders, sentinels = int(table["placeholder"].sum()), int(sentinel.sum())
    unscored = len(table) - len(frame) - placeholders - sentinels
    return Scores(measure if len(frame) else None, frame, placeholders, sentinels, unscored)


@cached
def summary(tokenizer: Tokenizer) -> dict[str, str | float | None]:
    """The numbers of one column of the summary table."""
    found, table = scores(tokenizer), entries(tokenizer)
    values = found.frame["value"]
    numbers = {
        "First or likeliest": values.iloc[0] if len(values) else None,
        "Median": values.median(),
        "Last or least likely": values.iloc[-1] if len(values) else None,
        "Mean": values.mean(),
        "Standard deviation": values.std(),
        "Mean length, in characters": table["length"].mean(),
    }
    counts: dict[str, str | float | None] = {
        "Kind of score": found.measure.name if found.measure else "none",
        "Tokens": len(table),
        "Scored": len(found.frame),
        "Left out: placeholder zeros": found.placeholders,
        "Left out: sentinel scores": found.sentinels,
        "Left out: no score or rank": found.unscored,
    }
    return counts | {
        name: None if value is None or np.isnan(value) else float(value) for name, value in numbers.items()
    }


@cached
def first_of_each_script(tokenizer: Tokenizer) -> pd.DataFrame:
    """The first scored token of each of the four largest scripts."""
    frame = scores(tokenizer).frame
    lettered = frame[~frame["script"].isin(NOT_SCRIPTS)]
    largest = lettered["script"].value_counts().head(4).index
    return lettered[lettered["script"].isin(largest)].drop_duplicates("script")


@cached
def _by_id(tokenizer: Tokenizer) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    frame = scores(tokenizer).frame
    return pd.Index(frame["id"]), frame["bytes"].to_numpy(), frame["value"].to_numpy()


def scored_tokens(tokenizer: Tokenizer, ids: Sequence[int | None]) -> dict[int, tuple[bytes, float]]:
    """The bytes and the score of those of these tokens that have a score, in the order given."""
    (index, data, values), wanted = _by_id(tokenizer), [token_id for token_id in ids if token_id is not None]
    rows = index.get_indexer(pd.Index(wanted, dtype=np.int64)).tolist()
    return {token_id: (data[row], float(values[row])) for token_id, row in zip(wanted, rows, strict=True) if row >= 0}
