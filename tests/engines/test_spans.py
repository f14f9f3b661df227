import pytest
from hypothesis import given

from tests.support import (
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
from tok.core.text.spelling import to_byte_level
from tok.sources.builtin import BUILT_INS

LLAMA2_JSON = "tokenizers/hf-bpe-bytefallback"


def under(tokenizer, text, **options):
    """The bytes of the text under each token."""
    return [text.encode()[start:end] for start, end in tokenizer.encode(text, **options).spans]


def utf8(*parts):
    return [part.encode() for part in parts]


@pytest.mark.parametrize("source", [*BUILT_INS, GPT2, XLMR, MBERT, T5, SMOLLM2, LLAMA2, LLAMA2_JSON, SKYER])
def test_spans_never_overlap_or_go_backwards(source):
    tokenizer = loaded(source)

    @given(texts)
    def holds(text):
        for options in ({}, {"add_special": True, "parse_special": True}, {"parse_special": False}):
            encoding = tokenizer.encode(text, **options)
            edges = [0, *(edge for span in encoding.spans for edge in span), len(text.encode())]
            assert len(encoding.spans) == len(encoding.ids)
            assert edges == sorted(edges)

    holds()


@pytest.mark.parametrize(("source", "mode"), [("supernova-nepali", None), ("supernova-nepali", "bpe"), (GPT2, None)])
def test_a_byte_level_token_lies_exactly_on_its_own_bytes(source, mode):
    tokenizer = loaded(source, mode=mode)

    @given(texts)
    def holds(text):
        ids = tokenizer.encode(text).ids
        assert under(tokenizer, text) == [tokenizer.token(token_id).bytes for token_id in ids]
        assert tokenizer.decode(ids) == text

    holds()


@pytest.mark.parametrize("source", [LLAMA2, LLAMA2_JSON, SMOLLM2])
def test_a_byte_token_is_exact_inside_a_character_whatever_surrounds_it(source):
    tokenizer = loaded(source)

    @given(texts)
    def holds(text):
        tokens = map(tokenizer.token, tokenizer.encode(text).ids)
        for token, found in zip(tokens, under(tokenizer, text), strict=True):
            assert token.kind != "byte" or found == token.bytes

    holds()


@pytest.mark.parametrize("source", [XLMR, T5, MBERT, SKYER])
def test_in_real_text_a_token_lies_on_its_own_letters(source):
    import unicodedata

    tokenizer = loaded(source)
    for line in flores()[::15]:
        if unicodedata.is_normalized("NFKC", line) and line.isprintable():
            tokens = map(tokenizer.token, tokenizer.encode(line).ids)
            for token, found in zip(tokens, under(tokenizer, line), strict=True):
                assert token.kind == "unknown" or found.strip() == token.bytes.strip()


@pytest.mark.parametrize(
    ("source", "text", "expected"),
    [
        pytest.param(SKYER, "a ½", ["a", " ", "", "", "½"], id="sentencepiece: the last token takes a character"),
        pytest.param(T5, "a ½", ["", "a", " ", "", "½"], id="tokenizers: the last token takes a character"),
        pytest.param(SKYER, "  the   end ", ["the", " end"], id="sentencepiece: collapsed spaces lie in gaps"),
        pytest.param(XLMR, "the   end ", ["the", " end"], id="tokenizers: collapsed spaces lie in gaps"),
        pytest.param(SKYER, "the\x01 end", ["the", " end"], id="a deleted control lies in a gap"),
        pytest.param(XLMR, "\x01\x02the world", ["the", " world"], id="a deleted first character shifts nothing"),
        pytest.param(XLMR, "the e\u0301", ["the", " e\u0301"], id="a composed mark is not dropped text"),
        pytest.param(SMOLLM2, "!\x04\x04?? x", ["!", "??", " x"], id="a byte with no token shifts nothing"),
        pytest.param(MBERT, "the  end", ["the", "end"], id="wordpiece drops spaces"),
        pytest.param("demo-unigram", "ꙮ", ["", "ꙮ"], id="a dummy space is empty"),
    ],
)
def test_what_lies_under_each_token(source, text, expected):
    assert under(loaded(source), text) == utf8(*expected)


def test_an_inserted_special_is_empty_at_its_place():
    assert loaded("demo-wordpiece").encode(" the ", add_special=True).spans == [(0, 0), (1, 4), (5, 5)]


def test_a_post_processor_that_trims_offsets_does_not_take_the_space_from_its_token():
    assert under(loaded("hf:FacebookAI/roberta-base"), "a b <mask>", add_special=True) == utf8(
        "", "a", " b", " <mask>", ""
    )


def test_bytes_stay_exact_beside_a_character_that_the_normalizer_changed():
    stages = {
        "normalizer": {"type": "NFKC"},
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True},
    }
    tokenizer = from_content(bpe_json(to_byte_level(bytes(range(256))), stages=stages))
    assert under(tokenizer, "नﬁ") == [b"", b"\xe0", b"\xa4", b"\xa8", b"", "ﬁ".encode()]


def test_a_token_may_straddle_a_dropped_character():
    tokenizer = from_content(bpe_json(["a", "b", "ab"], ["a b"]))
    assert tokenizer.encode("xaनbxa").ids == [2, 0]
    assert under(tokenizer, "xaनbxa") == utf8("aनb", "a")
