"""Split a text into tokens."""

import argparse

from tok.cli.common import add_source, add_text, print_json, print_table, text_from, tokenizer_from
from tok.core.text.labels import label
from tok.core.text.wording import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_text(parser)
    parser.add_argument("--add-special", action="store_true", help="wrap the text as the model expects")
    parser.add_argument(
        "--parse-special",
        action=argparse.BooleanOptionalAction,
        help="match special tokens that are typed in the text (default: as the format's own library does)",
    )


def run(options: argparse.Namespace) -> int:
    text = text_from(options)
    tokenizer = tokenizer_from(options)
    encoding = tokenizer.encode(text, add_special=options.add_special, parse_special=options.parse_special)
    labels = [label(tokenizer.bytes_at(encoding, index)) for index in range(len(encoding))]
    if options.json:
        print_json({"ids": encoding.ids, "spans": encoding.spans, "labels": labels})
        return 0
    rows = zip(encoding.ids, encoding.spans, labels, strict=True)
    print_table(["id", "bytes", "token"], (["none" if i is None else i, f"{a}-{b}", name] for i, (a, b), name in rows))
    print(f"{count(len(encoding), 'token')}, {count(len(text), 'character')}, {count(len(text.encode()), 'byte')}")
    return 0
