"""Clean-up that is meant for pasted text removes no row of a real file, and a guess is marked as one."""

import json

import pytest
import tiktoken
from tokenizers import models

import tok
from tests.formats.samples import FORMATS, MERGES, TOKENS, VOCAB_JSON, WORDPIECES, ranks
from tests.support import from_content, loaded
from tok.core.origin import Guess
from tok.core.text import patterns
from tok.formats.detect import read_file
from tok.formats.input.file import File
from tok.sources.combine import combine


def guessed(tokenizer):
    """The settings that are left open, and the notes that are guesses."""
    model = tokenizer.origin.model_file
    return sorted(model.defaults.given().keys() - model.settled), [n for n in model.notes if isinstance(n, Guess)]


def from_folder(files):
    return combine("folder", [read_file(File(name, text.encode(), verbatim=True)) for name, text in files.items()])


@pytest.mark.parametrize(
    "rows",
    [
        [" ", *WORDPIECES],
        ["my title", *WORDPIECES, "the end"],
        ["token", *WORDPIECES[:5], "", *WORDPIECES[5:]],
        ["```", "[UNK]", "a", "##b", "```"],
        ["1", "2", "3", "[UNK]", "a", "##b"],
    ],
    ids=["space", "title and footer", "blank", "fence", "numbers"],
)
def test_vocab_txt_in_a_folder_has_the_librarys_ids_and_alone_has_a_guess(rows, tmp_path):
    text = "".join(row + "\n" for row in rows)
    (tmp_path / "vocab.txt").write_bytes(text.encode())
    expected = {piece: n for piece, n in models.WordPiece.read_file(str(tmp_path / "vocab.txt")).items() if piece}
    tokenizer = from_folder({"vocab.txt": text})
    assert expected.items() <= tokenizer.vocabulary.id_of.items()
    assert (len(tokenizer), guessed(tokenizer)[1]) == (len(rows), [])
    assert "library would count" in guessed(from_content(text))[1][0]


def test_merges_txt_in_a_folder_keeps_its_first_merge_and_alone_has_a_guess(tmp_path):
    files = {"vocab.json": json.dumps(VOCAB_JSON), "merges.txt": "\n".join([MERGES[2], *MERGES[:2], *MERGES[3:]])}
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    assert list(from_folder(files).merges) == models.BPE.read_file(*(str(tmp_path / name) for name in files))[1]
    assert "assumed to be a title" in guessed(from_content(*files.values()))[1][0]


def test_a_first_rank_with_no_padding_is_no_title():
    assert from_content(ranks([b"<s>", *TOKENS])).bytes_of(0) == b"<s>"


@pytest.mark.parametrize("lost", range(2, 9))
def test_a_rank_file_cut_anywhere_in_its_last_line(lost):
    with pytest.raises(tok.TokError, match="cut short: its last line, 264"):
        from_content(ranks(TOKENS)[:-lost])


@pytest.mark.parametrize(
    "pattern",
    [r"[\p{L}&&[^h]]+", r"[[a-z]&&[^h]]+", r"[\w--\p{N}]+", r"(?i:ss)|[t&&\w]", r"&&|[\[(]|\w"],
)
def test_set_operations_are_read_as_tiktoken_reads_them(pattern):
    text = "the 12 ß && [x]"
    reference = tiktoken.Encoding(
        "", pat_str=pattern, mergeable_ranks={token: n for n, token in enumerate(TOKENS)}, special_tokens={}
    )
    kept = "".join(text[start:end] for start, end in patterns.matches(pattern, text))
    assert kept == reference.decode(reference.encode(text))


@pytest.mark.parametrize(
    ("name", "settings", "notes"),
    [
        *((name, [], 0) for name in ("minbpe", "subword-nmt", "home-made ids", "tekken", "characters")),
        *((name, [], 0) for name in ("sentencepiece model", "rwkv", "youtokentome", "llama2.c")),
        *((name, ["pattern"], 0) for name in ("tiktoken", "vocab.json", "home-made hex")),
        ("printed list", ["pattern"], 1),
        ("vocab.txt", ["lowercase"], 0),
        ("sentencepiece vocab", ["dummy_prefix", "normalizer"], 2),
    ],
)
def test_only_what_a_file_leaves_open_is_a_guess(name, settings, notes):
    found = guessed(from_content(*FORMATS[name]))
    assert (found[0], len(found[1])) == (settings, notes)


def test_a_well_known_rank_file_leaves_nothing_open():
    assert guessed(loaded("tokenizers/tiktoken-cl100k")) == ([], [])
