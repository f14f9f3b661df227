"""Runs one encoder in its own environment, where tok is not installed, and prints what it did as JSON.

The arguments are the encoder's name, a `tokenizer.json`, and a JSON file with a list of texts.
"""

import json
import sys
import time
from pathlib import Path


def ids_of(encodings):
    return [encoding.ids for encoding in encodings]


def started(name, path):
    """Its quickest call for a batch, and a function that turns the result into lists of ids."""
    if name == "gigatoken":
        import gigatoken

        return gigatoken.Tokenizer.from_json(Path(path).read_bytes()).encode_batch, lambda rows: rows.to_list()
    if name == "fastokens":
        import fastokens

        return fastokens.Tokenizer.from_file(path).encode_batch, ids_of
    if name == "tokie":
        import tokie

        encode = tokie.Tokenizer.from_json(path).encode_batch
    else:
        import tokenizers

        library = tokenizers.Tokenizer.from_file(path)
        encode = library.compile().encode_batch if hasattr(library, "compile") else library.encode_batch_fast
    return lambda texts: encode(texts, add_special_tokens=False), ids_of


def main(name, path, texts_path):
    encode, as_lists = started(name, path)
    texts = json.loads(Path(texts_path).read_bytes())
    encode([f"Threads and caches start on first use, {number}." for number in range(1000)])
    start = time.perf_counter()
    result = encode(texts)
    seconds = time.perf_counter() - start
    json.dump({"seconds": seconds, "hashes": [hash(tuple(map(int, ids))) for ids in as_lists(result)]}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
