from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given

from tests.support import HOSTILE, from_content, hostile_json, loaded, texts
from tok.explain.scenes import scenes
from tok.explain.trace import merge_trace
from tok.render.merges.scene_svg import scenes_svg
from tok.render.merges.tree_layout import NARROW, NODE_HEIGHT, Style, characters, lay_out
from tok.render.merges.tree_story import sentences
from tok.render.merges.tree_svg import tree_svg
from tok.render.merges.tree_text import tree_lines


def test_bytes_are_grouped_under_the_characters_that_they_spell():
    spelled = characters(merge_trace(loaded("supernova-nepali"), "aनेप😀").leaves)
    assert [(c.bytes.decode(), c.end - c.start) for c in spelled] == [("a", 1), ("न", 3), ("े", 3), ("प", 3), ("😀", 4)]


@pytest.mark.parametrize("style", [Style(wrap=500), NARROW])
@pytest.mark.parametrize("source", ["supernova-nepali", "skyer-vocab"])
def test_nodes_never_overlap_or_leave_the_picture(source, style):
    @given(texts)
    def holds(text):
        trace = merge_trace(loaded(source), text)
        layout = lay_out(trace, style)
        for box in layout.boxes.values():
            assert 0 <= box.x - box.width / 2 < box.x + box.width / 2 <= layout.width
            assert 0 <= box.y <= layout.height - NODE_HEIGHT
        for a, b in combinations(layout.boxes.values(), 2):
            assert abs(a.y - b.y) >= NODE_HEIGHT or abs(a.x - b.x) >= (a.width + b.width) / 2
        nodes = ElementTree.fromstring(tree_svg(trace, style)).findall(".//*[@data-token-id]")
        assert len(nodes) == len(trace.leaves) + len(trace.steps)

    holds()


def test_hostile_tokens_stay_text_in_svg():
    picture = ElementTree.fromstring(tree_svg(merge_trace(from_content(hostile_json()), " ".join(HOSTILE))))
    written = {element.text for element in picture.iter()}
    assert {"<s>", "**bold", "&amp;", "<img"} <= written


def test_a_sentence_says_why_each_pair_won():
    supernova = loaded("supernova-nepali")
    told = sentences(supernova, merge_trace(supernova, "नेपाल"))
    assert len(told) == 15
    assert "leftmost wins" in told[1]
    assert "rank 0, which was the lowest. It beat" in told[4]
    assert "with rank 1." in told[4]
    assert "no other pair could merge" in told[14]


def test_a_tree_deeper_than_pythons_recursion_limit():
    chain = {"97,98": 256} | {f"{n},98": n + 1 for n in range(256, 1456)}
    trace = merge_trace(from_content({"merges": chain}), "a" + "b" * 1201)
    assert len(tree_lines(trace)) == tree_svg(trace).count("data-token-id") == 2403


def test_a_tall_lattice_has_its_best_path_in_the_top_row():
    pieces = [["<unk>", 0.0], *(["a" * length, -1.0] for length in range(1, 9))]
    tokenizer = from_content({"model": {"type": "Unigram", "unk_id": 0, "vocab": pieces}})
    svg = ElementTree.fromstring(scenes_svg(scenes(tokenizer, "a" * 8), tokenizer.spelling))
    tops = [
        (float(bar.find("{*}rect").get("y")), bar.get("data-token-id")) for bar in svg.findall(".//*[@data-token-id]")
    ]
    assert min(tops)[1] == "8"
