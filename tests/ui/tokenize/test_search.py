"""The typed part of “Why not one token?”."""

import json
import re

import pytest

from tests.ui.test_every_page import started
from tok.ui.state.choices import TABS, WHY_PART, WHY_PLACE

WORDS = " ".join(f"word{n}" for n in range(3000))


def shown(app):
    views = (json.loads(each.proto.json).get("shown", {}) for each in app.get("bidi_component"))
    return "".join(view.get("html", "") for view in views)


def asked(text, part, place=1):
    """The part that the answer is about, and the page."""
    app = started(tokenizer="demo-bpe", text=text).run()
    space = app.session_state["session"].workspace
    space[TABS["tokenize"]], space[WHY_PART] = "why", part
    app.run()
    if place > 1:
        app.number_input(key=WHY_PLACE.key).set_value(place).run()
    about = re.search('class="asked">(.*?) is in', shown(app))
    return about and re.sub("<.*?>", "", about[1]), app


@pytest.mark.parametrize(
    ("text", "part", "about"),
    [
        (WORDS, "word2999", "word2999"),
        (WORDS, "word57␣word58 word59", "word57␣word58␣word59"),
        ("中" * 900 + "文" + "中" * 900, "中文", "中文"),
        ("one\ntwo", "e↵t", "e↵t"),
        ("a␣b", "␣b", "␣b"),
        ("नेपाल", "ने‹E0 A4›", "नेE0 A4"),
        (WORDS, "word3000", None),
    ],
    ids=["last", "across parts", "no spaces", "symbol", "literal symbol", "hex", "absent"],
)
def test_the_whole_text_is_searched_by_text_or_label(text, part, about):
    found, app = asked(text, part)
    assert (found, bool(app.info), bool(app.exception)) == (about, about is None, False)


def test_each_place_of_a_part_can_be_asked_about():
    _, app = asked(WORDS, "word299", place=2)
    assert f"character {WORDS.index('word2990') + 1:,}." in shown(app)
