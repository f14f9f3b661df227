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
