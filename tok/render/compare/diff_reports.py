"""A diff in words, as JSON and as records for a table."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tok.analysis.compare.diff import Diff, scripts_at
from tok.analysis.text.fragmentation import Numbers
from tok.analysis.vocabulary.meanings import meanings
from tok.core.text.labels import hex_bytes, label
from tok.core.text.wording import count, listed, quoted
from tok.core.token import FLAGS, AddedToken

STATUSES = ("moved", "only left", "only right", "same")
TOKEN_COLUMNS = ("status", "label", "bytes", "script", "left_id", "right_id")


def _on_samples(found: Diff) -> str:
    if not found.keeps_ids or not any(change.may_change_ids for change in found.pipeline):
        return ""
    if refused := next((side for side in (found.left, found.right) if side.load_error), None):
        return f" {refused.name} cannot encode, so whether they split texts alike was not tried."
    return " No sample text is split differently for that, but another text may be."


def verdict_words(found: Diff) -> tuple[str, str]:
    """A headline, and the sentences that back it up."""
    small, large = sorted((found.left, found.right), key=len)
    flags = [pair for pair in found.added_tokens if pair.differing]
    rest = ([count(len(flags), "added token")] if flags else []) + [change.name for change in found.pipeline]
    caveat = f" They still differ in: {listed(rest, 6)}." if rest else ""
    caveat += _on_samples(found)
    if found.verdict == "identical":
        return "Identical vocabularies", f"All {len(small):,} ids mean the same in both.{caveat}"
    if found.verdict == "extension":
        more = count(len(large) - len(small), "token")
        return f"An extension by {more}", f"{large.name} keeps every id of {small.name}, and adds {more}.{caveat}"
    if found.counterexample is not None:
        ids = (
            " ".join(map(str, side.encode(found.counterexample, parse_special=False).ids[:12]))
            for side in (found.left, found.right)
        )
        return (
            "Incompatible",
            f"The ids mean the same, but the text {quoted(found.counterexample)} gives {' against '.join(ids)}.",
        )
    faults = [f"{count(len(found.moved), 'shared token')} moved to another id"] if len(found.moved) else []
    faults += [
        f"{len(ids):,} only in {side.name}"
        for ids, side in ((found.only_left, found.left), (found.only_right, found.right))
        if len(ids)
    ]
    return (
        "Incompatible",
        f"A model that was trained with one cannot use the other: {listed(faults) or 'their ids differ'}.",
    )


def status_ids(found: Diff, status: str) -> Numbers:
    """A row for each token: its id on the left and on the right, or -1."""
    if status in ("moved", "same"):
        return found.moved if status == "moved" else found.shared[found.shared[:, 0] == found.shared[:, 1]]
    ids = found.only_left if status == "only left" else found.only_right
    return np.column_stack([ids, np.full_like(ids, -1)][:: 1 if status == "only left" else -1])


def token_records(
    found: Diff, statuses: Iterable[str] = STATUSES[:3], window: slice = slice(None)
) -> Iterator[dict[str, Any]]:
    """By default, all the tokens that moved or that only one side has."""
    for status in statuses:
        pairs, column = status_ids(found, status)[window], int(status == "only right")
        side = (found.left, found.right)[column]
        places = pairs[:, column] if isinstance(side.ids, range) else np.searchsorted(side.ids, pairs[:, column])
        data = meanings(side)
        for place, script, ids in zip(places.tolist(), scripts_at(side, places), pairs.tolist(), strict=True):
            cells = status, label(data[place]), hex_bytes(data[place]), script, *(None if n < 0 else n for n in ids)
            yield dict(zip(TOKEN_COLUMNS, cells, strict=True))


def _added(token: AddedToken | None) -> dict[str, Any] | None:
    return None if token is None else {name: getattr(token, name) for name in ("id", "roles", *FLAGS)}


def diff_json(found: Diff) -> dict[str, Any]:
    scores = found.scores
    return {
        "left": found.left.name,
        "right": found.right.name,
        "verdict": found.verdict,
        "summary": ". ".join(verdict_words(found)),
        "counts": {
            "left": len(found.left),
            "right": len(found.right),
            "shared": len(found.shared),
            "moved": len(found.moved),
            "only_left": len(found.only_left),
            "only_right": len(found.only_right),
        },
        "scripts": [row._asdict() for row in found.scripts],
        "specials": [
            {"content": p.content, "left": _added(p.left), "right": _added(p.right)} for p in found.added_tokens
        ],
        "pipeline": [change._asdict() for change in found.pipeline],
        "scores": scores and {"tokens": len(scores.ids), "rank_correlation": scores.correlation},
        "moved": found.moved.tolist(),
        "only_left": found.only_left.tolist(),
        "only_right": found.only_right.tolist(),
    }


def correlation_words(found: Diff) -> str:
    if found.scores is None:
        return "No shared token has a score or a merge rank on both sides."
    correlation, (ours, theirs) = found.scores.correlation, found.scores.measures
    figure = "none, since one side has only one value" if correlation is None else f"{correlation:.3f}"
    over = count(len(found.scores.ids), "shared token")
    return f"Rank correlation of {ours.name} with {theirs.name}, over {over}: {figure}."
