"""Say what is wrong with a tokenizer, and how to fix it. Exits with 1 on an error."""

import argparse
import shutil
from difflib import get_close_matches

from tok.checks.run import CHECKS, run_checks
from tok.cli.common import add_source, add_text, print_json, terminal_progress, text_from, tokenizer_from
from tok.core.errors import TokError
from tok.core.text.wording import quoted
from tok.render.check.reports import report_json, report_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_text(parser)
    parser.add_argument("--strict", action="store_true", help="exit with 1 on a warning too")
    parser.add_argument(
        "--ignore", metavar="CODE", action="append", default=[], help="silence a check; repeat it, or use commas"
    )


def run(options: argparse.Namespace) -> int:
    ignored = {code.strip() for codes in options.ignore for code in codes.split(",")}
    for code in sorted(ignored - CHECKS.keys()):
        close = get_close_matches(code, CHECKS, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The codes are: {', '.join(CHECKS)}."
        raise TokError(f"There is no check called {quoted(code)}. {hint}")
    text = "" if options.text is None and options.file is None else text_from(options)
    tokenizer = tokenizer_from(options)
    with terminal_progress() as progress:
        report = run_checks(tokenizer, text, progress).ignoring(ignored)
    if options.json:
        print_json(report_json(report))
    else:
        print(*report_lines(tokenizer, report, min(120, max(40, shutil.get_terminal_size().columns))), sep="\n")
    return int(report.worst == "error" or (options.strict and report.worst == "warning"))
