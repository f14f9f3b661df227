"""Encoding and the highlight, against the libraries' own encode."""

import sentencepiece
import tokenizers

from tests.bench.measuring import Ratio, fresh_text, medians, seconds
from tests.support import GPT2, SKYER, XLMR, data, hub_file, loaded
from tok.render.common.highlight import highlight

LANGUAGES = {"English": "eng_Latn", "Nepali": "npi_Deva"}


def library_encode(source):
    """The library's own encode, reading ids and offsets."""
    if source.startswith("tokenizers/"):
        return sentencepiece.SentencePieceProcessor(model_file=str(data(source))).encode_as_offset_mapping
    library = tokenizers.Tokenizer.from_file(hub_file(source, "tokenizer.json"))

    def encode(text):
        encoding = library.encode(text, add_special_tokens=False)
        return encoding.ids, encoding.offsets

    return encode


def against(work, baseline, language, size, rounds=9):
    def timing(function):
        return lambda turn: seconds(function, fresh_text(LANGUAGES[language], size, turn))

    return medians(timing(work), timing(baseline), rounds=rounds)


def draw(text):
    tokenizer = loaded(GPT2)
    return highlight(tokenizer, text, tokenizer.encode(text))


def ratios():
    for name, source in (("GPT-2", GPT2), ("XLM-R", XLMR), ("Skyer", SKYER)):
        library = library_encode(source)
        for language in LANGUAGES:
            yield Ratio(f"encode, {name}, {language}", *against(loaded(source).encode, library, language, 100_000), 1.5)
    for language in LANGUAGES:
        yield Ratio(f"highlight, GPT-2, {language}", *against(draw, library_encode(GPT2), language, 100_000), 3)
