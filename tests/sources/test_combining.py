import json
import shutil

import pytest
import tokenizers

import tok
from tests.support import LLAMA2, MBERT, ROOT, SMOLLM2, XLMR, added, bpe_json, data, from_content, hub_file, loaded
from tok.sources.load import split_sources

ASSETS = ROOT / "assets" / "tokenizers"


def config(*tokens, **settings):
    return {"added_tokens_decoder": {str(token.pop("id")): token for token in tokens}, **settings}


def roles(tokenizer):
    return {role: token.content for token in tokenizer.added_tokens for role in token.roles}


def test_a_config_over_a_model_equals_transformers(tmp_path):
    from transformers import AutoTokenizer

    shutil.copy(hub_file(XLMR, "tokenizer.json"), tmp_path / "tokenizer.json")
    shutil.copy(ASSETS / "xlmr-language-tags.json", tmp_path / "tokenizer_config.json")
    reference, ours = AutoTokenizer.from_pretrained(tmp_path), tok.load(tmp_path)
    assert len(ours) == len(reference)
    for text in ["[amh_Ethi] ሰላም", "hello [deu_Latn] Welt <mask> x", "a[tir_Ethi]b"]:
        assert ours.encode(text, add_special=True).ids == reference(text).input_ids
    assert roles(ours) == {key.removesuffix("_token"): value for key, value in reference.special_tokens_map.items()}


def test_added_tokens_get_the_ids_that_the_library_gives_and_a_note_says_so():
    document = bpe_json("abc", added_tokens=[added(100, "<x>"), added(7, "b"), added(3, "<y>")])
    reference = tokenizers.Tokenizer.from_str(json.dumps(document))
    reference.add_tokens(["<z>"])
    tokenizer = from_content(document, config(added(50, "<z>")))
    assert {token.id: token.content for token in tokenizer.added_tokens} == {
        token_id: token.content for token_id, token in reference.get_added_tokens_decoder().items()
    }
    assert tokenizer.encode("<x>b<y><z>").ids == reference.encode("<x>b<y><z>").ids
    assert any("<x> (100 becomes 3)" in note for note in tokenizer.notes)


def test_a_config_changes_the_flags_of_a_token_that_the_base_has():
    base = bpe_json("a ", added_tokens=[added(2, "<m>", special=True)])
    assert from_content(base).encode("a <m>").ids == [0, 1, 2]
    assert from_content(base, config(added(2, "<m>", special=True, lstrip=True))).encode("a <m>").ids == [0, 2]


def test_the_map_overrides_a_config_only_where_that_has_no_added_tokens_decoder():
    base = bpe_json("a", added_tokens=[added(1, "<one>", special=True), added(2, "<two>", special=True)])
    old, token_map = {"model_max_length": 8, "eos_token": "<one>"}, {"eos_token": {"content": "<two>"}}
    assert roles(from_content(token_map, old, base)) == {"eos": "<two>"}
    assert roles(from_content(token_map, old | config(), base)) == {"eos": "<one>"}


def test_added_tokens_json_extends_a_sentencepiece_model():
    settings = {"tokenizer_class": "LlamaTokenizer", "add_bos_token": True, "pad_token": "<pad>"}
    tokenizer = from_content(data(LLAMA2).read_bytes(), {"<pad>": 32000, "<tool>": 32001}, settings)
    assert tokenizer.encode("the<tool><pad>", add_special=True).ids == [1, 278, 32001, 32000]
    assert [tokenizer.token(token_id).kind for token_id in (32000, 32001)] == ["special", "added"]


def test_a_role_that_no_file_defines_is_appended_as_in_transformers():
    tokenizer = from_content(bpe_json("a"), {"model_max_length": 8, "pad_token": "<img>"})
    assert tokenizer.encode("a<img>").ids == [0, 1]
    assert any("No file gives an id to <img>" in note for note in tokenizer.notes)


def test_a_config_that_takes_the_bases_ids_is_noted():
    assert any("may not belong together" in note for note in tok.load("skyer-vocab", "speecht5-nepali").notes)


def test_roles_of_well_known_models():
    assert roles(loaded(MBERT)) == {"pad": "[PAD]", "unk": "[UNK]", "cls": "[CLS]", "sep": "[SEP]", "mask": "[MASK]"}
    assert roles(loaded(SMOLLM2))["pad"] == roles(loaded(SMOLLM2))["eos"] == "<|im_end|>"


def test_in_a_folder_tokenizer_json_wins_and_other_files_are_ignored(tmp_path):
    shutil.copy(ASSETS / "demo-wordpiece.json", tmp_path / "tokenizer.json")
    shutil.copy(ASSETS / "skyer-vocab.vocab", tmp_path / "other.vocab")
    (tmp_path / "config.json").write_text('{"editor": "vim"}')
    (tmp_path / "model.safetensors").write_bytes(b"\0" * 64)
    assert tok.load(tmp_path).origin.file_names == ["tokenizer.json"]


def test_a_broken_file_in_a_folder_is_reported_and_not_passed_over(tmp_path):
    shutil.copy(ASSETS / "demo-wordpiece.json", tmp_path / "tokenizer.json")
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "</s')
    with pytest.raises(tok.TokError, match=r"tokenizer_config\.json.*cut short"):
        tok.load(tmp_path)


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        ((), "No source was given"),
        (("supernova-nepal",), "Did you mean supernova-nepali"),
        (("openai-community/gpt2",), "write hf:openai-community/gpt2"),
        (("",), "no file, folder or built-in"),
        (("hf:../../etc",), "not a Hub name"),
        (("demo-unigram", "demo-wordpiece"), "each a whole tokenizer"),
        ((ROOT / "pages",), "has no tokenizer files"),
    ],
)
def test_a_bad_source(sources, cause):
    with pytest.raises(tok.TokError, match=cause):
        tok.load(*sources)


def test_a_comma_joins_sources_but_never_splits_a_path_that_exists(tmp_path):
    odd = tmp_path / "a,b.json"
    odd.touch()
    assert split_sources(f"hf:org/name,{odd},demo-unigram") == ["hf:org/name", str(odd), "demo-unigram"]
