"""The published values of the four originals, in their built-in copies and as they were copied from web pages."""

from collections import Counter

import pytest

import tok
from tests.support import ORIGINALS, SKYER, XLMR, entries_of, loaded


@pytest.fixture(params=["{}", "originals/{}.txt"], ids=["built-in", "as copied"])
def original(request):
    return lambda name, **options: loaded(request.param.format(name), **options)


@pytest.mark.parametrize("name", ORIGINALS)
def test_a_copied_page_gives_the_same_tokens_as_its_built_in(name):
    copied, clean = loaded(f"originals/{name}.txt"), loaded(name)
    assert entries_of(copied) == entries_of(clean)
    assert copied.notes[0].startswith(f"Removed from {name}.txt")
    assert copied.notes[1:] == clean.notes


def test_supernova_has_256_bytes_and_92_merges(original):
    tokens = entries_of(original("supernova-nepali"))
    assert Counter(token.kind for token in tokens) == {"byte": 256, "normal": 92}
    assert [token.rank for token in tokens] == [None] * 256 + list(range(92))
    assert {token.score for token in tokens} == {None}


def test_supernova_rebuilds_the_bytes_that_its_labels_lose(original):
    supernova = original("supernova-nepali")
    tokens = entries_of(supernova)
    labels = Counter(token.piece for token in tokens)
    assert labels.pop("") == 131
    assert sorted(n for n in labels.values() if n > 1) == [2] * 6
    assert supernova.token(260).piece == supernova.token(261).piece == "े"
    assert supernova.token(261).bytes == bytes.fromhex("E0 A5 87 E0 A4")
    assert supernova.token(267).label == "ने‹E0 A4›"
    assert sum(token.bytes.decode("utf-8", "ignore").encode() != token.bytes for token in tokens[256:]) == 15


def test_supernova_builds_nepal_in_14_merges_from_11_rules(original):
    trace = tok.trace(original("supernova-nepali", mode="bpe"), "नेपाल")
    assert (trace.ids, len(trace.leaves), len(trace.steps)) == ([270], 15, 14)
    assert {f"{step.result.id}={step.left.id}+{step.right.id}" for step in trace.steps} == {
        *["270=269+178", "269=268+262", "268=267+170", "267=259+261", "259=256+168", "261=260+256"],
        *["260=257+135", "262=258+256", "258=256+190", "256=224+164", "257=224+165"],
    }


def test_supernova_defaults_to_longest_match_and_says_why(original):
    supernova = original("supernova-nepali")
    assert supernova.algorithm == "longest-match"
    assert any("Trie-based Max-Match Priority Encoder" in note for note in supernova.notes)
    assert supernova.encode("नेपाल").spans == [(0, 15)]


@pytest.mark.parametrize(
    ("text", "longest", "merged"),
    [
        ("नेपाल एक सुन्दर देश हो।", *[[270, 32, 283, 32, 288, 32, 290, 32, 293]] * 2),
        ("भाषाको", [298, 266, 273], [297, 262, 149, 273]),
        ("पानी", [336, 190, 259, 278], [323, 258, 259, 278]),
    ],
)
def test_supernova_in_each_mode(original, text, longest, merged):
    for mode, ids in (("longest-match", longest), ("bpe", merged)):
        supernova = original("supernova-nepali", mode=mode)
        assert supernova.encode(text).ids == tok.trace(supernova, text).ids == ids
        assert supernova.decode(ids) == text


def test_skyer_is_an_excerpt_whose_scores_are_priorities(original):
    skyer = original("skyer-vocab")
    tokens = entries_of(skyer)
    assert (len(skyer), skyer.algorithm) == (1000, "bpe")
    assert [token.piece for token in tokens[:4]] == ["<pad>", "<unk>", "<s>", "</s>"]
    assert [token.score for token in tokens] == [None] * 4 + [-n for n in range(996)]
    assert all(len(token.piece) > 1 for token in tokens)
    assert any("excerpt" in note for note in skyer.notes)


def test_skyer_gives_each_unlisted_character_no_id(original):
    skyer = original("skyer-vocab")
    encoding = skyer.encode("the people of 中国有限公司")
    assert encoding.ids == [11, 512, 36, None, 351, 616]
    assert encoding.spans[3] == (13, 14)
    assert skyer.decode(encoding.ids) == "the people of⁇中国有限公司"
    assert skyer.encode("नेप").ids == [None] * 4
    assert skyer.encode("नेप").spans == [(0, 0), (0, 3), (3, 6), (6, 9)]


def test_skyer_merges_follow_from_its_scores(original):
    steps = tok.trace(original("skyer-vocab"), "the 有限公司").steps
    assert {(616, 534, 182), (11, 4, 7)} <= {(step.result.id, step.left.id, step.right.id) for step in steps}


@pytest.mark.parametrize("whole", [SKYER, "tokenizers/sp-skyer/tokenizer.vocab"])
def test_the_whole_of_skyer(whole):
    skyer = loaded(whole)
    assert skyer.encode("我爱北京天安门").ids == [12211, 25691, 916, 25343, 25347, 25478]
    assert next(token.id for token in entries_of(skyer) if len(token.piece) == 1) == 25164
    assert not any("excerpt" in note for note in skyer.notes)


def test_speecht5_declares_81_added_tokens_and_no_base(original):
    speecht5 = original("speecht5-nepali")
    tokens = {token.id: token for token in speecht5.added_tokens}
    assert (len(speecht5), speecht5.algorithm) == (81, "added-only")
    assert sum(token.special for token in tokens.values()) == 5
    assert set(range(156)) - tokens.keys() == set(range(4, 79))
    assert speecht5.origin.side_files[0].config["model_max_length"] == 600
    assert tokens[82].content == " "
    assert (tokens[79].content, tokens[79].lstrip, tokens[79].normalized) == ("<mask>", True, True)
    assert (tokens[80].content, tokens[80].special) == ("<ctc_blank>", False)


def test_speecht5_lacks_the_danda(original):
    speecht5 = original("speecht5-nepali")
    ids = speecht5.encode("नेपाल हो।").ids
    assert ids == [115, 139, 116, 130, 123, 82, 128, 143, None]
    assert speecht5.decode(ids) == "नेपाल हो⁇"


def test_language_tags_are_added_but_not_special(original):
    tags = original("xlmr-language-tags")
    tokens = tags.added_tokens
    assert (len(tokens), sum(token.special for token in tokens)) == (15, 5)
    assert [token.id for token in tokens if not token.special] == list(range(250002, 250012))
    assert (tokens[0].roles, tokens[2].roles) == (("bos", "cls"), ("eos", "sep"))
    assert (tokens[4].id, tokens[4].content, tokens[4].normalized) == (250001, "<mask>", False)
    assert tags.decode([0, 250002, 2], skip_special=True) == "[amh_Ethi]"
    settings = tags.origin.side_files[0].config
    assert (settings["max_length"], settings["model_max_length"]) == (256, 512)


@pytest.mark.parametrize("config", ["xlmr-language-tags", "originals/xlmr-language-tags.txt"])
def test_language_tags_laid_over_xlmr(config):
    tagged = loaded(XLMR, config)
    assert len(tagged) == 250012
    assert tagged.encode("[amh_Ethi] ሰላም", add_special=True).ids == [0, 250002, 65793, 2]
    assert tagged.decode([0, 250002, 65793, 2], skip_special=True) == "[amh_Ethi] ሰላም"
    assert len(tagged.encode("word " * 1000)) >= 1000
