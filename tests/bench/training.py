"""256 merges on 100,000 characters: updating counts, against recounting all pairs at each merge."""

from tests.bench.measuring import Ratio, medians, seconds
from tests.explain.bpe.recounting import recounting
from tests.support import data
from tok.core.text import patterns
from tok.explain.bpe.training import train


def ratios():
    text = data("flores/eng_Latn.dev").read_text(encoding="utf-8")[:100_000]
    for pattern in ("none", "gpt2"):
        words = [text[start:end] for start, end in patterns.matches(pattern, text)]
        ours, theirs = [], []
        timings = medians(
            lambda turn, words=words, ours=ours: seconds(lambda: ours.append(list(train(words, 256)))),
            lambda turn, words=words, theirs=theirs: seconds(lambda: theirs.append(recounting(words, 256))),
            rounds=3,
        )
        assert [step.top_pairs[0] for step in ours[0][:-1]] == theirs[0]
        yield Ratio(f"256 merges, split pattern {pattern}", *timings, most=0.1)
