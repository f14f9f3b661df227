"""The limit on entries, lowered so that files on both sides of it are small."""

import json
import random

import pytest

from tests.formats.many_entries import BINARY, JSON, LINES, content, numbered, pairs, tekken, tokenizer_json, words
from tests.support import as_bytes
from tok.core import limits
from tok.core.errors import TokError
from tok.formats import detect
from tok.formats.input import json_outline
from tok.formats.input.file import File
from tok.formats.input.json_outline import Unparsed, outline

LIMIT = 600
TOO_MANY = f"more than {LIMIT} entries, which is the limit. Load a smaller vocabulary."


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(limits, "VOCABULARY_ENTRIES", LIMIT)


def read(value):
    return detect.read_file(File("file", as_bytes(value)))


def assert_stopped_unparsed(data):
    file = File("file", data)
    with pytest.raises(TokError, match=TOO_MANY):
        detect.read_file(file)
    assert not {"json", "unwrapped"} & vars(file).keys()


@pytest.mark.parametrize("name", [*JSON, *LINES, *BINARY])
def test_a_file_at_the_limit_is_read_and_one_more_entry_stops_it_unparsed(name):
    assert read(content(name, LIMIT)).name == "file"
    assert_stopped_unparsed(content(name, LIMIT + 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_is_counted_however_it_is_saved(encoding):
    assert_stopped_unparsed(f"\n {json.dumps(JSON['tokenizer.json, BPE'](LIMIT + 1), indent=1)}".encode(encoding))


def test_minified_json_is_counted_inside_a_code_fence():
    long_tokens = {word * 50: n for word, n in numbered(LIMIT + 1).items()}
    assert_stopped_unparsed(f"Here it is:\n```json\n{json.dumps(long_tokens)}\n```\n".encode())


@pytest.mark.parametrize(
    "document",
    [
        tokenizer_json(type="BPE", vocab=numbered(50), merges=pairs(2 * LIMIT)),
        tekken(2 * LIMIT, used=LIMIT),
        {"tokens": [0] * 2 * LIMIT, "vocab": words(31), "merges": pairs(5)},
        {"model_type": "bert", "id2label": dict(enumerate(words(2 * LIMIT)))},
        {f'{word}",\\': n for word, n in numbered(LIMIT).items()},
    ],
    ids=["more merges", "unused entries", "a tokenized corpus", "a model's labels", "commas in tokens"],
)
def test_what_is_no_entry_does_not_count(document):
    assert read(document).name == "file"


@pytest.mark.parametrize("name", LINES)
@pytest.mark.parametrize(
    "dress",
    [
        "My own tokenizer, as I saved it\n\n{}\n\nThat is all there is to it\n".format,
        "Here:\n```text\n{}\n```\nThanks\n".format,
        lambda text: text.replace("\n", "\n\n", 400),
        lambda text: text.replace("\n", "\r\n") + "\r\n\r\n",
    ],
    ids=["title and footer", "code fence", "blank rows", "Windows line ends"],
)
def test_lines_that_hold_no_entry_do_not_count(name, dress):
    assert read(dress("\n".join(LINES[name](LIMIT)))).name == "file"
    assert_stopped_unparsed(dress("\n".join(LINES[name](LIMIT + 1))).encode())


def test_the_heading_of_a_table_is_no_entry():
    rows = ["piece,score", *(f"▁{word},-1.5" for word in words(LIMIT + 1))]
    assert len(read("\n".join(rows[:-1]) + "\n").spec.vocabulary) == LIMIT
    assert_stopped_unparsed("\n".join(rows).encode())


def test_the_outline_counts_what_json_parses(monkeypatch):
    monkeypatch.setattr(json_outline, "_SMALLEST_BLOCK", 1)
    draw = random.Random(0)

    def text():
        return "".join(draw.choices('"\\[]{},: aन', k=draw.randrange(6)))

    def value(depth):
        return container(depth) if draw.random() < 0.5 and depth < 3 else draw.choice([text(), 7, -1.5, None])

    def container(depth):
        items = [value(depth + 1) for _ in range(draw.randrange(5))]
        return draw.choice([items, {text(): item for item in items}])

    for _ in range(200):
        document = {"first": container(0), "text": text(), "model": {"vocab": container(0)}, "last": container(0)}
        data = json.dumps(document, ensure_ascii=draw.random() < 0.5, indent=draw.choice([None, 1])).encode()
        assert outline(data, ["model"]) == {
            "first": Unparsed(len(document["first"])),
            "text": None,
            "model": {"vocab": Unparsed(len(document["model"]["vocab"]))},
            "last": Unparsed(len(document["last"])),
        }
