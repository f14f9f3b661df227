import pytest

from tests.support import from_content, loaded
from tok.analysis.vocabulary.merge_list import merge_list, search_merges


def found(tokenizer, query):
    return [merge_list(tokenizer)[place] for place in search_merges(tokenizer, query)]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("E0 A4", b"\xe0\xa4"),
        ("e0 a4", b"\xe0\xa4"),
        ("e0A4a8", "न".encode()),
        ("‹E0 A4›", b"\xe0\xa4"),
        ("ने‹e0 a4›", "ने".encode() + b"\xe0\xa4"),
        ("◌ा", "ा".encode()),
    ],
)
def test_search_takes_hex_in_either_case_and_labels(query, first):
    assert found(loaded("supernova-nepali"), query)[0].result.bytes == first


def test_a_word_that_is_also_hex_finds_its_text_first():
    tokenizer = from_content({"merges": {"164,190": 256, "98,101": 257, "32,257": 258, "258,10": 259}})
    assert [row.result.id for row in found(tokenizer, "be")] == [257, 258, 259, 256]
    assert [row.result.id for row in found(tokenizer, "␣be↵")] == [259]
