from hypothesis import given
from hypothesis import strategies as st

from tests.support import texts
from tok.analysis.vocabulary.scripts import script_of, scripts_of
from tok.core.text.spelling import Spelling


@given(st.lists(st.binary(max_size=4) | texts.map(str.encode), max_size=8))
def test_the_scripts_of_many_tokens_are_those_of_each(tokens):
    assert scripts_of(tokens) == list(map(script_of, tokens))


@given(st.lists(texts | st.just("<0x0A>"), max_size=6), st.booleans(), st.sampled_from(["", "▁"]))
def test_the_meanings_of_many_pieces_are_those_of_each(pieces, byte_fallback, space):
    spelling = Spelling(byte_fallback=byte_fallback, space=space)
    assert spelling.meanings(pieces) == list(map(spelling.meaning, pieces))
