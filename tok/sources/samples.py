"""Short texts that show what tokenizers do to different scripts."""

import json
from functools import cache
from typing import Any

from tok.core.assets import asset

TEXTBOOK = "aaabdaaabac"


@cache
def _read(name: str) -> dict[str, Any]:
    return dict(json.loads(asset("texts", name).read_text(encoding="utf-8")))


def samples() -> dict[str, str]:
    """The texts that the pages offer, by their titles."""
    return _read("samples.json")


def script_samples() -> dict[str, str]:
    """A short text in each of many scripts, by the script's name, for the checks to try."""
    return _read("script-samples.json")


def sample_texts() -> list[str]:
    return [*script_samples().values(), *samples().values()]


def awkward_texts() -> list[str]:
    """The sample texts, and short ones on which tokenizers tend to differ: spaces, digits, controls and look-alikes."""
    return [*_read("awkward.json").values(), *sample_texts()]


def parallel() -> dict[str, list[str]]:
    """The same few sentences in several languages."""
    return _read("parallel.json")


@cache
def corpus(script: str = "") -> str:
    """A few pages to train on: those in "Latin" or in "Devanagari", or all."""
    lines = asset("texts", "demo-corpus.txt").read_text(encoding="utf-8").splitlines(keepends=True)
    return "".join(line for line in lines if script in ("", "Latin" if line.isascii() else "Devanagari"))
