"""Show how a text's tokens come about: BPE's merges, Unigram's best paths, or each candidate that is tried."""

import argparse
from collections.abc import Callable
from pathlib import Path

from tok.cli.common import add_source, add_text, print_json, text_from, tokenizer_from
from tok.core.errors import TokError
from tok.core.text.labels import label
from tok.explain.scenes import scenes
from tok.explain.trace import choice_trace, in_merge_order, merge_trace
from tok.render.merges.scene_svg import scenes_svg
from tok.render.merges.scene_text import scene_lines
from tok.render.merges.tree_svg import summary, tree_svg
from tok.render.merges.tree_text import tree_lines
from tok.tokenizer import Tokenizer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_text(parser)
    parser.add_argument("--svg", metavar="F", type=Path, help="also write the picture to this file as SVG")


def run(options: argparse.Namespace) -> int:
    text = text_from(options)
    tokenizer = tokenizer_from(options)
    merges = options.mode != "longest-match" and in_merge_order(tokenizer).algorithm == "bpe"
    (_merges if merges else _choices)(tokenizer, text, options)
    return 0


def _save(path: Path | None, draw: Callable[[], str]) -> None:
    try:
        if path:
            path.write_text(draw(), encoding="utf-8")
    except OSError as error:
        raise TokError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def _merges(tokenizer: Tokenizer, text: str, options: argparse.Namespace) -> None:
    trace = merge_trace(tokenizer, text)
    _save(options.svg, lambda: tree_svg(trace))
    if options.json:
        steps = [
            {"rank": s.rank, "left": s.left.id, "right": s.right.id, "id": s.result.id, "label": label(s.result.bytes)}
            for s in trace.steps
        ]
        print_json({"ids": trace.ids, "steps": steps})
        return
    print(*tree_lines(trace), summary(trace), sep="\n")
    if (own := tokenizer.encode(text).ids) != trace.ids:
        print(f"This is merge order. Longest match, this tokenizer's default, gives: {' '.join(map(str, own))}")


def _choices(tokenizer: Tokenizer, text: str, options: argparse.Namespace) -> None:
    _save(options.svg, lambda: scenes_svg(scenes(tokenizer, text), tokenizer.spelling))
    if options.json:
        trace = choice_trace(tokenizer, text)
        steps = [
            {"id": step.chosen.id, "label": label(step.chosen.bytes), "lost": [token.id for token in step.lost]}
            for step in trace.steps
        ]
        print_json({"ids": trace.ids, "steps": steps})
    else:
        print(*scene_lines(scenes(tokenizer, text)), sep="\n")
