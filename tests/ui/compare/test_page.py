import csv
import gzip
import io
import json

from playwright.sync_api import expect

from tests.ui.driving import VIEWPORT

PAIR = ["supernova-nepali", "demo-wordpiece"]
# What skyer-vocab.vocab and demo-unigram.json have at the same place.
SAME_ID = ["st"]


def tab(user, name):
    user.main.get_by_role("tab", name=name).click()


def test_one_text_is_aligned_as_it_is_typed(visit):
    user = visit("compare", tokenizer=PAIR, text="a")
    user.editor.fill("नेपाल the ሰ<img>")
    expect(user.main.locator(".block .source").first).to_have_text("नेपाल")
    expect(user.main.locator(".tallies .card").nth(1)).to_contain_text("loses")
    first, second = (user.main.locator(".block").nth(n).locator(".piece") for n in (0, 1))
    assert [piece.get_attribute("class").endswith("shared") for piece in first.all()] == [True, True]
    boxes = [piece.bounding_box() for piece in second.all()]
    assert abs(boxes[1]["x"] - boxes[-1]["x"]) < 1, "t and the start at one place"
    assert abs(user.main.locator(".names span").nth(2).bounding_box()["y"] - boxes[-1]["y"]) < 4
    expect(user.main.locator("img")).to_have_count(0)


def exported(user, kind):
    data = user.download(user.main.get_by_role("button", name=kind).first).decode("utf-8-sig")
    return json.loads(data) if kind == "JSON" else list(csv.DictReader(io.StringIO(data)))


def test_a_diff_starts_with_its_verdict_and_exports_the_tokens_on_screen(visit):
    user = visit("compare", tokenizer=["skyer-vocab", "demo-unigram"])
    user.page.set_viewport_size({"width": 390, "height": 844})
    tab(user, "Vocabularies")
    expect(user.main.locator(".banner")).to_contain_text("Incompatible")
    expect(user.main.locator(".banner")).to_be_in_viewport(ratio=1)
    user.page.set_viewport_size(VIEWPORT)
    expect(user.main.get_by_test_id("stPlotlyChart")).to_be_visible()
    rows = exported(user, "CSV")
    assert {row["status"] for row in rows} == {"moved"}
    assert ("␣the", "11") in [(row["label"], row["left_id"]) for row in rows]

    user.main.get_by_role("radio", name="Same id").click()
    expect(user.main.locator("tbody").first.locator(".label")).to_have_text(SAME_ID)
    user.settle()
    assert [row["label"] for row in exported(user, "CSV")] == SAME_ID
    assert [row["label"] for row in exported(user, "JSON")] == SAME_ID
    assert (
        json.loads(user.download(user.main.get_by_role("button", name="The whole diff")))["verdict"] == "incompatible"
    )


def test_the_samples_costs_flag_lost_text_and_its_statistics_export_one_language(visit):
    user = visit("compare", tokenizer=PAIR)
    tab(user, "Language cost")
    amharic = user.main.get_by_role("row", name="Amharic").locator("td")
    expect(amharic.first).to_contain_text("fewest")
    expect(amharic.last).to_contain_text("loses")
    user.choose("Relative to", "Nepali")
    expect(user.main.get_by_role("row", name="Nepali").locator("b").first).to_have_text("1.00×")

    tab(user, "Corpus statistics")
    user.choose("Text", "Nepali")
    expect(user.main.locator(".xtick")).to_have_text(["1", "10"])
    user.settle()
    assert [(row["tokenizer"], row["corpus"]) for row in exported(user, "CSV")] == [(name, "Nepali") for name in PAIR]


def test_own_files_with_a_column_and_a_bad_line(visit):
    user = visit("compare", tokenizer=PAIR)
    tab(user, "Corpus statistics")
    user.press("My files")
    files = {"**a**.csv.gz": gzip.compress("n,body\n1,नेपाल\n2,ab\n".encode()), "bad.txt": b"a\n\xff\n"}
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files.items()]
    user.main.locator("input[type=file]").set_input_files(payloads)
    expect(user.main.get_by_test_id("stAlert")).to_contain_text(["several columns", "Cannot read bad.txt. Line 2"])
    user.choose("The column that holds the text", "body")
    expect(user.main.locator(".table td.num").first).to_have_text("3")
    expect(user.main.locator(".defined").first).to_have_attribute(
        "title", "All the documents' tokens, with no special token added."
    )
    rows = exported(user, "JSON")["rows"]
    assert (rows[0]["corpus"], rows[0]["tokens"]) == ("**a**.csv.gz", 3)
    user.press("The tokens that never occur (345)")
    expect(user.main).to_contain_text("of 345 tokens")


def test_the_lines_that_differ_are_listed(visit):
    user = visit("compare", tokenizer=["demo-unigram", "demo-wordpiece"])
    user.main.get_by_role("tab", name="Differing lines").click()
    expect(user.main).to_contain_text("Tokenized differently: 8 of 8 lines.")
    expect(user.main.locator(".differing-line").first).to_contain_text("Line 1 The children walk")
