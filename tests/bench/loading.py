"""XLM-R's tokenizer.json, to the first encode. Each side runs in a new process, and its imports are not timed."""

import statistics

from tests.bench.measuring import Ratio, in_a_process
from tests.support import XLMR, hub_file

SCRIPT = "import sys, time, {}; t = time.perf_counter(); {}(sys.argv[1]).encode('न'); print(time.perf_counter() - t)"


def ratios():
    path = hub_file(XLMR, "tokenizer.json")
    sides = SCRIPT.format("tok", "tok.load"), SCRIPT.format("tokenizers", "tokenizers.Tokenizer.from_file")
    runs = list(zip(*([in_a_process("-c", side, path) for side in sides] for _ in range(5)), strict=True))
    yield Ratio("load XLM-R, time", *(statistics.median(float(run.output) for run in side) for side in runs), 2)
    yield Ratio("load XLM-R, peak memory", *(max(run.megabytes for run in side) for side in runs), 2, "MB")
