import csv
import io
import json

from playwright.sync_api import expect

from tests.support import XLMR


def test_it_opens_on_a_comparison_of_built_ins(visit):
    user = visit("vocabulary")
    expect(user.main.locator(".js-plotly-plot")).to_have_count(7)
    panels = user.main.locator(".st-key-chart-histogram .annotation-text")
    expect(panels).to_have_text(["merge priority", "merge rank", "log-probability"])
    expect(user.main.locator(".st-key-chart-order .legend")).to_contain_text("Han (Chinese)")
    expect(user.main).to_contain_text("Left out: 4 placeholder zeros")
    expect(user.main.get_by_role("row", name="Median").locator("td").nth(1)).to_have_text("-497.500")


def test_a_vocabulary_with_no_scores_says_so(visit):
    user = visit("vocabulary", tokenizer=["demo-wordpiece", "demo-unigram"])
    expect(user.main).to_contain_text("demo-wordpiece has no scores")
    expect(user.main.locator(".st-key-chart-share .ytick")).to_have_text(["demo-wordpiece", "demo-unigram"])


def test_a_click_or_a_drag_on_a_chart_lists_those_tokens(visit):
    user = visit("vocabulary")
    bars = user.main.locator(".st-key-chart-order .trace.bars").first.locator(".point")
    expect(bars).to_have_count(50)
    user.page.wait_for_timeout(1000)
    first, third = (bars.nth(n).bounding_box() for n in (0, 2))
    middle = first["y"] + first["height"] / 2
    user.page.mouse.move(first["x"] + 3, middle, steps=3)
    expect(user.main.locator(".hovertext")).to_be_visible()
    user.page.mouse.click(first["x"] + first["width"] / 2, middle, delay=50)
    expect(user.main).to_contain_text("Selected in skyer-vocab")
    expect(user.main).to_contain_text("1 to 6 of 20 tokens")
    expect(user.main.locator("td .label").first).to_have_text("␣t")

    user.page.wait_for_timeout(1000)
    user.main.evaluate("main => main.scrollTo(0, 0)")
    first, third = (bars.nth(n).bounding_box() for n in (0, 2))
    middle = first["y"] + first["height"] / 2
    user.page.mouse.move(first["x"] + 1, middle)
    user.page.mouse.down()
    user.page.mouse.move(third["x"] + third["width"] - 1, middle, steps=8)
    user.page.mouse.up()
    expect(user.main).to_contain_text("1 to 6 of 60 tokens")
    user.button("Clear").click()
    expect(user.main).not_to_contain_text("Selected in")


def test_the_table_is_searched_filtered_and_exported(visit):
    user = visit("vocabulary")
    user.main.get_by_role("tab", name="Browse tokens").click()
    ids = user.main.locator("tbody td:first-child")
    expect(ids).to_have_count(50)
    user.main.get_by_placeholder("नेप").fill("नेपाल")
    expect(ids).to_have_text(["270", "294", "319"])
    assert [record["id"] for record in json.loads(user.download(user.main.get_by_role("button", name="JSON")))] == [
        270,
        294,
        319,
    ]
    rows = csv.DictReader(io.StringIO(user.download(user.main.get_by_role("button", name="CSV")).decode("utf-8-sig")))
    assert [row["label"] for row in rows][:2] == ["नेपाल", "नेपाली"]

    user.main.get_by_role("radio", name="hex").click()
    expect(user.main.get_by_role("alert")).to_contain_text("is not hex")
    user.main.get_by_placeholder("E0 A4").fill("A5")
    user.choose("Kind", "byte")
    expect(ids).to_have_text(["165"])
    user.page.keyboard.press("Escape")
    user.go("Tokenize")
    user.go("Vocabulary")
    expect(ids).to_have_text(["165"])


def test_250000_rows_are_paged_and_searchable(visit, online_server):
    user = visit("vocabulary", server=online_server, tokenizer=XLMR)
    user.main.get_by_role("tab", name="Browse tokens").click()
    expect(user.main).to_contain_text("1 to 50 of 250,002 tokens")
    user.main.get_by_placeholder("नेप").fill(" ሰላም")
    expect(user.main.locator("tbody td").first).to_have_text("65793")
