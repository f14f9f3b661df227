"""A config with no model file is offered one, and the two together take its place."""

import pytest

from tests.support import ROOT, XLMR, loaded
from tests.ui.test_every_page import started
from tok.core.errors import TokError
from tok.ui.state.recipe import TokenizerRecipe
from tok.ui.state.session import Session

TAGS = "xlmr-language-tags"


def comparing(*names, active):
    app = started()
    app.session_state["session"] = visitor = Session()
    for name in names:
        visitor.open(TokenizerRecipe(name))
    visitor.workspace.compare(list(names))
    visitor.workspace.activate(active)
    visitor.workspace.choices["compare-tab"] = ["vocabularies"]
    return app.run().switch_page(str(ROOT / "pages" / "compare.py")).run(), visitor.workspace


def drawn(app):
    return " ".join(element.proto.json for element in app.main.get("bidi_component"))


@pytest.mark.parametrize(("place", "active"), [("compared-0", XLMR), ("sidebar", TAGS)])
def test_xlmr_against_its_tags_is_ten_tokens(place, active):
    loaded(XLMR)  # The app then finds its engine already built.
    app, space = comparing(XLMR, TAGS, active=active)
    assert "A model file is needed" in drawn(app)
    assert not any(words in drawn(app) for words in ("Incompatible", "249,997"))
    app.button(key=f"attach-{place}-to-{TAGS}").click().run()
    assert space.compared == [XLMR, f"{XLMR},{TAGS}"]
    assert "An extension by 10 tokens" in drawn(app)


def test_a_full_comparison_keeps_the_others_and_a_failure_changes_nothing():
    names = ["demo-bpe", TAGS, "demo-unigram", "demo-wordpiece", "skyer-vocab", "supernova-nepali"]
    app, space = comparing(*names, active="demo-bpe")
    with pytest.raises(TokError):
        app.session_state["session"].open(TokenizerRecipe(f"nothing,{TAGS}"), replacing=TAGS)
    assert space.compared == names
    app.selectbox(key=f"model-{TAGS}-compared-0").set_value("demo-unigram")
    app.button(key=f"attach-compared-0-to-{TAGS}").click().run()
    assert space.compared == space.charted == ["demo-bpe", f"demo-unigram,{TAGS}", *names[2:]]
