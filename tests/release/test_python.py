"""The released Python API: every name and argument that docs/guide.md listed at commit 1bbb403."""

import pytest

import tok
from tests.release.observing import V1

CODES = """added-id-mismatch added-token-round-trip added-token-splits-words bad-score collapses-whitespace double-bos
drops-joiners drops-text duplicate-id duplicate-token engine-refuses id-beyond-model id-gap incomplete-source
label-mismatch marker-not-special merge-missing-token missing-bytes missing-decoder missing-unk pad-is-eos
partial-character role-conflict role-not-in-vocab saved-truncation special-normalized splits-marks strip-eats-whitespace
strips-marks template-eos-mismatch template-marker-not-token unknown-characters unreachable-token
whitespace-added-token"""


@pytest.mark.parametrize(
    ("sources", "options", "text", "ids"),
    [
        (["supernova-nepali"], {"mode": "bpe"}, "भाषाको", [297, 262, 149, 273]),
        (["supernova-nepali"], {"mode": "longest-match"}, "भाषाको", [298, 266, 273]),
        (["supernova-nepali"], {"pattern": "gpt2"}, "नेपाल", [259, 260, 323, 258, 328]),
        (["supernova-nepali", "xlmr-language-tags"], {}, "[amh_Ethi]नेपाल", [250002, 270]),
        (["skyer-vocab"], {"dummy_prefix": False}, "the", [None, 7]),
        (["skyer-vocab"], {"normalizer": "identity"}, "ﬁrst", [None, None, None, 51]),
        ([V1 / "vocab.txt"], {"lowercase": True}, "Thes", [4, 6]),
        ([str(V1 / "vocab.txt")], dict.fromkeys(["mode", "pattern", "normalizer", "lowercase"]), "Thes", [5, 6]),
    ],
)
def test_load(sources, options, text, ids):
    assert tok.load(*sources, **options).encode(text).ids == ids


def test_a_tokenizer_and_its_encoding():
    t = tok.load("skyer-vocab")
    assert (len(t), t.algorithm, {type(note) for note in t.notes}) == (1000, "bpe", {str})
    e = t.encode(text="the<s>", add_special=True, parse_special=True)
    assert (e.ids, e.spans) == ([2, 11, 2, 3], [(0, 0), (0, 3), (3, 6), (6, 6)])
    assert (t.decode(ids=[2, 11], skip_special=True), t.decode([None])) == ("the", "⁇")
    assert "data-token-id" in e._repr_html_()


def test_a_token_and_an_added_token():
    token = tok.load("skyer-vocab").token(11)
    assert (token.id, token.bytes, token.piece, token.label) == (11, b" the", "▁the", "␣the")
    assert (token.score, token.rank, token.kind) == (-7, 7, "normal")
    mask = tok.load("speecht5-nepali").added_tokens[4]
    assert (mask.id, mask.content, mask.roles) == (79, "<mask>", ("mask",))
    assert (mask.special, mask.normalized, mask.lstrip, mask.rstrip, mask.single_word) == (*[True] * 3, False, False)


@pytest.mark.parametrize(("mode", "steps"), [("bpe", 14), (None, 1)])
def test_a_trace(mode, steps):
    trace = tok.trace(tokenizer=tok.load("supernova-nepali", mode=mode), text="नेपाल")
    assert (trace.ids, len(trace.steps), "<svg" in trace._repr_html_()) == ([270], steps, True)


def test_a_report_and_its_codes():
    report = tok.check(tokenizer=tok.load("speecht5-nepali"), text="नेपाल")
    finding = report.findings[0]
    assert (finding.code, finding.severity, finding.ids) == ("whitespace-added-token", "warning", [82])
    assert (finding.example, type(finding.message), type(finding.fix)) == ("the big dog", str, str)
    assert {*CODES.split()} <= {*report.passed, *report.not_run, *(finding.code for finding in report.findings)}


def test_every_expected_failure_is_a_tok_error():
    for fails in (lambda: tok.load("nowhere"), lambda: tok.load("speecht5-nepali").decode([4])):
        with pytest.raises(tok.TokError):
            fails()
