import pytest

from tests.checks.planted import ALPHABET, BYTE_LEVEL, bytes_bpe, chars, nepali, normalizing, replacing, splitting
from tests.support import from_content, loaded
from tok.analysis.text.coverage import coverage, lost_share


def tally(losses):
    return [(loss.text, loss.times, loss.stage) for loss in losses]


def test_a_drop_inside_a_merged_token_is_counted():
    found = coverage(from_content(chars(["a", "b", "ab"], ["a b"])), "axb yab\nabxx")
    assert tally(found.dropped) == [("x", 3, "model"), (" ", 1, "model"), ("y", 1, "model"), ("\n", 1, "model")]
    assert (found.unknown, found.tokens) == ([], 3)


@pytest.mark.parametrize(
    ("content", "text", "share"),
    [
        (chars(["a", "b", "ab"], ["a b"]), "axb", 1 / 3),
        (chars(["a", "b", "ab"], ["a b"]), "ab xab x", 2 / 6),
        (chars(["a", "b", "ab"], ["a b"]), "ab ba", 0),
        ("[UNK]\na\nb\n##a\n", "aaxa aa", 4 / 6),
        ("[UNK]\na\nb\n##a\n", "Aa\x00", 0),
        ("[UNK]\na\nb\n##a\n", " ", 0),
    ],
)
def test_the_lost_share_counts_dropped_characters_and_whole_unknown_words(content, text, share):
    tokenizer = from_content(content)
    assert lost_share(tokenizer, text, tokenizer.encode(text)) == pytest.approx(share)


def test_wordpiece_blames_only_the_characters_that_it_lacks():
    tokenizer = from_content("[UNK]\na\nb\n##a\n")
    assert tally(coverage(tokenizer, "aaxa xx ab [UNK]").unknown) == [("x", 3, "model"), ("b", 1, "model")]


def test_counts_hold_across_blocks():
    found = coverage(loaded("speecht5-nepali"), "नेपाल हो।\n" * 12_000)
    assert tally(found.unknown) == [("।", 12_000, "model"), ("\n", 12_000, "model")]
    assert [(word.word, word.times, len(word.tokens)) for word in found.fragmented] == [
        ("नेपाल", 12_000, 5),
        ("हो", 12_000, 2),
    ]
    assert 0 < found.round_trips.characters < found.characters


@pytest.mark.parametrize(
    ("document", "text", "failure"),
    [
        (normalizing({"type": "Lowercase"}), "a Cat", ("C", "c", "normalizer")),
        (normalizing(replacing(" +", " ")), "a  cat", (" ", "", "normalizer")),
        (bytes_bpe(pre_tokenizer=splitting(r"[a-z ]+", "Removed")), "a cat7", ("7", "", "pre-tokenizer")),
        (bytes_bpe(pre_tokenizer=BYTE_LEVEL | {"add_prefix_space": True}), "cat", ("", " ", "pre-tokenizer")),
        (chars(["a", "?"], unk_token="?"), "aßa", ("ß", "⁇", "model")),
        (bytes_bpe(decoder={"type": "Fuse"}), "a cat", (" ", "Ġ", "decoder")),
        (bytes_bpe(tokens=[("<e>", {"rstrip": True})]), "a<e>\nb", ("\n", "", "added tokens")),
        (nepali(), "नेपाली", ("", " ", "pre-tokenizer")),
    ],
)
def test_a_round_trip_failure_names_its_stage(document, text, failure):
    assert [found[:3] for found in coverage(from_content(document), text).round_trips.failures] == [failure]


def test_neighbouring_changes_keep_their_own_causes():
    failures = coverage(from_content("[UNK]\na\n'\n"), "a'a\na ß\nA").round_trips.failures
    assert {found[:3] for found in failures} == {
        ("", " ", "decoder"),
        ("\n", " ", "normalizer"),
        ("ß", "⁇", "model"),
        ("A", "a", "normalizer"),
    }


def test_a_character_that_loses_one_of_its_bytes_is_dropped_once():
    tokenizer = from_content(bytes_bpe(alphabet=[c for c in ALPHABET if c != "ñ"]))
    assert tally(coverage(tokenizer, "a\U00040000b").dropped) == [("\U00040000", 1, "model")]


def test_a_lossless_tokenizer_fails_no_passage_of_a_long_text():
    text = "  नेपाल\t\n\n 中文" * 300 + "word " * 300
    assert coverage(loaded("supernova-nepali"), text).round_trips == ([], len(text))
