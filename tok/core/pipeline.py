"""The stages of a `tokenizer.json`, as it declares them."""

from collections.abc import Iterator
from typing import Any


def steps(stage: object) -> Iterator[dict[str, Any]]:
    """The steps of a pipeline stage in order, with sequences opened up."""
    if not isinstance(stage, dict):
        return
    for key in ("normalizers", "pretokenizers", "processors", "decoders"):
        if isinstance(stage.get(key), list):
            for inner in stage[key]:
                yield from steps(inner)
            return
    yield stage


def inserted_tokens(post_processor: object) -> Iterator[tuple[str, int]]:
    """Each token that a post-processor puts round a text, with the id that it writes for it."""
    for step in steps(post_processor):
        pairs = [step.get("cls"), step.get("sep")]
        specials = step.get("special_tokens")
        for entry in specials.values() if isinstance(specials, dict) else ():
            match entry:
                case {"tokens": list(tokens), "ids": list(ids)}:
                    pairs += zip(tokens, ids, strict=False)
        for pair in pairs:
            match pair:
                case [str(token), int(token_id)]:
                    yield token, token_id
