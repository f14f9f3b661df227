"""The pictures and tables of the special tokens page."""

import json
import math
from collections.abc import Sequence

from tok.analysis.vocabulary.added_tokens import IdRun, config_entries, id_map, sort_of
from tok.checks.report import Finding
from tok.core.encoding import Slot
from tok.core.text.wording import count, shorten
from tok.core.token import AddedToken, Role
from tok.render.common.added_tokens import FLAG_MEANINGS
from tok.render.common.findings import badges
from tok.render.common.markup import (
    Html,
    chip,
    chips,
    class_list,
    concat,
    facts,
    inline,
    join,
    quiet,
    table,
    tag,
)
from tok.render.common.running import text_html
from tok.tokenizer import Tokenizer

ROLE_NAMES: dict[Role, str] = {
    "bos": "begins a text",
    "eos": "ends a text",
    "pad": "fills a batch",
    "unk": "unknown text",
    "mask": "a hidden word",
    "cls": "sums up the input",
    "sep": "separates two texts",
}
_REGIONS = {"vocabulary": "in the vocabulary", "added": "special or added", "absent": "in no file given"}
_MOST_RUNS = 40


def _content(token: AddedToken) -> Html:
    return inline(token.content.encode(), class_=class_list("inline", special=token.special), data_token_id=token.id)


def _roles(token: AddedToken) -> Html:
    return join(
        tag("div", tag("b", role), " ", tag("span", ROLE_NAMES[role], class_="quiet"), class_="role")
        for role in token.roles
    )


def _flag(value: bool) -> Html:
    return tag("b", "yes", class_="yes") if value else tag("span", "no", class_="quiet")


def added_table(tokens: Sequence[AddedToken], findings: Sequence[Finding]) -> Html:
    headings = [
        "Id",
        "Content",
        "Type",
        "Roles",
        *(concat(words, tag("code", flag)) for flag, words in FLAG_MEANINGS.items()),
        "File",
    ]
    rows = [
        [
            token.id,
            concat(_content(token), badges(findings, token.id)),
            tag("span", sort_of(token), class_="together"),
            _roles(token),
            *(_flag(getattr(token, f)) for f in FLAG_MEANINGS),
            tag("small", token.file),
        ]
        for token in tokens
    ]
    return table(headings, rows, numeric=(0,))


def _ids(run: IdRun) -> str:
    return f"{run.first:,}" if run.size == 1 else f"{run.first:,}–{run.last:,}"


def id_space(tokenizer: Tokenizer) -> Html:
    """A bar of the ids in order. Widths grow with the logarithm, so that a run of 4 shows beside one of 250,000."""
    runs = id_map(tokenizer)
    blocks = [
        tag(
            "div",
            tag("b", _ids(run)),
            tag("small", run.region),
            class_=f"run {run.region}",
            style=f"flex-grow:{1 + math.log2(run.size):.2f}",
            title=count(run.size, "id"),
        )
        for run in runs[:_MOST_RUNS]
    ]
    if len(runs) > _MOST_RUNS:
        blocks.append(tag("div", f"{count(len(runs) - _MOST_RUNS, 'more run')}, up to {runs[-1].last:,}", class_="run"))
    totals = {region: sum(run.size for run in runs if run.region == region) for region in _REGIONS}
    keys = (
        tag("span", tag("i", class_=f"swatch {region}"), f"{total:,} {_REGIONS[region]}")
        for region, total in totals.items()
        if total
    )
    return concat(
        tag("div", *blocks, class_="id-space"),
        tag("div", *keys, tag("span", "Widths are not to scale."), class_="legend"),
    )


def wrapping(tokenizer: Tokenizer) -> Html:
    def row(slots: Sequence[Slot], names: dict[str, str]) -> Html:
        typed = any(slot.type_id for slot in slots)
        items = [
            tag(
                "span",
                chip(slot.content, tokenizer.bytes_of(slot.content), classes="special")
                if isinstance(slot.content, int)
                else tag("span", names[slot.content], class_=f"chip slot c{'AB'.index(slot.content)}"),
                tag("small", f"type {slot.type_id}") if typed else "",
                class_="stack",
            )
            for slot in slots
        ]
        return chips(*items)

    found = tokenizer.wrapping
    rows = [
        ("One sentence", row(found.single, {"A": "the sentence's tokens", "B": ""})),
        ("A pair", row(found.pair, {"A": "first sentence", "B": "second sentence"})),
    ]
    bare = not any(isinstance(slot.content, int) for slot in found.single + found.pair)
    return tag(
        "div",
        facts(rows),
        quiet("This tokenizer adds nothing round a text.") if bare else "",
        class_="wrapping",
    )


def settings_table(tokenizer: Tokenizer) -> Html:
    def shown(value: object) -> Html:
        written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        code = tag("code", text_html(written), class_="value")
        return code if len(written) <= 120 else tag("details", tag("summary", shorten(written, 70)), code)

    rows = [(tag("code", key), shown(value), tag("small", file)) for key, value, file in config_entries(tokenizer)]
    return table(["Setting", "Value", "File"], rows)
