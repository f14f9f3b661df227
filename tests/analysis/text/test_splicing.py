"""A spliced encoding must be the whole encode's: the same ids, spans and tokens with no id."""

import itertools
import random

import pytest

from tests.support import AWKWARD, GPT2, LLAMA2, MBERT, SKYER, SMOLLM2, XLMR, bpe_json, from_content, loaded
from tok.analysis.text.splicing import can_splice, encode_packed, spliced
from tok.core.settings import Settings
from tok.sources.builtin import BUILT_INS
from tok.sources.load import with_settings
from tok.sources.samples import corpus, sample_texts

# Long runs carry a change furthest: digits are split in threes, and merges and whitespace pair up from one end.
RUNS = ["1" * 700, "a" * 700, " " * 700, "\n" * 90, "ab " * 300, "ꙮ" * 300, "\x01" * 400, "你好，" * 200, "'s" * 200]
OUTSIDE = [GPT2, XLMR, MBERT, SMOLLM2, LLAMA2, SKYER, "tokenizers/hf-bpe-bytefallback", "tokenizers/tiktoken-cl100k"]


def seen(tokenizer, encoding):
    without_id = [tokenizer.bytes_at(encoding, at) for at, token_id in enumerate(encoding.ids) if token_id is None]
    return encoding.ids[:], encoding.spans[:], without_id


def follow_edits(tokenizer, seed, edits):
    """How many of the edits were spliced."""
    draw, words, done = random.Random(seed), " ".join([corpus()[:3000], *sample_texts()]).split(" "), 0

    def part():
        return draw.choice(draw.choices([AWKWARD, RUNS, words], [40, 1, 59])[0]) + draw.choice(["", " ", " "])

    text, parse_special = "".join(part() for _ in range(450)), draw.random() < 0.7
    packed = encode_packed(tokenizer, text, parse_special)
    for _ in range(edits):
        start = draw.choice([0, len(text), *(draw.randrange(len(text)) for _ in range(8))])
        text = text[:start] + draw.choice(["", part(), part()[:1]]) + text[start + draw.choice([0, 0, 1, 30]) :]
        whole, packed = (
            tokenizer.encode(text, parse_special=parse_special),
            spliced(tokenizer, packed, text, parse_special),
        )
        done, packed = done + bool(packed), packed or encode_packed(tokenizer, text, parse_special)
        assert seen(tokenizer, packed.encoding) == seen(tokenizer, whole)
    wrapped = tokenizer.wrapping.around(whole, len(text.encode()))
    assert seen(tokenizer, packed.wrapped(tokenizer.wrapping).encoding) == seen(tokenizer, wrapped)
    return done


@pytest.mark.parametrize(
    ("source", "mode"), [*((name, None) for name in [*BUILT_INS, *OUTSIDE]), ("supernova-nepali", "bpe")]
)
def test_random_edits_give_the_whole_encode(source, mode):
    tokenizer = loaded(source, mode=mode)
    assert follow_edits(tokenizer, 0, 15) >= (10 if can_splice(tokenizer) else 0)


def test_a_change_that_runs_through_the_whole_text_is_not_spliced():
    """Each merge waits for the one to its right, so a letter at the end moves every boundary."""
    letters = [chr(0x4E00 + n) for n in range(300)]
    words = [letter + " " for letter in letters]
    merges = [[letter, " "] for letter in letters] + [list(pair) for pair in itertools.pairwise(words)][::-1]
    pieces = [" ", *letters, *map("".join, merges)]
    tokenizer = from_content(
        {"model": {"type": "BPE", "vocab": {p: n for n, p in enumerate(pieces)}, "merges": merges}}
    )
    before, after = "".join(words[:-1]), "".join(words)
    assert can_splice(tokenizer)
    assert tokenizer.encode(before).ids[0] != tokenizer.encode(after).ids[0]
    assert spliced(tokenizer, encode_packed(tokenizer, before, None), after, None) is None


def test_only_stages_that_look_no_further_than_their_neighbours_are_spliced():
    ranks = loaded("supernova-nepali")
    assert all(map(can_splice, (ranks, loaded("demo-bpe"), loaded("demo-unigram"), loaded("demo-wordpiece"))))
    assert not can_splice(with_settings(ranks, Settings(pattern=r'"[^"]*"|.')))
    in_quotes = {"type": "Replace", "pattern": {"Regex": '"[^"]*"'}, "content": ""}
    assert not can_splice(from_content(bpe_json(["a"]) | {"normalizer": in_quotes}))
