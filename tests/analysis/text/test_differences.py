import pytest
from hypothesis import given

import tok
from tests.support import loaded, texts
from tok.analysis.text.differences import disagreements, parse_ids, text_changes


@given(texts, texts)
def test_changes_add_up_to_both_texts(before, after):
    changes = text_changes("<" + before[:50], ">" + after[:50])
    assert "".join(change.text for change in changes if change.kind != "new") == "<" + before[:50]
    assert "".join(change.text for change in changes if change.kind != "lost") == ">" + after[:50]


def test_a_change_deep_in_a_long_text_is_found():
    changes = text_changes("ab " * 9000 + "X" + "cd " * 9000, "ab " * 9000 + "cd " * 9000)
    assert [change for change in changes if change.kind != "same"] == [("lost", "X")]


def test_only_the_stretch_that_differs_is_marked():
    longest, merged = (loaded("supernova-nepali", mode=mode).encode("नेपाल भाषाको") for mode in (None, "bpe"))
    ((ours, theirs),) = disagreements(longest, merged)
    assert ([longest.ids[at] for at in ours], [merged.ids[at] for at in theirs]) == ([298, 266], [297, 262, 149])


@pytest.mark.parametrize(
    "pasted",
    ["1 2\n3", "[1, 2, 3]", "(1,2,3,)", "array([[1, 2, 3]], dtype=int32)", "{'input_ids': [1, 2, 3], 'mask': [1]}"],
)
def test_ids_as_people_paste_them(pasted):
    assert parse_ids(pasted) == [1, 2, 3]


@pytest.mark.parametrize(
    ("pasted", "cause"), [("1 two", "“two” is not"), ("1.5", "not an id"), ("[[1], [2]]", "2 lists")]
)
def test_pasted_ids_are_never_guessed_at(pasted, cause):
    with pytest.raises(tok.TokError, match=cause):
        parse_ids(pasted)
