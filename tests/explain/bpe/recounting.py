"""The plain trainer, which counts every pair again after each merge."""

from collections import Counter
from itertools import pairwise


def joined(word, pair):
    out, at = [], 0
    while at < len(word):
        if word[at] == pair[0] and at + 1 < len(word) and word[at + 1] == pair[1]:
            out.append(pair[0] + pair[1])
            at += 2
        else:
            out.append(word[at])
            at += 1
    return out


def recounting(words, merges):
    """Each merge and its count. A Counter keeps pairs in the order in which they first occur."""
    rows, learned = [list(word) for word in words], []
    for _ in range(merges):
        counts = Counter()
        for row in rows:
            counts.update(pairwise(row))
        pair = max(counts, key=counts.get, default=None)
        if pair is None or counts[pair] < 2:
            break
        learned.append((pair, counts[pair]))
        rows = [joined(row, pair) for row in rows]
    return learned
