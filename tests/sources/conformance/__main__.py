"""Compares tok with the reference libraries, on model folders and Hub names.

python3 scripts/run.py conform [--lines N] SOURCE...

It exits with 1 if a source is silently wrong, or if under 95% of those that have a reference are right.
"""

import argparse
import sys
import warnings
from collections import Counter

from tests.sources.conformance.comparing import judge, texts_to_try


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help="a model folder, or hf:ORG/NAME")
    parser.add_argument("--lines", type=int, default=50, help="how many lines of each FLORES file")
    options = parser.parse_args()
    warnings.simplefilter("ignore")

    texts, results = texts_to_try(options.lines), []
    for source in options.sources:
        results.append(result := judge(source, texts))
        print(f"{result.verdict:<15}{source}  {result.class_name}  {result.detail}", flush=True)

    tally = Counter(result.verdict for result in results)
    judged = [result for result in results if result.verdict != "no reference"]
    classes = {result.class_name for result in judged}
    print(f"\n{len(results)} sources; {len(judged)} have a reference, from {len(classes)} classes; {len(texts)} texts.")
    print(", ".join(f"{verdict}: {number}" for verdict, number in tally.most_common()))
    return int(tally["silently wrong"] > 0 or tally["right"] < 0.95 * len(judged))


if __name__ == "__main__":
    sys.exit(main())
