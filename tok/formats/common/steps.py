"""Steps of a pipeline, as a `tokenizer.json` writes them."""

from collections.abc import Mapping
from typing import Literal

from tok.core.encoding import Slot, Wrapping
from tok.core.pipeline import Step

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
FUSE = {"type": "Fuse"}
LOWERCASE = {"type": "Lowercase"}
STRIP_DUMMY_PREFIX = {"type": "Strip", "content": " ", "start": 1, "stop": 0}


def sequence(key: Literal["normalizers", "pretokenizers", "decoders"], *steps: Step | None) -> Step | None:
    """The steps in turn, without those that are None. With no step left, the stage itself is None."""
    return {"type": "Sequence", key: list(filter(None, steps))} if any(steps) else None


def replacing(old: str, new: str, kind: Literal["String", "Regex"] = "String") -> Step:
    return {"type": "Replace", "pattern": {kind: old}, "content": new}


def splitting(pattern: str) -> Step:
    """A pre-tokenizer that splits at a pattern, and keeps all the text."""
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def word_decoders(suffix: str) -> list[Step]:
    """For tokens that are already joined: each end-of-word mark but the last becomes a space."""
    return [replacing(rf"{suffix}\z", "", "Regex"), replacing(suffix, " ")]


def template_processor(wrapping: Wrapping, contents: Mapping[int, str]) -> Step | None:
    """The post-processor that wraps a text in this way. `contents` has the text of each special token."""
    used = {slot.content for slot in wrapping.single + wrapping.pair if isinstance(slot.content, int)}

    def item(slot: Slot) -> Step:
        if isinstance(slot.content, int):
            return {"SpecialToken": {"id": contents[slot.content], "type_id": slot.type_id}}
        return {"Sequence": {"id": slot.content, "type_id": slot.type_id}}

    special = {contents[n]: {"id": contents[n], "ids": [n], "tokens": [contents[n]]} for n in sorted(used)}
    templates = {"single": list(map(item, wrapping.single)), "pair": list(map(item, wrapping.pair))}
    return {"type": "TemplateProcessing", **templates, "special_tokens": special} if used else None


def bos_and_eos(bos: bool, eos: bool) -> tuple[str, str]:
    """The roles round one text and round a pair.

    >>> bos_and_eos(True, False)
    ('bos A', 'bos A bos B')
    """
    before, after = "bos " if bos else "", " eos" if eos else ""
    return f"{before}A{after}", f"{before}A{after} {before}B{after}"
