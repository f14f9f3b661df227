"""The five stages between a text and its ids. Whatever the format, they are written as `tokenizer.json` writes them."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

Step = Mapping[str, Any]
STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder")


@dataclass(frozen=True)
class Pipeline:
    """A stage is None, one step, or a sequence of steps. SentencePiece's own are steps of the type "SentencePiece"."""

    normalizer: Step | None = None
    pre_tokenizer: Step | None = None
    model: Step = field(default_factory=dict)
    """The model's options, without its vocabulary and merges."""
    post_processor: Step | None = None
    decoder: Step | None = None
    split_pattern: str | None = None
    """A pattern, or its name, that splits the text before all else. Text that it does not match is dropped."""

    @property
    def word_pattern(self) -> str | None:
        """`split_pattern`, or else GPT-2's if the byte-level step has that built in."""
        return self.split_pattern or ("gpt2" if (self.pre_tokenizer or {}).get("use_regex") else None)

    def stages(self) -> dict[str, Step | None]:
        """The four stages round the model, by their keys in a `tokenizer.json`."""
        return {name: getattr(self, name) for name in STAGES}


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
        special = step.get("special_tokens")
        for entry in special.values() if isinstance(special, dict) else ():
            match entry:
                case {"tokens": list(tokens), "ids": list(ids)}:
                    pairs += zip(tokens, ids, strict=False)
        for pair in pairs:
            match pair:
                case [str(token), int(token_id)]:
                    yield token, token_id


def rewired(post_processor: Any, new_id: Callable[[str, int], int]) -> Any:
    """The same post-processor with other ids. `new_id` is given each token that it writes, and the old id.

    >>> rewired({"type": "BertProcessing", "cls": ["[CLS]", 101]}, lambda token, old: old - 100)
    {'type': 'BertProcessing', 'cls': ['[CLS]', 1]}
    """
    match post_processor:
        case [str(token), int(token_id)]:
            return [token, new_id(token, token_id)]
        case {"tokens": list(tokens), "ids": list(ids)}:
            return post_processor | {"ids": list(map(new_id, tokens, ids))}
        case dict():
            return {key: rewired(value, new_id) for key, value in post_processor.items()}
        case list():
            return [rewired(value, new_id) for value in post_processor]
    return post_processor
