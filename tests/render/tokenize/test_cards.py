from xml.etree import ElementTree

import pytest

from tests.support import loaded
from tok.explain.context import word_of
from tok.render.tokenize.cards import token_card
from tok.sources.builtin import BUILT_INS

TEXT = "The  unbelievable walking,\nनेपाली भाषा 中😀 <s>[SEP] end "


def card(tokenizer, text, position=0):
    html = token_card(tokenizer, text, tokenizer.encode(text), position)
    return ElementTree.fromstring(f"<root>{html}</root>")


@pytest.mark.parametrize("source", BUILT_INS)
def test_every_token_leads_to_a_picture_that_has_it_or_says_why_not(source):
    tokenizer = loaded(source)
    encoding = tokenizer.encode(TEXT)
    for position, token_id in enumerate(encoding.ids):
        shown = card(tokenizer, TEXT, position)
        assert (shown.find("button") is None) != (shown.find("p[@class='no-picture']") is None)
        if shown.find("button[@data-word]") is not None:
            word, place = word_of(tokenizer, TEXT, encoding, position)
            assert tokenizer.encode(word).ids[place] == token_id


@pytest.mark.parametrize(
    ("source", "text", "says"),
    [
        ("demo-bpe", "the", "Draw its merge tree"),
        ("demo-bpe", "!", "single bytes that merges start from"),
        ("demo-unigram", "the", "Draw the splits that it beat"),
        ("demo-wordpiece", "中", "Draw the search that found it"),
        ("demo-wordpiece", "[SEP]", "never built from parts"),
        ("supernova-nepali", "नेपाल", "Draw the search that found itDraw its merge tree"),
        ("xlmr-language-tags", "a", "no token for this text"),
    ],
)
def test_what_a_card_offers(source, text, says):
    assert says in "".join(card(loaded(source), text).itertext())
