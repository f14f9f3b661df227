import json

import pytest
import tokenizers

import tok
from tests.formats.samples import FORMATS
from tests.support import ROOT, as_bytes, from_content
from tok.cli.main import main


@pytest.fixture
def saved(tmp_path):
    def save(name):
        paths = [tmp_path / f"file{n}" for n in range(len(FORMATS[name]))]
        for path, content in zip(paths, FORMATS[name], strict=True):
            path.write_bytes(as_bytes(content))
        return paths

    return save


@pytest.mark.parametrize(
    ("name", "change", "flag", "text", "before", "after"),
    [
        ("tiktoken", {"pattern": r"\S"}, ["--pattern", r"\S"], "he t", [257, 256], [104, 101, 116]),
        ("tiktoken", {"pattern": "qwen2"}, ["--pattern", "qwen2"], "12", [261], [49, 50]),
        ("vocab.json", {"pattern": "none"}, ["--pattern", "none"], "  x", [32, 32, 120], [262, 120]),
        ("vocab.json", {"dummy_prefix": True}, ["--dummy-prefix"], "the", [116, 257], [258]),
        ("home-made flat", {"pattern": "gpt2"}, ["--pattern", "gpt2"], "  x", [262, 120], [32, 32, 120]),
        ("vocab.txt", {"lowercase": False}, ["--no-lowercase"], "Thes", [20, 21], [1]),
        ("characters", {"lowercase": True}, ["--lowercase"], "H e", [1, 2, 4], [3, 2, 4]),
        ("sentencepiece vocab", {"dummy_prefix": False}, ["--no-dummy-prefix"], "the", [3, 2], [7, 2]),
        ("sentencepiece vocab", {"normalizer": "identity"}, ["--normalizer", "identity"], "ｔ", [3], [4, 0]),
        ("gguf llama", {"dummy_prefix": False}, ["--no-dummy-prefix"], "t", [259], [261]),
    ],
)
def test_a_setting_is_shown_and_can_be_changed(saved, capsys, name, change, flag, text, before, after):
    paths = saved(name)
    assumed, changed = tok.load(*paths), tok.load(*paths, **change)
    assert any(note.startswith("Settings:") for note in assumed.notes)
    assert any("You chose:" in note for note in changed.notes)
    assert assumed.encode(text).ids == before
    assert changed.encode(text).ids == tok.trace(changed, text).ids == after
    assert main(["encode", ",".join(map(str, paths)), text, "--json", *flag]) == 0
    assert json.loads(capsys.readouterr().out)["ids"] == after


def test_text_that_the_pattern_does_not_match_lies_in_a_gap(saved):
    assert tok.load(*saved("tiktoken"), pattern="[a-z]+").encode("नhe 1x").spans == [(3, 5), (7, 8)]


def test_a_config_settles_an_assumption(saved, tmp_path):
    (tmp_path / "config").write_text('{"do_lower_case": false}')
    assert tok.load(*saved("vocab.txt"), tmp_path / "config").encode("The").ids == [1]
    assert tok.load(*saved("vocab.txt"), tmp_path / "config", lowercase=True).encode("The").ids == [20]


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("tokenizer.json", {"pattern": "gpt2"}, "has no setting for the split pattern"),
        ("tiktoken", {"lowercase": True}, "What can be changed: split pattern"),
        ("tiktoken", {"pattern": "gtp2"}, "no split pattern called “gtp2”"),
        ("tiktoken", {"pattern": ""}, "no split pattern called"),
        ("tiktoken", {"pattern": "(a"}, "not a valid regular expression"),
        ("sentencepiece vocab", {"normalizer": "nfz"}, "no normalizer called"),
        ("vocab.txt", {"lowercase": "no"}, "True or False"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(saved, name, change, cause):
    with pytest.raises(tok.TokError, match=cause):
        tok.load(*saved(name), **change)


@pytest.mark.parametrize(
    ("files", "config", "text", "ids"),
    [
        (FORMATS["vocab.json"], {"tokenizer_class": "Qwen2Tokenizer"}, "12", [49, 50]),
        (FORMATS["vocab.txt"], {"do_lower_case": False, "strip_accents": True}, "thé", [20]),
        ([{"<unk>": 0, "|": 1, "A": 2}], {"do_lower_case": True}, "a A", [2, 1, 2]),
        (FORMATS["vocab.txt"], {"[PAD]": 0, "[UNK]": 1, "<new>": 23}, "<new>", [23]),
    ],
    ids=["qwen's pattern", "accents", "wav2vec2's capitals", "added_tokens.json with the base's specials"],
)
def test_older_files_follow_their_side_files(files, config, text, ids):
    assert from_content(*files, config).encode(text).ids == ids


@pytest.mark.parametrize("marks", [{"continuing_subword_prefix": "##"}, {"end_of_word_suffix": "</w>"}])
def test_a_bpe_saved_by_the_library_without_its_pipeline(tmp_path, marks):
    lines = (ROOT / "assets" / "texts" / "demo-corpus.txt").read_text(encoding="utf-8").splitlines()
    theirs = tokenizers.Tokenizer(tokenizers.models.BPE(**marks))
    theirs.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    theirs.train_from_iterator(lines, tokenizers.trainers.BpeTrainer(vocab_size=600, show_progress=False, **marks))
    theirs.model.save(str(tmp_path))
    ours = tok.load(tmp_path)
    assert [ours.encode(line).ids for line in lines] == [theirs.encode(line).ids for line in lines]
