"""A part of a vocabulary, picked by a range of one of its numbers and by script."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.scores import scores
from tok.tokenizer import Tokenizer

Column = Literal["value", "place", "percentile", "length"]
Groups = Mapping[str, tuple[str, ...]]
"""The scripts in each group, by its name."""
OTHER = "Other"
MOST_SCRIPTS = 8


@dataclass(frozen=True)
class Selection:
    """A range that includes its ends. An end that is None is open, and no `scripts` means all."""

    low: float | None = None
    high: float | None = None
    scripts: tuple[str, ...] = ()
    """Names of groups."""
    excludes_high: bool = False
    """True for a bar of a histogram, whose upper edge belongs to the next bar."""


def script_groups(tokenizers: Sequence[Tokenizer]) -> Groups:
    """A group for each script that has a large share of any one vocabulary, and one for the rest."""
    shares: Counter[str] = Counter()
    for frame in map(entries, tokenizers):
        millionths = frame["script"].value_counts().mul(10**6 // max(1, len(frame)) + 1)
        shares |= Counter({str(name): n for name, n in millionths.items()})
    names = [name for name, _ in shares.most_common()]
    groups: dict[str, tuple[str, ...]] = {name: (name,) for name in names[:MOST_SCRIPTS]}
    return groups | ({OTHER: tuple(names[MOST_SCRIPTS:])} if names[MOST_SCRIPTS:] else {})


def selected(tokenizer: Tokenizer, column: Column | None, selection: Selection, groups: Groups) -> pd.DataFrame:
    """The scored tokens whose `column` is in the range. With no column, tokens that have no score count too."""
    frame = scores(tokenizer).frame if column else entries(tokenizer)
    inside = np.ones(len(frame), dtype=bool)
    if column and selection.low is not None:
        inside &= frame[column].to_numpy() >= selection.low
    if column and selection.high is not None:
        below = np.less if selection.excludes_high else np.less_equal
        inside &= below(frame[column].to_numpy(), selection.high)
    if selection.scripts:
        inside &= frame["script"].isin([script for name in selection.scripts for script in groups[name]]).to_numpy()
    return frame[inside]
