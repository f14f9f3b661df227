"""CLIP, llama2.c, OpenNMT, RWKV and YouTokenToMe. Expected values are from each project's own code."""

import gzip

import pytest
import sentencepiece

import tok
from tests.formats.samples import FORMATS, llama2c
from tests.support import CASES, LLAMA2, data, from_content
from tok.core import limits
from tok.core.text.spelling import BYTE_ALPHABET

FOLDER = CASES / "refused-format"
CLIP = FOLDER / "clip-merges-only" / "bpe_simple_vocab_16e6.txt"
RWKV = FOLDER / "rwkv-world" / "rwkv_vocab.txt"
LLAMA2C = FOLDER / "llama2c-bin" / "tokenizer.bin"
YTTM = FOLDER / "yttm-model" / "bpe.model"


@pytest.mark.parametrize("path", [CLIP, RWKV, LLAMA2C, YTTM], ids=lambda path: path.parent.name)
def test_it_traces_decodes_and_has_no_error(path):
    tokenizer, text = tok.load(path), "the little boat drifts"
    assert tokenizer.decode(tok.trace(tokenizer, text).ids) == text
    assert [finding.code for finding in tok.check(tokenizer).findings if finding.severity == "error"] == []


@pytest.mark.parametrize("path", [RWKV, LLAMA2C, YTTM], ids=lambda path: path.parent.name)
@pytest.mark.parametrize("lost", [2, 3, 5])
def test_a_file_that_is_cut_short(path, lost):
    with pytest.raises(tok.TokError, match="cut short"):
        from_content(path.read_bytes()[:-lost])


def test_clip_uses_only_its_first_merges_and_opens_gzipped():
    merges = [f"{left} {right}\n" for left in BYTE_ALPHABET for right in BYTE_ALPHABET[:192]]
    clip = from_content(gzip.compress("".join(['"bpe_simple_vocab_16e6.txt#version: 0.2\n', *merges]).encode()))
    assert (len(clip), clip.encode("a", add_special=True).ids) == (49408, [49406, 320, 49407])


def test_clip_straightens_quotes_and_widths_before_it_splits():
    assert tok.load(CLIP).encode("\uff21\uff0c\u201c").ids == [320, 11, 257]


def test_a_gzip_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    with pytest.raises(tok.TokError, match="unpacks to more than"):
        from_content(gzip.compress(b"a" * 10_001))


def test_llama2c_gives_the_ids_of_the_model_that_it_was_exported_from():
    reference = sentencepiece.SentencePieceProcessor(str(data(LLAMA2)))
    pieces = [reference.id_to_piece(n).replace("▁", " ") for n in range(len(reference))]
    exported = from_content(llama2c(pieces, list(map(reference.get_score, range(len(reference))))))
    text = "  Hello,\n     नेपाल 😀 <s>"
    assert exported.encode(text, add_special=True).ids == reference.encode(text, add_bos=True)


def test_youtokentome_fuses_unknowns_and_splits_at_any_ascii_space():
    assert from_content(*FORMATS["youtokentome"]).encode(" the\t\n??he ").ids == [9, 8, 4, 1, 8]


def test_a_youtokentome_merge_of_an_absent_token():
    with pytest.raises(tok.TokError, match="merge “6 70 8”"):
        from_content(FORMATS["youtokentome"][0].replace("6 7 8", "6 70 8"))


@pytest.mark.parametrize(
    ("header", "pieces"),
    [
        ("v3;true;true;false;<w>;</w>", ["th", "e", "T", "he", "?"]),
        ("v3;true;true;true;<w>;</w>", ["th", "e", "Th", "e", "?"]),
        ("v3;false;true;false;<w>;</w>", ["t", "he", "T", "he", "?"]),
        ("v3;false;false;false;<w>;</w>", ["t", "h", "e", "T", "h", "e", "?"]),
    ],
)
def test_opennmt_follows_its_header(header, pieces):
    text = "the The ?"
    spans = from_content(f"{header}\n<w> t\n<w>t h\ne </w>\nh e</w>\n").encode(text).spans
    assert [text[start:end] for start, end in spans] == pieces
