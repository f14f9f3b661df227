import copy
import dataclasses
import pickle

import pytest

import tok
from tests.support import loaded


def test_an_encoding_draws_its_highlight_and_keeps_text_literal():
    html = loaded("speecht5-nepali").encode("नेपाल<img>", add_special=True)._repr_html_()
    assert 'data-token-id="2"' in html
    assert "<img" not in html
    assert "<script" not in html


@pytest.mark.parametrize(
    ("source", "mode"), [("supernova-nepali", "bpe"), ("supernova-nepali", None), ("demo-unigram", None)]
)
def test_a_trace_draws_its_tree_or_its_choices(source, mode):
    trace = tok.trace(loaded(source, mode=mode), "नेपाल")
    html = trace._repr_html_()
    assert "<svg" in html
    assert f'data-token-id="{trace.ids[0]}"' in html


def test_an_encoding_is_still_plain_data():
    encoding = loaded("supernova-nepali").encode("नेपाल")
    for twin in (pickle.loads(pickle.dumps(encoding)), copy.deepcopy(encoding)):
        assert (twin, twin._repr_html_()) == (encoding, None)
    assert dataclasses.asdict(encoding)["ids"] == [270]


@pytest.mark.parametrize("mode", ["bpe", "longest-match"])
def test_a_long_text_stays_small_and_says_first_that_it_is_cut(mode):
    tokenizer, text = loaded("supernova-nepali", mode=mode), "नेपाल एक सुन्दर देश हो। " * 200
    trace = tok.trace(tokenizer, text)
    assert repr(trace).startswith(f"{type(trace).__name__}(ids=[270, 32, ")
    assert len(repr(trace)) + len(repr(tokenizer.encode(text))) < 5000
    notes = trace._repr_html_().partition("<svg")[0]
    assert "Only the first 500" in notes
    assert ("For the merge tree" in notes) == (mode == "longest-match")
