"""Ids and decoded text equal those of each format's own library."""

import pytest
import sentencepiece
import tokenizers

from tests.support import (
    CODE,
    EMOJI,
    GPT2,
    LLAMA2,
    MBERT,
    SKYER,
    SMOLLM2,
    T5,
    XLMR,
    all_ids,
    data,
    flores,
    hub_file,
    loaded,
)

EXTRA = [CODE, EMOJI, "", " ", "\x01\x02 leading controls", "a <s> b <|endoftext|> [SEP] <mask></s>"]


def assert_same_as_tokenizers(ours, theirs, lines):
    theirs.no_padding()
    expected = theirs.encode_batch_fast(lines, add_special_tokens=False)
    assert all_ids(ours, lines) == [encoding.ids for encoding in expected]
    for line in EXTRA + lines[::200]:
        ids = theirs.encode(line).ids
        assert ours.encode(line, add_special=True).ids == ids
        for skip in (False, True):
            assert ours.decode(ids, skip_special=skip) == theirs.decode(ids, skip_special_tokens=skip)
    theirs.encode_special_tokens = True
    for line in EXTRA:
        assert ours.encode(line, parse_special=False).ids == theirs.encode(line, add_special_tokens=False).ids


@pytest.mark.parametrize("source", [GPT2, XLMR, MBERT, T5, SMOLLM2])
def test_hub_models_equal_the_tokenizers_library(source):
    reference = tokenizers.Tokenizer.from_file(hub_file(source, "tokenizer.json"))
    assert len(loaded(source)) == reference.get_vocab_size()
    assert_same_as_tokenizers(loaded(source), reference, flores() + EXTRA)


@pytest.mark.parametrize(
    "path",
    [
        "tokenizers/hf-bpe-bytefallback/l2_supercat_tokenizer_config.json",
        "tokenizers/hf-unigram-nepali/SentencePiece.json",
        "tokenizers/hf-wordpiece-nepali/WordPiece.json",
    ],
)
def test_other_tokenizer_json_files_equal_the_tokenizers_library(path):
    assert_same_as_tokenizers(loaded(path), tokenizers.Tokenizer.from_file(str(data(path))), flores()[::10] + EXTRA)


@pytest.mark.parametrize(
    ("path", "model"),
    [
        (LLAMA2, LLAMA2),
        (SKYER, SKYER),
        ("tokenizers/sp-skyer/tokenizer.vocab", SKYER),
        ("tokenizers/sp-yelp/yelp-16000.vocab", "tokenizers/sp-yelp/yelp-16000.model"),
        ("tokenizers/sp-google-en", "tokenizers/sp-google-en/test_model.model"),
        ("tokenizers/sp-mistral-v3", "tokenizers/sp-mistral-v3/mistral_instruct_tokenizer_240323.model.v3"),
    ],
)
def test_sentencepiece_files_equal_the_sentencepiece_library(path, model):
    ours, theirs = loaded(path), sentencepiece.SentencePieceProcessor(model_file=str(data(model)))
    lines = flores() + EXTRA
    assert all_ids(ours, lines) == theirs.encode(lines)
    for line in EXTRA + lines[::200]:
        wrapped = theirs.encode(line, add_bos=True, add_eos=True)
        assert ours.encode(line, add_special=True).ids == wrapped
        assert ours.decode(wrapped, skip_special=True) == theirs.decode(wrapped)


def test_the_excerpt_is_the_real_skyer_stopped_after_996_merges():
    from sentencepiece import sentencepiece_model_pb2

    proto = sentencepiece_model_pb2.ModelProto.FromString(data(SKYER).read_bytes())
    del proto.pieces[1000:25164]
    stopped = sentencepiece.SentencePieceProcessor(model_proto=proto.SerializeToString())
    for line in flores()[::10]:
        expected = [token_id for token_id in stopped.encode(line) if 4 <= token_id < 1000]
        assert [token_id for token_id in loaded("skyer-vocab").encode(line).ids if token_id is not None] == expected


def test_sentencepiece_keeps_the_space_after_a_skipped_special_token():
    assert loaded(LLAMA2).decode([15043, 2, 3186], skip_special=True) == "Hello world"
    assert loaded(LLAMA2).decode([15043, 2, 3186]) == "Hello</s> world"
