"""A full check of GPT-2, against passing each entry once through the library's model."""

import tokenizers

import tok
from tests.bench.measuring import Ratio, forget_results, medians, seconds
from tests.support import GPT2, hub_file


def ratios():
    path = hub_file(GPT2, "tokenizer.json")

    def ours(turn):
        forget_results()
        tokenizer = tok.load(GPT2)
        tokenizer.encode("")  # Loading is timed on neither side.
        return seconds(tok.check, tokenizer)

    def library(turn):
        tokenizer = tokenizers.Tokenizer.from_file(path)
        model, entries = tokenizer.model, list(tokenizer.get_vocab())
        return seconds(lambda: all(model.tokenize(entry) for entry in entries))

    yield Ratio("check GPT-2", *medians(ours, library), most=5)
