import json

import pytest

import tok
from tests.actions.small import NEPALI, lines
from tests.support import run_tok
from tok.cli.main import main


@pytest.fixture
def run(capsys):
    def call(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return call


def test_extend_prune_and_convert_follow_each_other(run, tmp_path):
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text("\n".join(json.dumps({"text": line}) for line in lines(0, NEPALI)))
    status, out, _ = run("extend", "demo-bpe", "--file", corpus, "--add", 40, "--out", tmp_path / "a", "--json")
    summary = json.loads(out)
    held_out, english, _ = summary["texts"]
    assert (status, summary["size_after"] - summary["size_before"], summary["new_findings"]) == (0, 40, [])
    assert held_out["before"] == summary["curve"][0]["tokens"] > held_out["after"] == summary["curve"][-1]["tokens"]
    assert (english["changed"], summary["files"]) == (0, ["tokenizer.json", "tokenizer_config.json", "id_map.json"])

    status, out, _ = run("prune", tmp_path / "a", "--script", "Devanagari", "--out", tmp_path / "b")
    assert status == 0
    assert "AutoTokenizer read the files back" in " ".join(out.split())
    assert run("convert", tmp_path / "b", "--to", "tiktoken", "--file", corpus, "--out", tmp_path / "c")[0] == 0
    text = lines(0, NEPALI)[0]
    assert len({len(tok.load(tmp_path / name).encode(text).ids) for name in "abc"}) == 1


def test_fix_offers_the_repairs_that_must_be_chosen(tmp_path):
    status, out, _ = run_tok("fix", "xlmr-language-tags", "--out", tmp_path / "a")
    assert status == 0
    assert "saved-truncation: Deleted max_length" in out
    assert "--only marker-not-special" in out


def test_a_filled_folder_needs_force_and_the_input_is_never_overwritten(run, tmp_path):
    (tmp_path / "weights.safetensors").write_text("mine")
    (tmp_path / "special_tokens_map.json").write_text("{}")
    command = "convert", "demo-bpe", "--to", "tiktoken", "--out", tmp_path
    status, _, error = run(*command)
    assert (status, "--force" in error) == (2, True)
    assert run(*command, "--force")[0] == 0
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert before.keys() == {"weights.safetensors", "tokenizer.tiktoken", "tokenizer_config.json"}
    for source in (tmp_path, tmp_path / "tokenizer.tiktoken", tmp_path.parent):
        status, _, error = run("fix", source, "--out", tmp_path, "--force")
        assert (status, "never overwritten" in error) == (2, True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
