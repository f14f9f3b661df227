"""Grapheme clusters: what a reader takes for one character."""

from itertools import accumulate

import regex

CLUSTER = regex.compile(r"\X")
COMBINING_MARK = regex.compile(r"(?V1)[\p{M}--\p{Variation_Selector}]")
"""An accent or a vowel sign. Unicode also counts as marks the selectors that make a symbol an emoji."""
_JOINING = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}\p{GCB=LF}\p{GCB=LV}\p{GCB=LVT}]")


def has_joins(text: str) -> bool:
    """If not, each code point is a cluster.

    >>> has_joins("café 中"), has_joins("ने"), has_joins("\\r\\n")
    (False, True, True)
    """
    return _JOINING.search("".join(set(text))) is not None


def cluster_edges(text: str) -> list[int]:
    """The byte offset at which each cluster starts, and then that of the end.

    >>> cluster_edges("aने")
    [0, 1, 7]
    """
    return list(accumulate(map(len, map(str.encode, CLUSTER.findall(text) if has_joins(text) else text)), initial=0))
