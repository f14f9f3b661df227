"""Write a tokenizer for another library, with the same ids."""

import argparse
from itertools import islice

from tok.actions.convert import MOST_LINES, run_convert
from tok.actions.proof import ProvenExport
from tok.actions.result import EditResult
from tok.actions.texts import documents
from tok.cli.common import add_corpus_layout
from tok.cli.edit.common import add_corpus, add_source_and_out, carry_out, corpus_from
from tok.core.progress import Progress
from tok.formats.write.targets import TARGETS
from tok.tokenizer import Tokenizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_and_out(parser)
    parser.add_argument("--to", choices=list(TARGETS), type=str.lower, required=True)
    add_corpus(parser, f"a text whose first {MOST_LINES:,} lines are tried too")
    add_corpus_layout(parser)


def run(options: argparse.Namespace) -> int:
    def work(tokenizer: Tokenizer, progress: Progress) -> tuple[EditResult, ProvenExport]:
        lines = islice(documents(corpus_from(options, progress)), MOST_LINES) if options.file else ()
        return run_convert(tokenizer, options.to, list(lines), progress)

    return carry_out(options, work)
