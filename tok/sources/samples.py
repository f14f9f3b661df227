"""Short texts that show what tokenizers do to different scripts."""

import json
from functools import cache

from tok.core.assets import asset

TEXTBOOK = "aaabdaaabac"


@cache
def samples() -> dict[str, str]:
    return dict(json.loads(asset("texts", "samples.json").read_text(encoding="utf-8")))


@cache
def probes() -> dict[str, str]:
    """A short text in each of many scripts, by the script's name, for the checks to try."""
    texts: dict[str, str] = json.loads(asset("texts", "probes.json").read_text(encoding="utf-8"))
    return texts


@cache
def corpus(script: str = "") -> str:
    """A few pages to train on: those in "Latin" or in "Devanagari", or all."""
    lines = asset("texts", "demo-corpus.txt").read_text(encoding="utf-8").splitlines(keepends=True)
    return "".join(line for line in lines if script in ("", "Latin" if line.isascii() else "Devanagari"))


@cache
def parallel() -> dict[str, list[str]]:
    """The same few sentences in several languages."""
    texts: dict[str, list[str]] = json.loads(asset("texts", "parallel.json").read_text(encoding="utf-8"))
    return texts
