import json
import math

import pytest
import regex
from hypothesis import assume, given
from hypothesis import strategies as st

import tok
from tests.support import GPT2, LLAMA2, SKYER, XLMR, added, bpe_json, entries_of, from_content, hub_file, loaded, texts
from tok.analysis.vocabulary import entries as entries_module
from tok.analysis.vocabulary.added_tokens import id_map, paired_added_tokens
from tok.analysis.vocabulary.entries import entries, search
from tok.analysis.vocabulary.merge_list import built_from, merge_list, search_merges
from tok.analysis.vocabulary.scores import first_of_each_script, scores, summary
from tok.core.text.labels import from_label, label
from tok.core.text.spelling import to_byte_level
from tok.core.token import TokenRef
from tok.sources.builtin import BUILT_INS


def found_ids(tokenizer, query, by):
    return entries(tokenizer)["id"].take(search(tokenizer, query, by)).tolist()


@pytest.mark.parametrize("source", [*BUILT_INS, LLAMA2, "tokenizers/sp-yelp"])
def test_the_table_agrees_with_token(source):
    table = entries(loaded(source))
    rows = [
        (row.id, row.bytes, row.piece, *(None if math.isnan(x) else x for x in (row.score, row.rank)), row.kind)
        for row in table.itertuples()
    ]
    assert rows == [(t.id, t.bytes, t.piece, t.score, t.rank, t.kind) for t in entries_of(loaded(source))]


@pytest.mark.parametrize(
    ("query", "by", "ids"),
    [
        ("नेपाल", "text", [270, 294, 319]),
        ("^नेपाल.?$", "regex", [270, 294]),
        ("270, 256 - 258", "id", [256, 257, 258, 270]),
        ("0xE0 0xA5 0x87 e0a4aa e0", "hex", [269, 270, 294, 319]),
        ("␣", "text", [32]),
        ("(", "text", [40]),
        ("absent", "text", []),
    ],
)
def test_search(query, by, ids):
    assert found_ids(loaded("supernova-nepali"), query, by) == ids


@pytest.mark.parametrize(
    ("query", "by", "ids"),
    [
        ("^␣the", "regex", [0, 1]),
        ("[↵⇥]$", "regex", [3, 4]),
        ("(?x) ^␣ the $", "regex", [0]),
        ("^‹E0 A4›$", "regex", [5]),
        ("‹ZWJ›|␛", "regex", [7, 8]),
        ("^‹2E›", "regex", []),
        ("a‹ZWJ›", "text", [7]),
        ("‹e0 a4›", "text", [5, 6]),
        ("‹E0 A4›", "hex", [5, 6]),
        ("◌ा", "text", [6]),
        ("␣x", "text", [9]),
        ("‹U+2028›", "text", [10]),
        ("‹U+D800›", "text", []),
        ("‹empty›", "text", []),
    ],
)
def test_a_search_understands_labels(query, by, ids):
    tokens = [b" the", b" they", b"the", b"a\n", b"\t", b"\xe0\xa4"]
    tokens += [text.encode() for text in ("ा", "a\u200d", "\x1b", "␣x", "\u2028")]
    model = {"type": "BPE", "vocab": {to_byte_level(token): n for n, token in enumerate(tokens)}, "merges": []}
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
    assert found_ids(from_content({"model": model, "pre_tokenizer": byte_level}), query, by) == ids


def test_a_regex_with_a_shown_space_finds_what_the_file_of_gpt2_has():
    with open(hub_file(GPT2, "vocab.json"), encoding="utf-8") as stream:  # noqa: PTH123
        expected = [token_id for piece, token_id in json.load(stream).items() if piece.startswith("Ġthe")]
    assert found_ids(loaded(GPT2), "^␣the", "regex") == sorted(expected)


@given(st.binary(max_size=8) | texts.map(str.encode))
def test_a_label_leads_back_to_its_bytes(data):
    assume(not regex.search("[␀-␣⇥↵‹◌]", data.decode("utf-8", "replace")))
    assert from_label(label(data)) == data


def test_the_files_own_spelling_finds_a_token():
    assert found_ids(loaded("skyer-vocab"), "▁the", "text") == [11]


@pytest.mark.parametrize(
    ("query", "by", "cause"),
    [
        ("(", "regex", "not a valid"),
        ("(a{9999}){9999}", "regex", "repeats"),
        ("x", "id", "not an id"),
        ("E", "hex", "not hex"),
    ],
)
def test_a_bad_search(query, by, cause):
    with pytest.raises(tok.TokError, match=cause):
        found_ids(loaded("supernova-nepali"), query, by)


def test_a_regex_that_backtracks_without_end_is_stopped(monkeypatch):
    monkeypatch.setattr(entries_module, "_SEARCH_SECONDS", 0.2)
    with pytest.raises(tok.TokError, match="was stopped"):
        found_ids(from_content(bpe_json(["a" * 80 + "!"])), "(a|aa)+$", "regex")


@pytest.mark.parametrize(
    ("source", "measure", "scored", "placeholders", "sentinels"),
    [
        ("skyer-vocab", "merge priority", 996, 4, 0),
        ("supernova-nepali", "merge rank", 92, 0, 0),
        (LLAMA2, "merge priority", 32000 - 259 - 16, 259, 16),
        (XLMR, "log-probability", 249997, 5, 0),
        (GPT2, "merge rank", 50000, 0, 0),
    ],
)
def test_placeholders_and_sentinels_are_left_out_and_counted(source, measure, scored, placeholders, sentinels):
    found = scores(loaded(source))
    assert (found.measure.name, len(found.frame)) == (measure, scored)
    assert (found.placeholders, found.sentinels) == (placeholders, sentinels)


@pytest.mark.parametrize("source", ["demo-wordpiece", "speecht5-nepali"])
def test_a_vocabulary_with_no_scores(source):
    assert scores(loaded(source)).measure is None
    assert summary(loaded(source))["Median"] is None


def test_the_summary_of_skyer():
    figures = summary(loaded("skyer-vocab"))
    assert [figures[name] for name in ("First or likeliest", "Median", "Last or least likely")] == [0, -497.5, -995]


def test_when_chinese_enters_skyer():
    expected = next(token.id for token in entries_of(loaded("skyer-vocab")) if "一" <= token.piece[-1] <= "鿿")
    firsts = first_of_each_script(loaded("skyer-vocab"))
    assert dict(zip(firsts["script"], firsts["id"], strict=True)) == {"Latin": 4, "Han (Chinese)": expected}


def test_the_merge_list_of_gpt2_is_the_files_hash_marks_and_all():
    with open(hub_file(GPT2, "tokenizer.json"), encoding="utf-8") as stream:  # noqa: PTH123
        declared = json.load(stream)["model"]["merges"]
    gpt2 = loaded(GPT2)
    assert [f"{gpt2.token(row.left.id).piece} {gpt2.token(row.right.id).piece}" for row in merge_list(gpt2)] == declared
    assert sum(merge.startswith("#") for merge in declared) == 8


@pytest.mark.parametrize("source", ["skyer-vocab", SKYER])
def test_the_merge_list_of_sentencepiece_follows_from_its_scores(source):
    found = [merge_list(loaded(source))[place] for place in search_merges(loaded(source), "有限公司")]
    (row,) = [row for row in found if row.result.id == 616]
    assert (row.rank, row.left.id, row.right.id) == (612, 534, 182)


def test_the_tokens_built_from_one():
    assert [row.result.id for row in built_from(loaded("supernova-nepali"), TokenRef(270, "नेपाल".encode()))] == [
        294,
        319,
    ]


def test_the_id_map():
    assert id_map(loaded("speecht5-nepali")) == [("added", 0, 3), ("absent", 4, 78), ("added", 79, 155)]
    tokenizer = from_content(bpe_json("abc", added_tokens=[added(3, "<s>")]))
    assert id_map(tokenizer) == [("vocabulary", 0, 2), ("added", 3, 3)]


def test_side_by_side_finds_what_differs_about_mask():
    pairings = paired_added_tokens(loaded("speecht5-nepali"), loaded("xlmr-language-tags"))
    assert next(pairing.differing for pairing in pairings if pairing.content == "<mask>") == ["id", "normalized"]
