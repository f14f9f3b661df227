"""Trains `demo-unigram` and `demo-wordpiece` on `assets/texts/demo-corpus.txt`.

The library's trainers break ties in hash order, so each run gives slightly different ids. Links and saved ids
depend on the committed files: run this to make new tokenizers, not to refresh those.

    python -m scripts.train_demos FOLDER
"""

import argparse
from pathlib import Path

from tok.core.assets import asset
from tok.engines.sandbox.training_job import train_unigram, train_wordpiece


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the two demo tokenizers.")
    parser.add_argument("folder", type=Path, help="where to write them")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    lines = asset("texts", "demo-corpus.txt").read_text(encoding="utf-8").splitlines()
    for name, train, size in (("demo-unigram", train_unigram, 700), ("demo-wordpiece", train_wordpiece, 800)):
        tokenizer = train(lines, size)
        tokenizer.save(str(folder / f"{name}.json"))
        print(f"{name}: {tokenizer.get_vocab_size()} tokens")


if __name__ == "__main__":
    main()
