"""Every shape of one toy BPE gives the same tokens."""

import pytest

import tok
from tests.formats.samples import ID, ID_PAIRS, IDS, PAIRS, TEXT, TOKENS
from tests.support import entries_of, from_content

NUMBERED = list(enumerate(ID_PAIRS, start=256))
BYTE_MERGES = {
    "a,b": {f"{a},{b}": n for n, (a, b) in NUMBERED},
    "(a, b)": {str(pair): n for n, pair in NUMBERED},
    "ranks as values": {f"{a},{b}": n - 256 for n, (a, b) in NUMBERED},
    "id to pair": {str(n): list(pair) for n, pair in NUMBERED},
    "id pairs": [list(pair) for pair in ID_PAIRS],
    "id triples": [[*pair, n] for n, pair in NUMBERED],
    "objects": [{"pair": list(pair), "id": n} for n, pair in NUMBERED],
    "hex": [[a.hex(), b.hex()] for a, b in PAIRS],
    "hex with ranks": [[a.hex(), b.hex(), rank] for rank, (a, b) in enumerate(PAIRS)],
    "byte lists": [[list(a), list(b)] for a, b in PAIRS],
    "reprs": [[repr(a), repr(b)] for a, b in PAIRS],
    "flat": [list(a + b) for a, b in PAIRS],
}
BYTE_VOCABULARIES = {
    "none": None,
    "id to hex": {n: token.hex() for token, n in ID.items()},
    "id to list": {n: list(token) for token, n in ID.items()},
    "id to repr": {n: repr(token) for token, n in ID.items()},
    "hex to id": {token.hex(): n for token, n in ID.items()},
    "list of lists": [list(token) for token in TOKENS],
    "id to lossy text": {n: token.decode("utf-8", "replace") for token, n in ID.items()},
}


@pytest.mark.parametrize("vocab", BYTE_VOCABULARIES)
@pytest.mark.parametrize("merges", BYTE_MERGES)
def test_shapes_over_bytes_in_one_file_or_two(merges, vocab):
    merges, vocab = BYTE_MERGES[merges], BYTE_VOCABULARIES[vocab]
    together, apart = (
        ([{"merges": merges}], [merges]) if vocab is None else ([{"vocab": vocab, "merges": merges}], [merges, vocab])
    )
    for files in (together, apart):
        tokenizer = from_content(*files)
        assert [token.bytes for token in entries_of(tokenizer)] == TOKENS
        assert tokenizer.encode(TEXT).ids == tok.trace(tokenizer, TEXT).ids == IDS


LETTERS = ["t", "h", "e", " ", "|", "न", "th", "the", "the ", "न|"]
TEXT_PAIRS = [("t", "h"), ("th", "e"), ("the", " "), ("न", "|")]
TEXT_MERGES = {
    "a b": {f"{a} {b}": a + b for a, b in TEXT_PAIRS},
    "a|b": {f"{a}|{b}": a + b for a, b in TEXT_PAIRS},
    "pairs": [list(pair) for pair in TEXT_PAIRS],
    "tuples": {str(pair): rank for rank, pair in enumerate(TEXT_PAIRS)},
}


@pytest.mark.parametrize("merges", TEXT_MERGES)
@pytest.mark.parametrize(
    "vocab",
    [
        {"vocab": LETTERS},
        {"vocab": dict(enumerate(LETTERS))},
        {"token_to_index": {letter: n for n, letter in enumerate(LETTERS)}},
    ],
    ids=["list", "id to text", "token_to_index"],
)
def test_shapes_over_characters(merges, vocab):
    tokenizer = from_content(vocab | {"merges": TEXT_MERGES[merges]})
    assert tokenizer.encode("the theन|e").ids == [8, 7, 9, 2]
    assert tokenizer.decode([8, 7, 9]) == "the theन|"


def test_id_pairs_over_characters():
    tokenizer = from_content({"vocab": dict(enumerate(["t", "h", "e", "th", "the"])), "merges": {"0,1": 3, "3,2": 4}})
    assert tokenizer.encode("thethh").ids == [4, 3, 1]


@pytest.mark.parametrize("merges", TEXT_MERGES)
def test_merges_over_characters_with_no_vocabulary_get_no_ids(merges):
    encoding = from_content(TEXT_MERGES[merges]).encode("the x")
    assert (encoding.ids, encoding.spans) == ([None, None], [(0, 4), (4, 5)])


def test_merges_that_start_late_have_an_unknown_base():
    with pytest.raises(tok.TokError, match=r"start at id 289, not 256, .* its alphabet is unknown"):
        from_content({"32,116": 289, "289,104": 290})


def test_two_readings_are_both_named_unless_the_vocabulary_decides():
    merges = [["20", "74"], ["68", "65"]]
    with pytest.raises(tok.TokError, match="can be read as ids or as hex bytes"):
        from_content(merges)
    vocab = {token.hex(): n for n, token in enumerate(TOKENS[:258])}
    assert from_content(merges, vocab).encode(" the").ids == [256, 257]


def test_two_ids_with_the_same_bytes_give_the_one_that_merge_order_reaches():
    tokenizer = from_content({"97,98": 256, "98,99": 257, "97,257": 258, "256,99": 259})
    assert tokenizer.encode("abc").ids == tok.trace(tokenizer, "abc").ids == [259]
    assert tokenizer.token(258).bytes == b"abc"


def test_a_stated_pattern_and_special_tokens_are_used():
    tokenizer = from_content({"merges": {"97,32": 256}, "pattern": "GPT-4", "special_tokens": {"<|end|>": 257}})
    assert tokenizer.encode("a b<|end|>").ids == [97, 32, 98, 257]


def test_added_tokens_json_is_not_taken_for_merges():
    assert from_content({"<|im_start|>": 300, "<|im_end|>": 301}).algorithm == "added-only"


@pytest.mark.parametrize("mark", ["</w>", "_"])
def test_an_end_of_word_mark_that_is_a_symbol_of_its_own(mark):
    vocab = ["<unk>", "l", "o", "w", mark, "lo", "low", f"low{mark}"]
    for merges in ([["l", "o"], ["lo", "w"], ["low", mark]], {"1,2": 5, "5,3": 6, "6,4": 7}):
        tokenizer = from_content({"vocab": vocab, "merges": merges})
        encoding = tokenizer.encode("low lowx lo")
        assert encoding.ids == tok.trace(tokenizer, "low lowx lo").ids == [7, 6, 0, 4, 5, 4]
        assert encoding.spans == [(0, 3), (4, 7), (7, 8), (8, 8), (9, 11), (11, 11)]
        assert (tokenizer.decode([7, 5, 4]), tokenizer.token(7).piece) == ("low lo", f"low{mark}")


def test_characters_with_no_space_among_them_are_split_at_spaces():
    assert from_content({"vocab": ["<unk>", "a", "b", "ab"], "merges": [["a", "b"]]}).encode("ab a").ids == [3, 1]
    marked = {"vocab": ["<unk>", "न", "Ġ", "Ġन"], "merges": [["Ġ", "न"]]}
    assert from_content(marked).encode("न न").ids == [1, 3]


def test_a_key_that_splits_two_ways_is_settled_by_the_earlier_merges():
    merges = {"e  ": "e ", "  t": " t", "e  t": "e t"}
    assert from_content({"vocab": ["e", " ", "t", "e ", " t", "e t"], "merges": merges}).encode("e t").ids == [5]


@pytest.mark.parametrize("place", [0, 256])
@pytest.mark.parametrize("merges", ["hex", "byte lists"])
def test_a_special_token_before_the_merges_moves_their_ids(merges, place):
    labels = [token.decode("utf-8", "replace") for token in TOKENS]
    labels.insert(place, "<|end|>")
    tokenizer = from_content({"vocab": dict(enumerate(labels)), "merges": BYTE_MERGES[merges]})
    assert tokenizer.encode(TEXT + "<|end|>").ids == [*(n + (n >= place) for n in IDS), place]


def test_a_map_saved_with_sorted_keys_gets_its_order_from_the_vocabulary_or_is_refused():
    sorted_keys = {"a b": "ab", "b c": "bc"}
    assert from_content({"vocab": ["a", "b", "c", "bc", "ab"], "merges": sorted_keys}).encode("abc").ids == [0, 3]
    with pytest.raises(tok.TokError, match="alphabetical order"):
        from_content({f"a {letter}": f"a{letter}" for letter in "abcdefghij"})


def test_a_first_merge_with_an_end_of_word_symbol_is_not_taken_for_a_title():
    vocab = {piece: n for n, piece in enumerate(["h", "e", "</w>", "e</w>", "he</w>"])}
    assert from_content(vocab, "e </w>\nh e</w>\n").encode("he").ids == [4]
