"""A ranking of under-trained candidates, in words and as JSON."""

from typing import Any

from tok.core.text.labels import printable
from tok.core.text.wording import count
from tok.tokenizer import Tokenizer
from tok.weights.undertrained import CAVEAT, Ranking


def explanation(tokenizer: Tokenizer, found: Ranking) -> list[str]:
    tensor, rows, is_tied = found.embeddings
    beyond = sum(token_id >= rows for token_id in tokenizer.ids)
    return [
        f"{printable(tensor.name)} has {tensor.rows:,} rows of {tensor.columns:,}, "
        + ("for input and output alike." if is_tied else "for output alone.")
        + (f" There is no row for {count(beyond, 'token')}." if beyond else ""),
        f"A token's distance is the cosine distance of its row from the mean of "
        f"{len(found.reference):,} {found.reference_name}.",
        f"Under {max(0, found.threshold):.3f}, a row sits among those: {count(len(found.flagged), 'token')} here.",
    ]


def candidate_records(tokenizer: Tokenizer, found: Ranking, ids: list[int]) -> list[dict[str, Any]]:
    return [{"id": n, "label": tokenizer.token(n).label, "distance": round(float(found.distances[n]), 6)} for n in ids]


def ranking_json(tokenizer: Tokenizer, found: Ranking, top: int) -> dict[str, Any]:
    return {
        "rows": found.embeddings.rows,
        "tied": found.embeddings.is_tied,
        "candidates": candidate_records(tokenizer, found, found.ranked[:top].tolist()),
        "tensor": found.embeddings.matrix.name,
        "reference": found.reference,
        "threshold": round(found.threshold, 6),
        "note": CAVEAT,
    }
