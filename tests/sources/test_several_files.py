import pickle

import pytest

import tok
from tests.formats.samples import FORMATS, IDS, MERGES_TXT, TEXT, VOCAB_JSON, zipped
from tests.support import as_bytes, from_content
from tok.formats.input.file import File
from tok.sources.load import load_files

OLDER = {"vocab.json": VOCAB_JSON, "merges.txt": MERGES_TXT}


def uploaded(files):
    return load_files("upload", [File(name, as_bytes(content)) for name, content in files.items()])


def test_all_the_side_files_together():
    tokenizer = uploaded(
        OLDER
        | {
            "added_tokens.json": {"<|end|>": 264},
            "special_tokens_map.json": {"eos_token": {"content": "<|end|>"}},
            "tokenizer_config.json": {"model_max_length": 8, "add_eos_token": True},
            "chat_template.jinja": "{% for m in messages %}{{ m.content }}{% endfor %}",
            "config.json": {"model_type": "gpt2", "vocab_size": 265},
            "generation_config.json": {"eos_token_id": 264},
        }
    )
    assert tokenizer.encode(TEXT, add_special=True).ids == [*IDS, 264]
    assert (len(tokenizer.origin.side_files), tokenizer.token(264).kind) == (6, "special")


def test_a_file_that_is_no_tokenizer_is_passed_over_with_a_note():
    tokenizer = uploaded(OLDER | {"README.md": "# My model\nIt is good.", "special_tokens_map.json": "{}"})
    assert tokenizer.encode(TEXT).ids == IDS
    assert any("Passed over" in note and "README.md" in note for note in tokenizer.notes)


def test_a_broken_companion_is_an_error():
    with pytest.raises(tok.TokError, match=r"vocab\.json.*cut short"):
        uploaded(OLDER | {"vocab.json": as_bytes(VOCAB_JSON)[:500]})


@pytest.mark.parametrize(("given", "missing"), [("vocab.json", r"merges\.txt"), ("merges.txt", r"vocab\.json")])
def test_a_missing_companion_is_named(given, missing):
    with pytest.raises(tok.TokError, match=f"missing. Give {missing} with it"):
        uploaded({given: OLDER[given]})


def test_a_zip_of_a_model_folder_by_path_and_as_an_upload(tmp_path):
    files = {f"model/{name}": content for name, content in OLDER.items()}
    files |= {"model/pytorch_model.bin": b"\0" * 99, "__MACOSX/model/._vocab.json": b"\0", "model/onnx/vocab.json": "{"}
    (tmp_path / "wrong.ending").write_bytes(zipped(files))
    assert tok.load(tmp_path / "wrong.ending").encode(TEXT).ids == from_content(zipped(files)).encode(TEXT).ids == IDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a/tokenizer.json": "{}", "b/tokenizer.json": "{}"}), "several tokenizers, in a and b"),
        (zipped({"archive/data.pkl": pickle.dumps({})}), "model weights"),
        (zipped({"a.txt": "hello", "b.txt": "there"}), "has no tokenizer files"),
        (zipped({}), "has no tokenizer files"),
        (FORMATS["zip"][0][:-30], "cut short or damaged"),
    ],
    ids=["two models", "checkpoint", "other files", "empty", "cut short"],
)
def test_a_bad_zip(content, cause):
    with pytest.raises(tok.TokError, match=cause):
        from_content(content)
