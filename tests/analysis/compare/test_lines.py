import json

import pytest

from tests.checks.planted import BYTE_LEVEL, bytes_bpe
from tests.support import as_bytes, from_content
from tok.analysis.compare.counterexample import counterexample
from tok.analysis.compare.lines import differing_lines
from tok.cli.main import main

MERGED = bytes_bpe(["ab"], ["a b"])
ENDING = {"type": "RobertaProcessing", "cls": ["!", 0], "sep": ["!", 0]}
PUNCTUATED = {"type": "Sequence", "pretokenizers": [{"type": "FixedLength", "length": 1}, BYTE_LEVEL]}


@pytest.mark.parametrize(
    ("other", "stage", "text"),
    [
        (bytes_bpe(["ab"], ["a b"], [("<x>", {})]), "added tokens", "<x>"),
        (bytes_bpe(["ab"], ["a b"], normalizer={"type": "Lowercase"}), "normalizer", "C"),
        (bytes_bpe(["ab"], ["a b"], pre_tokenizer=PUNCTUATED), "pre-tokenizer", "ab"),
        (bytes_bpe(["ab"]), "model", "ab"),
        (bytes_bpe(["unused", "ab"], ["a b"]), "vocabulary", "ab"),
        (bytes_bpe(["ab"], ["a b"], post_processor=ENDING), "post-processor", "."),
    ],
)
def test_the_shortest_text_and_the_stage_responsible(other, stage, text):
    found = counterexample(from_content(MERGED), from_content(other), ["the Cab has <x> in it."])
    assert (found.stage, found.text) == (stage, text)
    assert found.left != found.right


def test_equal_tokenizers_have_no_counterexample():
    assert counterexample(from_content(MERGED), from_content(MERGED), ["a cab"]) is None


def test_a_line_that_only_gets_other_ids_is_told_apart():
    other = from_content(bytes_bpe(["cd", "ab"], ["a b", "c d"]))
    found = differing_lines(from_content(MERGED), other, enumerate(["x", "ab", "x cd y"], 1))
    assert (found.total, found.numbers, found.renumbered) == (3, [2, 3], 1)
    assert found.examples[1].differing == (slice(2, 4), slice(2, 3))


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("lines.txt", "\nno\r\ncab\n\nabout\n", [3, 5]),
        ("lines.jsonl", '{"text": "no"}\n{"text": "cab"}\n', [2]),
        ("lines.csv", "id,text\n1,cab\n2,no\n", [2]),
    ],
)
def test_the_command_counts_lines_as_an_editor_does(tmp_path, capsys, name, content, lines):
    files = {"left.json": MERGED, "right.json": bytes_bpe(["ab"]), name: content}
    for file, data in files.items():
        (tmp_path / file).write_bytes(as_bytes(data))
    left, right, corpus = (str(tmp_path / file) for file in files)
    assert main(["diff", left, right, "--file", corpus, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["lines"] == lines
    main(["diff", left, right, "--file", corpus])
    assert f"line {lines[0]}: cab\n    left   c[66] ab[256]\n    right  c[66] a[64] b[65]" in capsys.readouterr().out
