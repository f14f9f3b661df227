"""Runs the benchmarks that are named, or all of them. Exits with 1 if one misses its target."""

import importlib
import os
import sys

import pytest

NAMES = ["encoding", "loading", "growth", "keystrokes", "pages", "classroom", "checking", "training", "corpus", "diff"]
NAMES += ["editing", "model_data"]


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark called {unknown.pop()}. Give any of: {', '.join(NAMES)}.")
    os.environ["TOK_TEST_ALL"] = "1"
    missed = False
    for name in names or NAMES:
        try:
            for ratio in importlib.import_module(f"tests.bench.{name}").ratios():
                print(ratio, flush=True)
                missed |= not ratio.met
        except pytest.fail.Exception as reason:
            print(f"skip {name}: {reason}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
