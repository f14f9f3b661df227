"""Every trace ends in the engine's ids. These call the traces beneath `tok.trace`, whose own guard would raise."""

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st

import tok
from tests.support import (
    CODE,
    GPT2,
    LLAMA2,
    MBERT,
    SKYER,
    SMOLLM2,
    T5,
    XLMR,
    bpe_json,
    flores,
    from_content,
    loaded,
    texts,
)
from tok.core.text.spelling import byte_piece
from tok.core.vocabulary import UNUSED
from tok.explain import trace as trace_module
from tok.explain.bpe.tree import MergeTrace, trace_merges, trace_token
from tok.explain.choices import trace_choices
from tok.formats.common.sentencepiece import ModelProto
from tok.sources.builtin import BUILT_INS

REAL = [GPT2, XLMR, MBERT, T5, SMOLLM2, LLAMA2, SKYER, "tokenizers/hf-bpe-bytefallback", "tokenizers/sp-yelp"]


def unguarded(tokenizer, text):
    return (trace_merges if tokenizer.algorithm == "bpe" else trace_choices)(tokenizer, text)


def assert_ends_in_engine_ids(tokenizer, strategy):
    @given(strategy)
    def holds(text):
        assert unguarded(tokenizer, text).ids == tokenizer.encode(text).ids

    holds()


@pytest.mark.parametrize("source", [*BUILT_INS, *REAL, "tokenizers/sp-mistral-v3"])
def test_a_trace_ends_in_the_ids_of_encode(source):
    assert_ends_in_engine_ids(loaded(source), texts)


def test_supernova_in_merge_order_ends_in_the_ids_of_encode():
    assert_ends_in_engine_ids(loaded("supernova-nepali", mode="bpe"), texts | st.text("नेपालभाषकोसं्ृति "))


@pytest.mark.parametrize("source", ["supernova-nepali", "skyer-vocab", *REAL])
def test_traces_of_real_sentences_and_code(source):
    tokenizer = loaded(source)
    for line in [CODE, *flores()[::60]]:
        assert unguarded(tokenizer, line).ids == tokenizer.encode(line).ids


WORDS = {"pre_tokenizer": {"type": "Whitespace"}}


@pytest.mark.parametrize(
    "document",
    [
        pytest.param(bpe_json(["a", "b", "ab", "aa"], ["a b", "a a"]), id="dropped characters"),
        pytest.param(bpe_json(["?", "a", "aa"], ["a a"], unk_token="?"), id="unknowns"),
        pytest.param(bpe_json(["?", "a", "aa"], ["a a"], unk_token="?", fuse_unk=True), id="fused unknowns"),
        pytest.param(
            bpe_json(["?", "a", "aa", byte_piece(98)], ["a a"], unk_token="?", fuse_unk=True, byte_fallback=True),
            id="partial byte fallback",
        ),
        pytest.param(bpe_json(["a", "b", "ab", "aba"], ["a b"], stages=WORDS, ignore_merges=True), id="ignore_merges"),
        pytest.param(
            bpe_json(
                ["a", "##a", "##b", "ab", "##ab"], ["##a ##b", "a ##b"], [], WORDS, continuing_subword_prefix="##"
            ),
            id="prefix",
        ),
        pytest.param(
            bpe_json(["a", "b", "a</w>", "b</w>", "ab</w>"], ["a b</w>"], [], WORDS, end_of_word_suffix="</w>"),
            id="suffix",
        ),
        pytest.param(bpe_json(["a", "b", "ab", "ba"], ["a b", "b a", "a b"]), id="a repeated merge"),
        pytest.param(bpe_json(["a", "b", "ab", "aba"], ["ab a", "a b"]), id="merges out of order"),
        pytest.param({**WORDS, "model": {"vocab": {"?": 0, "a": 1, "ab": 2}, "unk_token": "?"}}, id="wordlevel"),
        pytest.param(
            {
                "model": {
                    "type": "Unigram",
                    "unk_id": 0,
                    "byte_fallback": True,
                    "vocab": [["?", 0], ["a", -1], ["ab", -1.5], *([byte_piece(b), 0] for b in range(256))],
                }
            },
            id="unigram with byte fallback",
        ),
    ],
)
def test_each_model_option_is_followed(document):
    assert_ends_in_engine_ids(from_content(document), st.text("ab cन", max_size=14))


def test_an_unused_sentencepiece_piece_is_taken_apart_again():
    proto = ModelProto()
    proto.trainer_spec.model_type = 2
    for score, (piece, kind) in enumerate([("<unk>", 2), ("ab", UNUSED), ("abc", 1), *((c, 1) for c in "abc▁")]):
        proto.pieces.add(piece=piece, score=-score, type=kind)
    tokenizer = from_content(proto.SerializeToString())
    reference = sentencepiece.SentencePieceProcessor(model_proto=proto.SerializeToString())
    assert tok.trace(tokenizer, "ab abc").ids == reference.encode("ab abc") == [6, 3, 4, 6, 2]


def test_sentencepiece_merges_go_by_score_and_not_by_id():
    trace = tok.trace(loaded(LLAMA2), "a  the")
    assert [root.bytes for root in trace.roots] == [b" a", b" ", b" the"]


@pytest.mark.parametrize(("source", "mode"), [("supernova-nepali", "bpe"), ("skyer-vocab", None), (GPT2, None)])
def test_each_merge_joins_neighbours_and_has_the_lowest_rank_on_offer(source, mode):
    tokenizer = loaded(source, mode=mode)

    @given(texts)
    def holds(text):
        trace = tok.trace(tokenizer, text)
        row = list(trace.leaves)
        for step in trace.steps:
            offered = [
                c for c in trace.candidates if c.left in row and c.right in row and c.left.word == step.left.word
            ]
            first, *waiting = sorted(offered, key=lambda pair: (pair.rank, pair.left.start))
            assert (step.left, step.right, step.rank) == first
            assert step.runner_up == (waiting[0] if waiting else None)
            assert step.result.bytes == tokenizer.token(step.result.id).bytes
            at = row.index(step.left)
            assert row[at + 1] is step.right
            row[at : at + 2] = [step.result]
        assert row == trace.roots

    holds()


def test_merges_never_cross_a_pre_token():
    trace = tok.trace(loaded(GPT2), "नेपाल")
    assert len({leaf.word for leaf in trace.leaves}) == 5
    assert all(step.left.word == step.right.word for step in trace.steps)


@pytest.mark.parametrize("source", ["supernova-nepali", "skyer-vocab"])
def test_every_token_has_a_tree_whose_root_is_itself(source):
    tokenizer = loaded(source)
    assert [trace_token(tokenizer, token_id).ids for token_id in tokenizer.ids] == [[n] for n in tokenizer.ids]


def test_gpt2s_longest_token_has_128_leaves():
    trace = trace_token(loaded(GPT2), 35496)
    assert (trace.ids, len(trace.leaves), len(trace.steps)) == ([35496], 128, 127)


def test_an_unreachable_token_gets_the_tree_that_the_encoder_really_builds():
    tokenizer = from_content(bpe_json(["a", "b", "c", "ab", "bc", "abc"], ["a b", "b c", "a bc"]))
    assert trace_token(tokenizer, 5).ids == tokenizer.encode("abc").ids == [3, 2]


def test_a_choice_lists_the_candidates_that_lost():
    first = tok.trace(loaded("supernova-nepali"), "भाषाको").steps[0]
    assert (first.chosen.id, [option.id for option in first.lost]) == (298, [297, 296, 295, 256, 224])


def test_a_trace_that_ends_elsewhere_is_never_returned(monkeypatch):
    monkeypatch.setattr(trace_module, "trace_merges", lambda *arguments: MergeTrace())
    with pytest.raises(tok.TokError, match="do not end in the ids"):
        tok.trace(loaded("skyer-vocab"), "the")


def test_an_empty_user_defined_piece_matches_nothing():
    assert trace_token(from_content("<unk>\t0\n\t0\nab\t-0\na\t-1\nb\t-2\n"), 2).ids == [2]


@pytest.mark.parametrize("source", ["demo-unigram", XLMR, "tokenizers/sp-yelp"])
def test_the_unigram_path_is_the_best_one_within_a_tolerance(source):
    tokenizer = loaded(source)
    id_of = tokenizer.vocabulary.id_of

    @given(st.text("otheans", min_size=1, max_size=16))
    def holds(word):
        text = "▁" + word
        best = [0.0]
        for end in range(1, len(text) + 1):
            fits = [start for start in range(end) if text[start:end] in id_of]
            best.append(max(best[start] + tokenizer.token(id_of[text[start:end]]).score for start in fits))
        total = sum(tokenizer.token(token_id).score for token_id in tok.trace(tokenizer, word).ids)
        assert total == pytest.approx(best[-1], abs=1e-3)

    holds()
