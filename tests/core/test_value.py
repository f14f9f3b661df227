"""A tokenizer is a value: it can be pickled, and it is known by its content."""

import dataclasses
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from operator import methodcaller

import pytest

import tok
from tests.formats.samples import FORMATS
from tests.support import ROOT, added, as_bytes, bpe_json, from_content
from tok.sources.builtin import BUILT_INS

TEXT = "the lowest <s> नेपाल aab"
# A pattern that tok does not know is tried in a worker process first, so this tokenizer has used one.
SPLIT = {"type": "Split", "pattern": {"Regex": "(a|b)+"}, "behavior": "Isolated", "invert": False}
RISKY = bpe_json(["a", "b", "ab"], ["a b"], stages={"pre_tokenizer": SPLIT})


def opened(name):
    return tok.load(name) if name in BUILT_INS else from_content(*FORMATS.get(name, [RISKY]))


def used(tokenizer):
    tok.trace(tokenizer, TEXT)
    tok.check(tokenizer, TEXT)
    return tokenizer


@pytest.mark.parametrize("name", [*BUILT_INS, *FORMATS, "risky"])
def test_a_pickle_is_the_same_tokenizer_and_does_not_grow_with_use(name):
    tokenizer = opened(name)
    before = pickle.dumps(tokenizer)
    after = pickle.dumps(used(tokenizer))
    copy = pickle.loads(after)
    assert len(after) == len(before)
    assert (copy, hash(copy), copy.name, copy.notes) == (tokenizer, hash(tokenizer), tokenizer.name, tokenizer.notes)


@pytest.fixture(scope="module")
def used_tokenizers():
    return [used(opened(name)) for name in (*BUILT_INS, *FORMATS)]


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_process_pool_encodes_with_a_used_tokenizer(method, used_tokenizers):
    tokenizers = [*used_tokenizers, used(opened("risky"))]  # Its worker must be running when the pool starts.
    encode = methodcaller("encode", TEXT, add_special=True)
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(encode, tokenizers, timeout=60)) == list(map(encode, tokenizers))
    assert tokenizers[-1].encode("abab").ids == [2, 2]  # The child has left the parent's worker alone.


def test_the_hash_is_the_same_in_another_process():
    script = "import sys, tok; print(*(hash(tok.load(name)) for name in sys.argv[1:]))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script, *BUILT_INS], cwd=ROOT, env=environment)
    assert list(map(int, printed.split())) == [hash(tok.load(name)) for name in BUILT_INS]


def test_the_name_and_the_layout_of_a_file_are_no_part_of_the_hash(tmp_path):
    document = json.loads((ROOT / "assets" / "tokenizers" / "demo-unigram.json").read_bytes())
    (tmp_path / "mine.json").write_text(json.dumps(document, indent=7, sort_keys=True), encoding="utf-16")
    assert len({tok.load(tmp_path / "mine.json"), tok.load("demo-unigram"), tok.load("demo-unigram")}) == 1


def test_every_change_of_content_changes_the_hash():
    pieces, merges = ["a", "b", "ab", "ba"], ["a b", "b a"]
    plain = bpe_json(pieces, merges)
    tokenizers = [
        from_content(plain),
        from_content(bpe_json(pieces[::-1], merges)),
        from_content(bpe_json(pieces, merges[::-1])),
        from_content(bpe_json(pieces, merges, ignore_merges=True)),
        from_content(bpe_json(pieces, merges, stages={"normalizer": {"type": "Lowercase"}})),
        from_content(bpe_json(pieces, merges, [added(4, "<s>")])),
        from_content(bpe_json(pieces, merges, [added(4, "<s>", lstrip=True)])),
        from_content(plain, {"chat_template": "{{ messages }}"}),
        from_content(plain, {"model_max_length": 8}),
        tok.load("supernova-nepali"),
        tok.load("supernova-nepali", mode="bpe"),
        tok.load("supernova-nepali", pattern="gpt2"),
        tok.load("skyer-vocab"),
        tok.load("skyer-vocab", dummy_prefix=False),
        tok.load("skyer-vocab", normalizer="nfkc_cf"),
    ]
    assert len(set(map(hash, tokenizers))) == len(tokenizers)


def test_a_spec_cannot_be_changed():
    spec = tok.load("demo-unigram").spec
    with pytest.raises(dataclasses.FrozenInstanceError):
        spec.algorithm = "bpe"
    with pytest.raises(TypeError):
        spec.vocabulary.pieces[0] = "other"


def test_a_message_never_names_the_file_of_an_equal_tokenizer(tmp_path):
    names = ["mine.json", "yours.json"]
    for name in names:
        (tmp_path / name).write_bytes(as_bytes(bpe_json("ab", ["a c"])))
    tokenizers = [tok.load(tmp_path / name) for name in names]
    assert tokenizers[0] == tokenizers[1]
    for name, tokenizer in zip(names, tokenizers, strict=True):
        with pytest.raises(tok.TokError, match=f"^{name} cannot be run"):
            tokenizer.encode("a")
