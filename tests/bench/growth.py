"""How time grows with ten times the text, in each engine, against how the bare library's grows."""

from collections import deque
from functools import partial

import tiktoken
from ahocorasick_rs import BytesAhoCorasick, MatchKind

import tok
from tests.bench.encoding import library_encode
from tests.bench.measuring import Ratio, fresh_text, medians, seconds
from tests.support import GPT2, MBERT, SKYER, XLMR, loaded
from tok.core.text.patterns import NAMED

SHORT, TIMES = 10_000, 10


def engines():
    for name, source in (("BPE", GPT2), ("Unigram", XLMR), ("WordPiece", MBERT)):
        yield f"tokenizers {name}", loaded(source), library_encode(source)
    yield "sentencepiece BPE", loaded(SKYER), library_encode(SKYER)
    yelp = "tokenizers/sp-yelp/yelp-16000.model"
    yield "sentencepiece Unigram", loaded(yelp), library_encode(yelp)
    cl100k = loaded("tokenizers/tiktoken-cl100k")
    ranks = {cl100k.token(n).bytes: n for n in range(100256)}
    yield (
        "tiktoken",
        cl100k,
        tiktoken.Encoding("", pat_str=NAMED["cl100k"], mergeable_ranks=ranks, special_tokens={}).encode,
    )
    supernova = loaded("supernova-nepali")
    matcher = BytesAhoCorasick([supernova.token(n).bytes for n in supernova.ids], matchkind=MatchKind.LeftmostLongest)
    yield "longest match", supernova, lambda text: matcher.find_matches_as_indexes(text.encode())


def text_of(size, turn, is_one_word):
    if is_one_word:
        return "".join(filter(str.isalpha, fresh_text("eng_Latn", 2 * size, turn)))[:size]
    return fresh_text("eng_Latn", size, turn)


def growth_of(works, is_one_word):
    """One short text takes too little time to measure, so ten in a row are set against the long one."""

    def growth(work, turn):
        short = [text_of(SHORT, 100 * turn + n, is_one_word) for n in range(1, TIMES + 1)]
        taken = seconds(deque, map(work, short), 0)
        return TIMES * seconds(work, text_of(TIMES * SHORT, 100 * turn, is_one_word)) / taken

    return medians(*(partial(growth, work) for work in works), rounds=5)


def ratios():
    for name, tokenizer, library in engines():
        for is_one_word in (False, True):
            bare, *ours = growth_of([library, tokenizer.encode, partial(tok.trace, tokenizer)], is_one_word)
            for work, growth in zip(("encode", "trace"), ours, strict=True):
                yield Ratio(f"growth of {work}, {name}{', one word' * is_one_word}", growth, bare, 1.3, "times")
