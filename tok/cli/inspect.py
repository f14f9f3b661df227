"""Say what a tokenizer is, with its settings and the notes on reading it."""

import argparse
from dataclasses import asdict

from tok.cli.common import add_source, print_json, print_more, print_table, tokenizer_from
from tok.core.text.labels import printable, visible
from tok.core.token import FLAGS

_MOST_LISTED = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)


def run(options: argparse.Namespace) -> int:
    tokenizer = tokenizer_from(options)
    added = tokenizer.added_tokens
    facts = {
        "name": tokenizer.name,
        "files": tokenizer.origin.file_names,
        "format": tokenizer.origin.model_file.format,
        "algorithm": tokenizer.algorithm,
        "tokens": len(tokenizer),
    }
    if options.json:
        details = {"added_tokens": list(map(asdict, added)), "notes": tokenizer.notes, "refusal": tokenizer.load_error}
        print_json(facts | details | {"assumed": tokenizer.origin.settings.given()})
        return 0

    for name, value in facts.items():
        shown = ", ".join(value) if isinstance(value, list) else f"{value:,}" if isinstance(value, int) else value
        print(f"{name.capitalize():<10} {printable(str(shown))}")
    if tokenizer.load_error:
        print(f"\nIt cannot encode. {printable(tokenizer.load_error)}")
    if tokenizer.notes:
        print("\nNotes", *(f"- {note}" for note in tokenizer.notes), sep="\n")
    if added:
        print(f"\nSpecial and added tokens: {len(added):,}")
        rows = (
            [token.id, ",".join(token.roles), ",".join(f for f in FLAGS if getattr(token, f)), visible(token.content)]
            for token in added[:_MOST_LISTED]
        )
        print_table(["id", "roles", "flags", "content"], rows)
        print_more(len(added), _MOST_LISTED)
    return 0
