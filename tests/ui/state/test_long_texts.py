"""A book in the editor."""

import json

from playwright.sync_api import expect

import tok
from tests.bench.client import Client
from tests.support import loaded
from tok.analysis.compare.losses import totals_of_text
from tok.render.check.coverage import coverage_line
from tok.sources.samples import corpus

BOOK = "".join(f"{number} 😀 {line}\n" for number, line in enumerate(corpus().splitlines() * 100))[:120_000]
IS_SCROLLED_TO = """(pane, words) => {
  let ahead = pane.textContent.indexOf(words) + words.length;
  const box = [...pane.childNodes].find((node) => (ahead -= node.textContent.length) <= 0).getBoundingClientRect();
  const { top, bottom } = pane.getBoundingClientRect();
  return pane.scrollTop > 0 && box.top >= top && box.bottom <= bottom;
}"""
HOLD_CLOCK = """(millisecond) => {
  Object.defineProperty(InputEvent.prototype, "timeStamp", { configurable: true, value: millisecond });
  return () => delete InputEvent.prototype.timeStamp;
}"""


def type_at(user, millisecond, text):
    """With every key dated then: a second's pause starts an undo step, and a busy machine can stall as long."""
    release = user.page.evaluate_handle(HOLD_CLOCK, millisecond)
    try:
        user.page.keyboard.type(text)
    finally:
        release.evaluate("release => release()")


def test_a_book_is_edited_in_sections_and_only_the_edit_is_sent(visit):
    user, sizes = visit(tokenizer="demo-bpe"), []
    user.put(user.editor, BOOK)
    expect(user.main.locator(".verdict")).to_be_visible()
    expect(user.main.locator("[data-count=character]")).to_have_text("120,000 characters")
    assert BOOK.endswith(user.editor.input_value())
    user.settle()
    user.on("request", lambda request: request.url.endswith("/tok-live") and sizes.append(len(request.post_data)))

    last = user.editor.input_value()
    user.button("Earlier").click()
    assert BOOK.endswith(user.editor.input_value() + last)
    user.editor.evaluate("box => { box.focus(); box.setSelectionRange(box.value.length, box.value.length) }")
    type_at(user, 0, "new 😀 ")
    type_at(user, 999, "words")
    type_at(user, 2000, " ")
    edited = BOOK.removesuffix(last) + "new 😀 words " + last
    expect(user.running).to_contain_text("new 😀 words")
    user.running.scroll_into_view_if_needed()
    assert user.running.evaluate(IS_SCROLLED_TO, "new 😀 words")
    assert 0 < max(sizes) < 500
    assert json.loads(user.download(user.button("Download all the ids"))) == loaded("demo-bpe").encode(edited).ids

    user.editor.press("ControlOrMeta+a")
    expect(user.main.get_by_text("The whole text is selected.")).to_be_visible()
    user.editor.press("ControlOrMeta+c")
    assert user.page.evaluate("navigator.clipboard.readText()") == edited
    user.editor.press("x")
    expect(user.running).to_have_text("x")
    expect(user.button("Earlier")).to_have_count(0)
    user.editor.press("ControlOrMeta+z")
    expect(user.main.locator("[data-count=character]")).to_have_text(f"{len(edited):,} characters")

    def holds(text):
        assert user.editor.evaluate("box => box.sections.text") == text
        expect(user.main.locator("[data-count=character]")).to_have_text(f"{len(text):,} characters")

    user.button("Earlier").click()
    user.editor.press("ControlOrMeta+z")
    holds(BOOK.removesuffix(last) + "new 😀 words" + last)
    user.editor.press("ControlOrMeta+z")
    holds(BOOK)
    user.editor.press("ControlOrMeta+Shift+z")
    user.editor.press("ControlOrMeta+Shift+z")
    holds(edited)
    user.editor.press("ControlOrMeta+Shift+End")
    expect(user.main.get_by_text("Selected to the end of the text.")).to_be_visible()
    user.editor.press("Delete")
    holds(edited.removesuffix(last))
    user.editor.evaluate("box => box.setSelectionRange(0, box.value.length)")
    section = user.editor.input_value()
    user.editor.press("Delete")
    holds(edited.removesuffix(section + last))
    assert len(user.editor.input_value()) > 1000
    user.editor.dispatch_event("contextmenu")
    user.page.evaluate("document.execCommand('selectAll')")
    expect(user.main.get_by_text("The whole text is selected.")).to_be_visible()


def test_totals_are_marked_as_pending_and_then_are_those_of_the_whole_text(offline_server):
    client, text = Client(offline_server, "check", tokenizer="demo-wordpiece"), BOOK[:20_000]
    views = client.type(text, "check-editor")[1]
    assert "pending" in views["verdict"]["shown"]["html"]
    assert "20,000 characters" in views["coverage-line"]["shown"]["html"]
    views = client.totals(client.type(f"{text} ꙮ", "check-editor")[1])
    assert "pending" not in views["verdict"]["shown"]["html"]
    report = tok.check(loaded("demo-wordpiece"), f"{text} ꙮ")
    assert views["coverage-line"]["shown"]["html"] == coverage_line(report.coverage)
    client.close()

    names = ["demo-bpe", "demo-wordpiece"]
    client = Client(offline_server, "compare", tokenizer=names)
    views = client.type(text, "compare-editor")[1]
    assert "waiting" in views["compare-counts"]["shown"]
    counts = client.totals(views)["compare-counts"]["shown"]["html"]
    whole = totals_of_text(list(map(loaded, names)), text)
    assert all(f"{len(loaded(name).encode(text)):,} tokens" in counts for name in names)
    assert f"{whole.shared_boundaries:,} of {whole.all_boundaries:,}" in counts
    client.close()
