import csv
import io
import json
from functools import partial
from itertools import combinations, pairwise

import numpy as np
import pytest

from tests.support import ROOT, XLMR, bpe_json, from_content, hub_file, loaded
from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.selection import Selection, selected
from tok.render.common.token_table import entries_csv, entries_json
from tok.render.vocabulary.curves import against_rank, cumulative
from tok.render.vocabulary.drags import described, dragged, with_band
from tok.render.vocabulary.histogram import histogram
from tok.render.vocabulary.marked_text import marked_tokens, with_marks
from tok.render.vocabulary.medians import by_length, by_script
from tok.render.vocabulary.scripts import scripts_in_order, share_by_script

RAW = [
    histogram,
    cumulative,
    *(partial(draw, by_percentile=False) for draw in (against_rank, by_length, by_script)),
]
OTHERS = [
    scripts_in_order,
    share_by_script,
    *(partial(draw, by_percentile=True) for draw in (against_rank, by_length, by_script)),
]
EVERY_ROW = (-1, 99)
# Two scores lie on the edges of bars.
SMALL = "<unk>\t0\na\t-1.5\nनेप\t-2.5\nbcd\t-2.54\n中\t-3.25\n" + "e" * 20 + "\t-11\n"


def compared():
    return [loaded(name) for name in ("skyer-vocab", "demo-wordpiece", "supernova-nepali", "demo-unigram")]


def listed(chart, tokenizer, x, y=EVERY_ROW):
    panel = chart.panels[0]
    selection = dragged(panel, x, y)
    return described(panel, selection), selected(tokenizer, panel.column, selection, chart.groups)["id"].tolist()


@pytest.mark.parametrize("draw", RAW)
def test_different_kinds_of_score_never_share_a_raw_axis(draw):
    assert len({trace.xaxis for trace in draw(compared()).figure.data}) == 3


def test_scores_of_one_kind_share_a_panel():
    assert {trace.xaxis for trace in histogram([loaded("demo-unigram"), from_content(SMALL)]).figure.data} == {"x"}


@pytest.mark.parametrize(
    ("draw", "x", "y", "words", "ids"),
    [
        (histogram, (-2.52, -1.4), (0, 0), "Log-probability -2.52 to -1.4", [1, 2]),
        (histogram, (-2.3, -2.3), (0, 0), "Log-probability -2.5 to under -2", [2]),
        (histogram, (-2.7, -2.7), (0, 0), "Log-probability -3 to under -2.5", [3]),
        (cumulative, (-2.5301, -3.2499), (0, 0), "Log-probability -3.25 to -2.53", [3, 4]),
        (cumulative, (-9, -8), (0, 0), "Log-probability -9 to -8", []),
        (partial(against_rank, by_percentile=False), (1.2, 3.9), (0, 0), "Place in score order 2 to 3", [2, 3]),
        (partial(against_rank, by_percentile=True), (30, 70), (0, 0), "Percentile 30 to 70", [3, 4]),
        (partial(by_length, by_percentile=False), (2.6, 2.9), (0, 0), "Length 3", [2, 3]),
        (partial(by_length, by_percentile=False), (3.5, 16.4), (0, 0), "Length 4 or more", [5]),
        (partial(by_script, by_percentile=False), (-4, -2), (0.3, -0.3), "Log-probability -4 to -2, in Latin", [3]),
        (partial(by_script, by_percentile=False), (-4, -4), (0, 0), "Latin", [1, 3, 5]),
        (scripts_in_order, (3.5, 5.5), (0, 0), "Place in score order 4 to 5", [4, 5]),
        (share_by_script, (10, 40), (0, 0), "Latin", [1, 3, 5]),
    ],
)
def test_a_drag_lists_the_tokens_between_its_own_edges(draw, x, y, words, ids):
    tokenizer = from_content(SMALL)
    assert listed(draw([tokenizer]), tokenizer, x, y) == (words, ids)


@pytest.mark.parametrize("draw", RAW + OTHERS)
def test_a_drag_across_a_whole_panel_lists_every_token_and_can_be_shaded(draw):
    tokenizers = compared()
    chart = draw(tokenizers)
    for number, panel in enumerate(chart.panels):
        selection = dragged(panel, (panel.edges[0], panel.edges[-1]), EVERY_ROW)
        assert with_band(chart, number, selection).layout.shapes
        for place in panel.members:
            expected = [996, None, 92, 635][place] if panel.column else len(tokenizers[place])
            assert len(selected(tokenizers[place], panel.column, selection, chart.groups)) == expected


@pytest.mark.parametrize("draw", [histogram, cumulative])
def test_a_range_that_ends_within_bars_lists_what_the_file_of_xlmr_has(draw):
    words, ids = listed(draw([loaded(XLMR)]), loaded(XLMR), (-12.02, -10.02))
    with open(hub_file(XLMR, "tokenizer.json"), encoding="utf-8") as stream:  # noqa: PTH123
        inside = [n for n, (_, score) in enumerate(json.load(stream)["model"]["vocab"]) if -12.02 <= score <= -10.02]
    assert (words, sorted(ids)) == ("Log-probability -12.02 to -10.02", inside)


def test_a_bar_counts_and_shows_examples_of_the_files_tokens_under_it():
    file = json.loads((ROOT / "assets" / "tokenizers" / "demo-unigram.json").read_text(encoding="utf-8"))
    chart = histogram([loaded("demo-unigram")])
    bars = chart.figure.data[0]
    for (low, high), share, hover in zip(pairwise(chart.panels[0].edges), bars.y, bars.hovertext, strict=True):
        under = [piece.replace("▁", "␣") for piece, score in file["model"]["vocab"] if low <= score < high]
        tally, labels = hover.replace("◌", "").split("<br>")
        shown = [label.removesuffix("…") for label in labels.split("\u200e\u2003") if label]
        assert (int(tally.split()[0]), len(shown)) == (len(under), min(4, len(under)))
        assert share == pytest.approx(len(under) / 6.35)
        assert all(any(piece.startswith(label) for piece in under) for label in shown)


def test_a_text_is_marked_at_its_tokens_scores():
    tokenizer, ids = from_content(SMALL), [4, 1, 0, None, 4]
    figure = with_marks(histogram([tokenizer]), [tokenizer], {0: ids}).figure
    assert [(label.text, label.x) for label in figure.layout.annotations] == [("中", -3.25), ("a", -1.5)]
    assert "5 tokens, 2 of them with no score" in marked_tokens(tokenizer, ids)


def lab(colour):
    """CIE L*a*b* of an sRGB colour, in which a distance of about 2 can just be seen."""
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]] @ linear)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("draw", [scripts_in_order, share_by_script])
@pytest.mark.parametrize("letters", ["aन中한яاαกあሀ", "한яاαกあሀאբა"])
def test_no_two_scripts_have_like_colours(draw, letters):
    tokenizer = from_content("".join(f"{letter}\t-{n}.5\n" for n, letter in enumerate(letters, start=1)))
    colours = [bars.marker.color for bars in draw([tokenizer]).figure.data]
    assert len(colours) == 9
    assert min(np.linalg.norm(lab(a) - lab(b)) for a, b in combinations(colours, 2)) > 25


def test_shares_by_script_add_up_even_with_no_scores():
    bars = share_by_script(compared()).figure.data
    sums = [sum(bar.x[0] for bar in bars if bar.xaxis == axis) for axis in ("x", "x2", "x3", "x4")]
    assert sums == pytest.approx([100] * 4)


@pytest.mark.parametrize("draw", RAW + OTHERS)
@pytest.mark.parametrize("content", [bpe_json(["a", "aa"], ["a a"]), "<unk>\t0\na\t-1.5\n"])
def test_a_vocabulary_with_one_score_can_be_charted(draw, content):
    assert with_band(draw([from_content(content)]), 0, Selection(low=0)).data


def test_250000_tokens_make_small_figures():
    assert max(len(draw([loaded(XLMR)]).figure.to_json()) for draw in RAW + OTHERS) < 100_000


def test_plotly_gets_no_markup_from_a_name_or_a_token():
    tokenizer = from_content("<unk>\t0\n<b>\t-1.5\n$x$\t-2.5\n", name="<s>name")
    marked = with_marks(histogram([tokenizer]), [tokenizer], {0: [1, 2]})
    for chart in [marked, *(draw([tokenizer]) for draw in RAW + OTHERS)]:
        texts = repr([chart.figure.to_dict()["data"], [label.text for label in chart.figure.layout.annotations]])
        assert not [hostile for hostile in ("<s>", "<b>", "$x$") if hostile in texts]
        assert "&lt;b&gt;" in texts


def test_no_csv_cell_opens_as_a_formula_and_json_is_exact():
    pieces = ["=1+1", "+a", "-a", "@a", "\t=a", 'say "hi", ok', "a\nb", "नेपाल"]
    table = entries(from_content(bpe_json(pieces)))
    rows = list(csv.DictReader(io.StringIO(entries_csv(table).decode("utf-8-sig"), newline="")))
    assert [bytes.fromhex(row["bytes"]).decode() for row in rows] == pieces
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@", "\t"))]
    assert [record["piece"] for record in json.loads(entries_json(table))] == pieces
