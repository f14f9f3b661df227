import subprocess
import sys

import pytest

import tok
from tests.support import ROOT, loaded


@pytest.mark.parametrize("algorithm", ["unigram", "wordpiece"])
def test_the_script_trains_demos_like_the_committed_ones(tmp_path, algorithm):
    subprocess.run([sys.executable, "-m", "scripts.train_demos", tmp_path], check=True, cwd=ROOT)
    fresh, committed = tok.load(tmp_path / f"demo-{algorithm}.json"), loaded(f"demo-{algorithm}")
    corpus = (ROOT / "assets" / "texts" / "demo-corpus.txt").read_text(encoding="utf-8")
    assert fresh.algorithm == committed.algorithm == algorithm
    assert len(fresh.encode(corpus)) == pytest.approx(len(committed.encode(corpus)), rel=0.05)
    assert committed.unk_id not in committed.encode(corpus).ids
