"""Counting with `fastokens`. Every expected id and count is the one that `tokenizers` gives."""

import json
import random
from importlib.util import find_spec
from pathlib import Path

import pytest
import tokenizers

from tests.support import GPT2, SMOLLM2, added, bpe_json, flores, from_content, hub_file, loaded, random_texts, require
from tok.analysis.text.corpus import measure
from tok.analysis.text.counting import TokenCounter, fast_encoder, worthwhile_length
from tok.core.errors import TokError
from tok.core.text.patterns import NAMED
from tok.core.text.spelling import BYTE_ALPHABET, to_byte_level
from tok.engines.fastokens import PATTERNS, FastEncoder
from tok.sources.samples import awkward_texts

PARTS = [*" \n\r\t\xa0\u3000\x85\x1c\x0b\u2028\u180e\0'ſKaAZ1٣²!/é中ǅʰ\u0301", " ", "  ", "\r\n", "The", "234"]
PARTS += ["'s", "'S", "'ſ", "'ll", "'LL", "'re", "'Ve", "'d", "'m", "'t"]


def byte_level(**options):
    return {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": True} | options


def before_bytes(step, *, use_regex=False):
    return {"type": "Sequence", "pretokenizers": [step, byte_level(use_regex=use_regex)]}


def split(pattern, behavior="Isolated", invert=False):
    return before_bytes({"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert})


PRE_TOKENIZERS = {
    "byte-level": byte_level(),
    "prefix-space": byte_level(add_prefix_space=True),
    "digits": before_bytes({"type": "Digits", "individual_digits": True}, use_regex=True),
    **{name: split(NAMED[name]) for name in PATTERNS},
    **{f"{name}-inverted": split(NAMED[name], "Removed", True) for name in PATTERNS},
}


@pytest.fixture(autouse=True)
def _installed():
    require(find_spec("fastokens"), "needs fastokens")


def document(pairs=(("a", "b"),), extra=(), added_tokens=(), lacking="", stages=None, **options):
    pieces = dict.fromkeys([*(b for b in BYTE_ALPHABET if b not in lacking), *map("".join, pairs), *extra])
    tokens = [added(len(pieces) + n, content, **flags) for n, (content, flags) in enumerate(added_tokens)]
    return bpe_json(pieces, map(" ".join, pairs), tokens, {"pre_tokenizer": byte_level()} | (stages or {}), **options)


def reference_ids(made, texts):
    library = tokenizers.Tokenizer.from_str(json.dumps(made))
    return [encoding.ids for encoding in library.encode_batch_fast(texts, add_special_tokens=False)]


def assert_as_the_library(made, texts, tokenizer=None):
    tokenizer, expected = tokenizer or from_content(made), reference_ids(made, texts)
    fast = fast_encoder(tokenizer)
    accepted = [(text, ids) for text, ids in zip(texts, expected, strict=True) if fast.accepts(text)]
    assert len(accepted) > len(texts) / 10
    for text, ids in accepted:
        assert fast.ids([text]).tolist() == ids, text
    assert TokenCounter(tokenizer, fast).count(texts) == sum(map(len, expected))


def drawn(parts, number, seed=0):
    draw = random.Random(seed)
    return ["".join(draw.choices(parts, k=draw.choice([0, 2, 3, 5, 8, 20, 70]))) for _ in range(number)]


@pytest.mark.parametrize("name", PRE_TOKENIZERS)
def test_each_supported_pre_tokenizer_splits_as_in_the_library(name):
    """Any two bytes merge here, so a pre-token that ends in another place changes the ids."""
    symbols = sorted(set(to_byte_level("".join(PARTS).encode())))
    pairs = [(left, right) for left in symbols for right in symbols]
    random.Random(0).shuffle(pairs)
    texts = [*drawn(PARTS, 400), *random_texts(100), *awkward_texts(), "a'ſa", "!\u180e!", "a" * 3000, " " * 3000]
    assert_as_the_library(document(pairs, stages={"pre_tokenizer": PRE_TOKENIZERS[name]}), texts)


@pytest.mark.parametrize("seed", range(8))
def test_merges_in_any_order_and_tokens_that_none_builds_give_the_librarys_ids(seed):
    draw, pieces, pairs = random.Random(seed), list("abĠ"), []
    for _ in range(40):
        pair = draw.choice(pieces), draw.choice(pieces)
        if len("".join(pair)) < 8:
            pairs.append(pair)
            pieces.append("".join(pair))
    draw.shuffle(pairs)
    made = document(pairs, ["abc", "Ġcab", " a", "中"], ignore_merges=seed % 2 == 1)
    assert_as_the_library(made, [*drawn("aaabb c中", 150, seed), "abc", " cab", " a", "中"])


@pytest.mark.parametrize("normalizer", [None, {"type": "NFC"}])
def test_added_tokens_missing_bytes_and_text_to_normalize_are_left_to_the_library(normalizer):
    tokens = [("<s>", {"special": True, "lstrip": True}), ("o\u0308b", {"normalized": True})]
    made = document(added_tokens=tokens, lacking=to_byte_level(b"\x04"), stages={"normalizer": normalizer})
    assert_as_the_library(made, drawn([*"ab  abéö\x04", "e\u0301", "o\u0308", "<s>", "<s"], 400))


@pytest.mark.parametrize("source", [GPT2, SMOLLM2])
def test_a_real_tokenizer_gets_the_librarys_ids(source):
    made = json.loads(Path(hub_file(source, "tokenizer.json")).read_bytes())
    assert_as_the_library(made, [*flores()[::40], *awkward_texts(), *random_texts(200)], loaded(source))


@pytest.mark.parametrize(
    "changes",
    [
        {"stages": {"normalizer": {"type": "Lowercase"}}},
        {"stages": {"pre_tokenizer": split(r"\w+")}},
        {"stages": {"pre_tokenizer": split(NAMED["gpt2"], "MergedWithPrevious")}},
        {"stages": {"pre_tokenizer": None}},
        {"byte_fallback": True},
        {"end_of_word_suffix": "</w>"},
        {"unk_token": "a"},
    ],
)
def test_any_other_pipeline_is_left_to_its_library(changes):
    assert fast_encoder(from_content(document(**changes))) is None


def test_a_vocabulary_with_a_repeated_id_is_left_to_its_library():
    made = document()
    made["model"]["vocab"]["ab"] = 0
    assert fast_encoder(from_content(made)) is None


def test_only_a_long_corpus_is_counted_by_the_fast_encoder(monkeypatch):
    made, line, seen, ids = document(), "ab cab " * 100, [], FastEncoder.ids
    tokenizer, [expected] = from_content(made), reference_ids(made, [line])
    monkeypatch.setattr(FastEncoder, "ids", lambda self, texts: seen.extend(texts) or ids(self, texts))
    assert measure([tokenizer], "", [line] * 9, counts_only=True)[0].tokens == 9 * len(expected)
    assert not seen
    number = worthwhile_length(tokenizer) // len(line) + 500
    [row] = measure([tokenizer], "", iter([line] * number), counts_only=True)
    assert (row.documents, row.tokens, seen.count(line)) == (number, number * len(expected), number)


def test_an_encoder_that_differs_is_dropped_or_stops_a_count_that_it_has_had_a_part_in():
    tokenizer, other = from_content(document()), fast_encoder(from_content(document([("b", "a")])))
    expected = sum(map(len, reference_ids(document(), ["ab"])))
    assert TokenCounter(tokenizer, other).count(["ab"]) == expected
    counter = TokenCounter(tokenizer, other)
    counter.count(["c"])
    with pytest.raises(TokError, match="without --counts-only"):
        counter.count(["ab"])
