"""Scenes, the pipeline and the vocabulary-size slider end in the engine's ids, for every algorithm."""

import json
from itertools import pairwise

import pytest
import sentencepiece
import tiktoken
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from tests.checks.planted import FALLBACK, METASPACE, unigram
from tests.formats.samples import FORMATS
from tests.support import (
    CODE,
    GPT2,
    LLAMA2,
    MBERT,
    SKYER,
    SMOLLM2,
    T5,
    XLMR,
    data,
    flores,
    from_content,
    hub_file,
    loaded,
    texts,
)
from tok.core.text.patterns import NAMED
from tok.explain.bpe.growth import growth
from tok.explain.lattice import Lattice
from tok.explain.pipeline import pipeline
from tok.explain.scenes import scenes
from tok.explain.stages import word_text
from tok.sources.builtin import BUILT_INS

YELP = "tokenizers/sp-yelp"
NOT_BPE = ["demo-unigram", "demo-wordpiece", "supernova-nepali", "speecht5-nepali", XLMR, T5, MBERT, YELP]
BPE = ["supernova-nepali", "skyer-vocab", GPT2, SMOLLM2, LLAMA2, "tokenizers/tiktoken-llama3"]


def holds_for_any_text_and_for_flores(check, source, every=100):
    tokenizer = loaded(source)
    given(texts)(lambda text: check(tokenizer, text))()
    if source not in BUILT_INS:
        for line in [CODE, *flores()[::every]]:
            check(tokenizer, line)


def check_scenes(tokenizer, text):
    found = scenes(tokenizer, text)
    assert [token.id for scene in found for token in scene.tokens] == tokenizer.encode(text).ids
    for scene in found:
        if isinstance(scene, Lattice):
            assert [edge.start for edge in scene.taken.edges[1:]] == [edge.end for edge in scene.taken.edges[:-1]]
            assert scene.taken.total == pytest.approx(scene.paths[len(scene.text)][0].total, abs=1e-3)


@pytest.mark.parametrize("source", NOT_BPE)
def test_scenes_end_in_the_engines_ids_and_its_unigram_path_is_the_best(source):
    holds_for_any_text_and_for_flores(check_scenes, source)


def test_the_built_in_longest_match_on_flores():
    for line in flores()[::200]:
        check_scenes(loaded("supernova-nepali"), line)


@pytest.mark.parametrize("fallback", [False, True])
def test_unknowns_and_byte_fallback_in_a_lattice(fallback):
    document = unigram(["▁", -1], ["a", -2], ["aß", -30], *([piece, 0] for piece in FALLBACK))
    document["model"]["byte_fallback"] = fallback
    tokenizer = from_content(document | {"pre_tokenizer": METASPACE | {"split": False}})
    given(st.text("aßन <", max_size=8))(lambda text: check_scenes(tokenizer, text))()


def test_runners_up_are_those_of_sentencepiece():
    reference = sentencepiece.SentencePieceProcessor(model_file=str(next(data(YELP).glob("*.model"))))
    for word in ("unbelievable", "restaurants", "tokenization"):
        [lattice] = scenes(loaded(YELP), word)
        ours = [[edge.token.id for edge in path.edges] for path in (lattice.taken, *lattice.runners_up)]
        assert ours == reference.nbest_encode_as_ids(word, 4)


def test_wordpiece_tries_each_length_and_says_why_a_word_is_unknown():
    tokenizer = from_content("[UNK]\na\nab\n##bc\n##b\n")
    found, stuck, long = scenes(tokenizer, "abb abc " + "a" * 101)
    tried = [[(attempt.end, attempt.token and attempt.token.id) for attempt in turn] for turn in found.attempts]
    assert tried == [[(3, None), (2, 2)], [(3, 4)]]
    assert (stuck.failure, stuck.attempts[-1], stuck.tokens[0].id) == ("nothing fits", [(2, 3, None)], 0)
    assert long.failure == "too long"


def test_longest_match_reads_on_until_no_token_starts_that_way():
    [found] = scenes(from_content({"merges": {"97,98": 256, "256,99": 257}}, mode="longest-match"), "abdab")
    assert [[attempt.end for attempt in turn] for turn in found.attempts] == [[3, 2], [4, 3], [5]]


def check_pipeline(tokenizer, text):
    found = pipeline(tokenizer, text)
    columns, plain = found.columns, tokenizer.encode(text).ids
    assert found.ids == tokenizer.encode(text, add_special=True).ids
    assert "".join(column.text for column in columns) == text
    assert [at for column in columns for at in column.tokens] == list(range(len(plain)))
    parts = "".join("[" * part.starts + part.text + "]" * part.ends for column in columns for part in column.parts)
    assert parts == "".join(f"[{shown}]" for word in tokenizer.words(text) if (shown := word_text(tokenizer, word)))
    if tokenizer.has_ids:
        assert "".join(column.decoded for column in columns) == tokenizer.decode(plain)


@pytest.mark.parametrize("source", dict.fromkeys([*NOT_BPE, *BPE]))
def test_the_pipelines_columns_add_up_to_each_real_stage(source):
    holds_for_any_text_and_for_flores(check_pipeline, source, every=300)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_explained(name):
    tokenizer = from_content(*FORMATS[name])
    for text in ("", " ", "the cat  sat\nनेपाल <s>"):
        check_pipeline(tokenizer, text)
        (growth if tokenizer.algorithm == "bpe" else check_scenes)(tokenizer, text)


def test_stages_stand_under_the_word_that_they_came_from():
    found = pipeline(loaded(XLMR), "Ｈi  ½<mask> ﬁne")
    assert [(c.text, c.normalized, [p.text for p in c.parts]) for c in found.columns] == [
        ("Ｈi", "Hi", [" Hi"]),
        ("  ½", "  1⁄2", [" 1⁄2"]),
        ("<mask>", "<mask>", ["<mask>"]),
        (" ﬁne", " fine", [" fine"]),
    ]
    assert (found.before, found.after) == ([0], [2])


def test_a_character_that_becomes_several_words_keeps_them_in_its_column():
    assert [column.normalized.count(" ") for column in pipeline(loaded(T5), "½ ﷺ ok").columns] == [0, 4, 1]


def check_growth(tokenizer, text):
    found = growth(tokenizer, text)
    assert [lifespan.id for lifespan in found.at(found.merges)] == tokenizer.in_mode("bpe").encode(text).ids
    assert all(len(found.at(merges)) == tokens for merges, tokens in found.curve)
    assert all(earlier[1] > later[1] for earlier, later in pairwise(found.curve))


@pytest.mark.parametrize("source", BPE)
def test_with_all_its_merges_the_slider_ends_in_the_engines_ids(source):
    holds_for_any_text_and_for_flores(check_growth, source, every=300)


def ids_at(source, text, merges):
    return [lifespan.id for lifespan in growth(loaded(source), text).at(merges)]


@pytest.mark.parametrize("merges", [0, 1, 300, 9000])
def test_the_first_merges_are_those_of_a_tokenizer_that_is_cut_short(merges):
    with open(hub_file(GPT2, "tokenizer.json"), encoding="utf-8") as file:  # noqa: PTH123
        document = json.load(file)
    del document["model"]["merges"][merges:]
    listed = tokenizers.Tokenizer.from_str(json.dumps(document))
    llama3 = loaded("tokenizers/tiktoken-llama3")
    ranks = {llama3.token(n).bytes: n for n in range(256 + merges * 14)}
    ranked = tiktoken.Encoding("", pat_str=NAMED["llama3"], mergeable_ranks=ranks, special_tokens={})
    for line in [CODE, " việc", *flores()[::300]]:
        assert ids_at(GPT2, line, merges) == listed.encode(line).ids
        assert ids_at("tokenizers/tiktoken-llama3", line, merges * 14) == ranked.encode(line)


def test_the_whole_skyer_at_996_merges_is_its_excerpt():
    text = "the people of 中国有限公司 and their unbelievable stories"
    excerpt = loaded("skyer-vocab").encode(text).ids
    assert [n if n < 1000 else None for n in ids_at(SKYER, text, 996)] == excerpt
