"""Score distributions, in a form that can be compared between tokenizers."""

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
    """The scored rows of `entries`, first or likeliest first, with `value` and `percentile` (0 is first)."""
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
    frame["percentile"] = np.arange(len(frame)) * 100 / max(1, len(frame))
    placeholders, sentinels = int(table["placeholder"].sum()), int(sentinel.sum())
    unscored = len(table) - len(frame) - placeholders - sentinels
    return Scores(measure if len(frame) else None, frame, placeholders, sentinels, unscored)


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


def first_of_each_script(tokenizer: Tokenizer, most: int = 4) -> pd.DataFrame:
    """The first scored token of each of the largest scripts. The index is its place in score order."""
    frame = scores(tokenizer).frame
    lettered = frame[~frame["script"].isin(NOT_SCRIPTS)]
    largest = lettered["script"].value_counts().head(most).index
    return lettered[lettered["script"].isin(largest)].drop_duplicates("script")


@dataclass(frozen=True)
class Selection:
    """The tokens behind one bar or point of a chart."""

    tokenizer: int
    """Its place in the comparison."""
    places: tuple[int, int] | None = None
    """A half-open range in score order."""
    scripts: tuple[str, ...] | None = None
    lengths: tuple[int, int] | None = None
    """From and to, inclusive."""
    scored_only: bool = True


def selected(tokenizer: Tokenizer, selections: list[Selection]) -> pd.DataFrame:
    """The rows that are in any of the selections of one chart."""
    frame = scores(tokenizer).frame if all(part.scored_only for part in selections) else entries(tokenizer)
    union = np.zeros(len(frame), dtype=bool)
    for selection in selections:
        window = slice(*selection.places or (0, len(frame)))
        rows = frame.iloc[window]
        mask = np.ones(len(rows), dtype=bool)
        if selection.scripts is not None:
            mask &= rows["script"].isin(selection.scripts).to_numpy()
        if selection.lengths is not None:
            mask &= rows["length"].between(*selection.lengths).to_numpy()
        union[window] |= mask
    return frame[union]
