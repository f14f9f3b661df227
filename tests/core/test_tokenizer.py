import subprocess
import sys

import numpy as np
import pytest

import tok
from tests.support import GPT2, LLAMA2, MBERT, ROOT, XLMR, added, bpe_json, from_content, loaded


@pytest.mark.parametrize(
    ("source", "token_id", "piece", "meaning", "kind"),
    [
        (GPT2, 262, "Ġthe", b" the", "normal"),
        (GPT2, 198, "Ċ", b"\n", "byte"),
        (GPT2, 50256, "<|endoftext|>", b"<|endoftext|>", "special"),
        (XLMR, 70, "▁the", b" the", "normal"),
        (XLMR, 3, "<unk>", b"<unk>", "unknown"),
        (MBERT, 10230, "##ing", b"ing", "normal"),
        (LLAMA2, 13, "<0x0A>", b"\n", "byte"),
        ("speecht5-nepali", 81, "अ", "अ".encode(), "added"),
    ],
)
def test_a_piece_is_the_spelling_and_bytes_are_the_meaning(source, token_id, piece, meaning, kind):
    token = loaded(source).token(token_id)
    assert (token.id, token.piece, token.bytes, token.kind) == (token_id, piece, meaning, kind)


def test_a_placeholder_zero_is_no_score():
    llama = loaded(LLAMA2)
    assert [llama.token(token_id).score for token_id in (1, 13, 259, 260)] == [None, None, -1e9, -1]


@pytest.mark.parametrize("token_id", [-1, 4, 10**12])
def test_an_absent_id_is_refused_by_name(token_id):
    speecht5 = loaded("speecht5-nepali")
    for ask in (speecht5.token, lambda value: speecht5.decode([0, value])):
        with pytest.raises(tok.TokError, match=f"no token with id {token_id}. Its ids run from 0 to 155, with gaps"):
            ask(token_id)


def test_ids_may_come_from_numpy_but_must_be_whole_numbers():
    supernova = loaded("supernova-nepali")
    assert supernova.decode(np.array([270, 32])) == "नेपाल "
    with pytest.raises(tok.TokError, match="whole number"):
        supernova.decode(["270"])


@pytest.mark.parametrize(("text", "cause"), [("a\ud800", "Character 2 .* lone surrogate"), (b"a", "must be a str")])
def test_what_is_not_text_is_refused(text, cause):
    with pytest.raises(tok.TokError, match=cause):
        loaded("demo-unigram").encode(text)


@pytest.mark.parametrize(("mode", "cause"), [("bpe", "runs only as unigram"), ("greedy", "no mode")])
def test_a_mode_that_does_not_apply_is_refused(mode, cause):
    with pytest.raises(tok.TokError, match=cause):
        tok.load("demo-unigram", mode=mode)


@pytest.mark.parametrize(("source", "matched"), [("demo-wordpiece", True), ("skyer-vocab", False)])
def test_typed_specials_follow_the_library_unless_told_otherwise(source, matched):
    tokenizer = loaded(source)
    special = tokenizer.added_tokens[2]
    bos, text = special.id, "a" + special.content
    assert (bos in tokenizer.encode(text).ids) is matched
    assert bos in tokenizer.encode(text, parse_special=True).ids
    assert bos not in tokenizer.encode(text, parse_special=False).ids


@pytest.mark.parametrize("source", ["supernova-nepali", "demo-unigram", "skyer-vocab", "speecht5-nepali"])
def test_none_decodes_as_a_double_question_mark(source):
    assert loaded(source).decode([None, None]) == "⁇⁇"


def test_saved_truncation_padding_and_dropout_are_not_applied():
    truncation = {"max_length": 2, "strategy": "LongestFirst", "stride": 0}
    padding = {"strategy": {"Fixed": 9}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "a"}
    saved = {"truncation": truncation, "padding": padding}
    tokenizer = from_content(bpe_json(["a", "b", "ab"], ["a b"], stages=saved, dropout=0.99))
    assert tokenizer.encode("abababab").ids == [2] * 4
    assert len(tokenizer.notes) == 3


def test_a_file_that_its_library_refuses_can_still_be_browsed():
    tokenizer = from_content(bpe_json(["a", "b"], ["a c"], [added(2, "<s>", special=True)]))
    assert (len(tokenizer), tokenizer.token(1).bytes, tokenizer.added_tokens[0].content) == (3, b"b", "<s>")
    with pytest.raises(tok.TokError, match=r"file0 cannot be run: its merge 0 .* needs the token c"):
        tokenizer.encode("a")


def test_the_library_loads_without_the_heavy_imports():
    heavy = "{'streamlit', 'pandas', 'plotly', 'huggingface_hub', 'transformers', 'torch'}"
    program = f"import sys, tok, tok.cli.main; tok.load('demo-unigram').encode('a'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("call", "remedy"),
    [
        (lambda t: tok.trace("demo-unigram", "a"), "what tok.load returns"),
        (lambda t: t.decode(270), "a list of ids"),
        (lambda t: t.decode(t.encode("a")), "encoding's .ids"),
        (lambda t: t.encode(["a", "b"]), "one text at a time"),
        (lambda t: tok.load("demo-unigram,xlmr-language-tags"), "its own argument"),
        (lambda t: tok.load("~/nowhere-at-all"), "Check the path"),
    ],
)
def test_a_slip_in_a_call_names_its_remedy(call, remedy):
    with pytest.raises(tok.TokError, match=remedy):
        call(loaded("demo-unigram"))
