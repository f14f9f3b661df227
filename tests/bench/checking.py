"""A full check of GPT-2, against passing each entry once through the library's model."""

import tokenizers

import tok
from tests.bench.measuring import Ratio, forget_results, in_a_process, medians, seconds
from tests.support import GPT2, hub_file

ASKING = "import sys, transformers; transformers.AutoTokenizer.from_pretrained(sys.argv[1]).encode('a')"
CHECKING = "import sys, tok; tok.check(tok.load(sys.argv[1]))"


def ratios():
    path = hub_file(GPT2, "tokenizer.json")

    def ours(turn):
        forget_results()
        tokenizer = tok.load(path)
        tokenizer.encode("")  # Loading is timed on neither side.
        return seconds(tok.check, tokenizer)

    def library(turn):
        tokenizer = tokenizers.Tokenizer.from_file(path)
        model, entries = tokenizer.model, list(tokenizer.get_vocab())
        return seconds(lambda: all(model.tokenize(entry) for entry in entries))

    yield Ratio("check GPT-2's tokenizer.json", *medians(ours, library), most=5)

    def whole(script, source):
        return lambda turn: seconds(in_a_process, "-c", script, source)

    sides = whole(CHECKING, GPT2), whole(ASKING, GPT2.removeprefix("hf:"))
    yield Ratio("load and check GPT-2's folder, in a new process", *medians(*sides), most=3)
