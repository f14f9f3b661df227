import csv
import io
import json
from functools import partial

import pytest

from tests.support import XLMR, bpe_json, from_content, loaded
from tok.analysis.vocabulary.entries import entries
from tok.analysis.vocabulary.scores import scores, selected
from tok.render.common.token_table import entries_csv, entries_json
from tok.render.vocabulary.curves import against_rank, cumulative
from tok.render.vocabulary.histogram import histogram
from tok.render.vocabulary.medians import by_length, by_script
from tok.render.vocabulary.scripts import scripts_in_order, share_by_script

RAW = [
    histogram,
    cumulative,
    *(partial(draw, by_percentile=False) for draw in (against_rank, by_length, by_script)),
]
OTHERS = [
    scripts_in_order,
    *(partial(draw, by_percentile=True) for draw in (against_rank, by_length, by_script)),
]


def compared():
    return [loaded(name) for name in ("skyer-vocab", "demo-wordpiece", "supernova-nepali", "demo-unigram")]


@pytest.mark.parametrize("draw", RAW)
def test_different_kinds_of_score_never_share_a_raw_axis(draw):
    assert len({trace.xaxis for trace in draw(compared()).figure.data}) == 3


def test_scores_of_one_kind_share_a_panel():
    other = from_content("<unk>\t0\na\t-1.5\nab\t-2.5\nb\t-3.5\n")
    assert [trace.xaxis for trace in histogram([loaded("demo-unigram"), other]).figure.data] == ["x", "x"]


@pytest.mark.parametrize("draw", RAW + OTHERS)
def test_the_points_of_a_chart_share_out_every_scored_token_once(draw):
    tokenizers = compared()
    chart = draw(tokenizers)
    assert [len(trace.x) for trace in chart.figure.data] == list(map(len, chart.selections))
    for place, tokenizer in enumerate(tokenizers):
        own = [selection for trace in chart.selections for selection in trace if selection.tokenizer == place]
        ids = [token_id for selection in own for token_id in selected(tokenizer, [selection])["id"]]
        assert sorted(ids) == sorted(scores(tokenizer).frame["id"])


def test_a_histogram_bar_lists_the_tokens_whose_scores_it_covers():
    for tokenizer in (loaded("demo-unigram"), loaded("supernova-nepali")):
        chart = histogram([tokenizer])
        (bars,) = chart.figure.data
        for middle, tally, selection in zip(bars.x, bars.customdata, chart.selections[0], strict=True):
            values = selected(tokenizer, [selection])["value"]
            assert len(values) == tally
            assert all(abs(values - middle) <= (bars.x[1] - bars.x[0]) / 2 + 1e-6)


def test_shares_by_script_add_up_even_with_no_scores():
    bars = share_by_script(compared()).figure.data
    assert [sum(bar.x[row] for bar in bars) for row in range(4)] == pytest.approx([100] * 4)


@pytest.mark.parametrize("draw", RAW + OTHERS)
def test_a_vocabulary_with_one_score_can_be_charted(draw):
    assert len(draw([from_content(bpe_json(["a", "aa"], ["a a"]))]).figure.data) == 1


def test_250000_tokens_make_small_figures():
    assert max(len(draw([loaded(XLMR)]).figure.to_json()) for draw in RAW + OTHERS) < 60_000


def test_plotly_gets_no_markup_from_a_name_or_a_token():
    tokenizer = from_content("<unk>\t0\n<b>\t-1.5\n$x$\t-2.5\n", name="<s>name")
    (line,) = cumulative([tokenizer]).figure.data
    assert (line.name, line.text) == ("&lt;s&gt;name", ("&lt;b&gt;", "&#36;x&#36;"))


def test_no_csv_cell_opens_as_a_formula_and_json_is_exact():
    pieces = ["=1+1", "+a", "-a", "@a", "\t=a", 'say "hi", ok', "a\nb", "नेपाल"]
    table = entries(from_content(bpe_json(pieces)))
    rows = list(csv.DictReader(io.StringIO(entries_csv(table).decode("utf-8-sig"), newline="")))
    assert [bytes.fromhex(row["bytes"]).decode() for row in rows] == pieces
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@", "\t"))]
    assert [record["piece"] for record in json.loads(entries_json(table))] == pieces
