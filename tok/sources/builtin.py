"""The tokenizers that ship in `assets/tokenizers/`."""

from typing import NamedTuple

from tok.core.assets import asset
from tok.formats.input.file import File


class BuiltIn(NamedTuple):
    file: str
    about: str


BUILT_INS = {
    "supernova-nepali": BuiltIn("supernova-nepali.json", "A tiny byte-level BPE for Nepali."),
    "skyer-vocab": BuiltIn("skyer-vocab.vocab", "The first 1,000 pieces of an English and Chinese BPE."),
    "speecht5-nepali": BuiltIn("speecht5-nepali.json", "A config that adds Nepali to SpeechT5, letter by letter."),
    "xlmr-language-tags": BuiltIn("xlmr-language-tags.json", "A config that adds ten language tags to XLM-R."),
    "demo-unigram": BuiltIn("demo-unigram.json", "A small Unigram model, trained on English and Nepali."),
    "demo-wordpiece": BuiltIn("demo-wordpiece.json", "A small WordPiece model, trained on English and Nepali."),
}


def built_in_file(name: str) -> File:
    file = BUILT_INS[name].file
    return File(file, asset("tokenizers", file).read_bytes())
