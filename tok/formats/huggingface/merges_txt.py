"""A merge on each line: Hugging Face's `merges.txt`, and the codes of subword-nmt and fastBPE."""

import re

from tok.core.origin import PartialModel
from tok.core.text.spelling import END_OF_WORD
from tok.formats.input.debris import NumberedLine, lines_removed, removal_note
from tok.formats.input.file import File
from tok.formats.input.rows import filled_lines, mostly, read_rows

# fastBPE adds a count to each line.
_ROW = re.compile(r" *([^ \t\r]+)[ \t]+([^ \t\r]+)(?:[ \t]+\d+)?[ \t\r]*")
_FIRST_ROW = re.compile(r" *(?:##)?[^ \t][ \t]+(?:(?:##)?[^ \t](?:</w>)?|</w>)(?:[ \t]+\d+)?[ \t\r]*")
_WHAT = "a pair of tokens (if tokens hold spaces or line feeds, only tokenizer.json can store them)"
_VERSION = re.compile(r"#version:\s.*")


def read(file: File) -> PartialModel | None:
    lines = filled_lines(file)
    version = next((n for n, line in enumerate(lines[:200]) if _VERSION.fullmatch(line.text.strip())), None)
    if version is None:
        if not mostly(lines, _ROW) or not _builds_up(lines):
            return None
        rows = read_rows(file, lines, _ROW, "a pair of tokens", _FIRST_ROW)
    else:
        rows = read_rows(file, lines[version + 1 :], _ROW, _WHAT)
        rows.removed.extend(lines_removed(titles=version))
    pairs = [(match[1], match[2]) for match in rows.matches]
    return PartialModel(file.name, "merge lines", pairs, notes=removal_note(file.name, rows.removed))


def _builds_up(lines: list[NumberedLine]) -> bool:
    """In a list of merges, unlike any other two columns, each part is a character or an earlier line joined up."""
    pairs = [(match[1], match[2]) for _, text in lines[:300] if (match := _ROW.fullmatch(text))]
    built: set[str] = set()
    sound = 0
    for pair in pairs:
        sound += all(len(part.removesuffix(END_OF_WORD)) <= 1 or part in built for part in pair)
        built.add("".join(pair))
    return sound * 3 > len(pairs) * 2 and not all(right.isdecimal() for _, right in pairs)
