"""BERT's `vocab.txt`: one WordPiece token on each line, whose place is its id."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import Base
from tok.core.settings import Assumptions
from tok.core.text.labels import visible
from tok.core.text.spelling import SPACE_MARK, Spelling
from tok.core.text.wording import count, shorten
from tok.core.token import MARKER, AddedToken, Role
from tok.core.vocabulary import Vocabulary, compact_ids
from tok.formats.common.pipelines import wordpiece_program
from tok.formats.input.debris import Line, removal_note
from tok.formats.input.file import File
from tok.formats.input.rows import mostly
from tok.formats.sentencepiece.score_table import unquoted

_TOKEN = re.compile(r"[^ \t]+")
_HEADER = re.compile(r"(tokens?|pieces?|words?|vocab\w*)(\.txt)?", re.IGNORECASE)
_SPECIALS: dict[Role, tuple[str, ...]] = {
    "unk": ("[UNK]", "<unk>", "<UNK>"),
    "pad": ("[PAD]", "<pad>"),
    "cls": ("[CLS]", "<s>"),
    "sep": ("[SEP]", "</s>"),
    "mask": ("[MASK]", "<mask>"),
}
_ALL_SPECIALS = {name for names in _SPECIALS.values() for name in names}
_MOST_FURNITURE = 30


def wordpiece_base(
    file: str, pieces: Sequence[str], ids: list[int] | None = None, written: Sequence[str] | None = None
) -> Base:
    vocabulary = Vocabulary(
        range(len(pieces)) if ids is None else compact_ids(ids), pieces, Spelling(prefix="##"), written=written
    )
    id_of = vocabulary.id_of
    roles = {
        role: found for role, names in _SPECIALS.items() if (found := next((n for n in names if n in id_of), None))
    }
    ordinary = [piece for piece in pieces if not MARKER.fullmatch(piece)]
    # An uncased vocabulary may hold a few stray capitals, but a cased one is full of them.
    cased = sum(piece != piece.lower() for piece in ordinary) * 200 > len(ordinary)
    assumed = Assumptions(lowercase=not cased)
    assuming = partial(wordpiece_program, vocabulary, roles.get("unk", "[UNK]"))
    return Base(
        file=file,
        format="vocab.txt",
        algorithm="wordpiece",
        vocabulary=vocabulary,
        program=assuming(assumed),
        unk_id=id_of.get(roles.get("unk", "[UNK]")),
        added=tuple(
            sorted((AddedToken(id_of[n], n, special=True, file=file) for n in roles.values()), key=lambda t: t.id)
        ),
        roles=roles,
        templates=("cls A sep", "cls A sep B:1 sep:1"),
        notes=(
            "The file gives no pipeline, so BERT's is assumed. Lower-casing, which also strips accents, "
            f"goes by a config, or else by the tokens, which have {'' if cased else 'no '}capitals.",
        ),
        assumed=assumed,
        assuming=assuming,
    )


def _title_length(lines: list[Line]) -> int:
    """A token has no space in it. Once there is a title, all that stands above the first special is title too."""
    head = [text for _, text in lines[:_MOST_FURNITURE]]
    special = next((n for n, text in enumerate(head) if MARKER.fullmatch(text)), None)
    titles = [n for n, text in enumerate(head[:special]) if not _TOKEN.fullmatch(text)]
    # A vocabulary that opens with a block of specials has no word or two standing above them.
    opens_with_specials = special in (1, 2) and len(head) > 10 and MARKER.fullmatch(head[(special or 0) + 1])
    if special is not None and (titles or opens_with_specials or all(map(_HEADER.fullmatch, head[:special]))):
        return special
    return titles[-1] + 1 if titles else 0


def _without_ids(lines: list[Line], removed: list[str]) -> list[Line]:
    """Take off a last column that only counts the rows from 0. What stands above the first row is a heading."""
    start = next((n for n, line in enumerate(lines[:_MOST_FURNITURE]) if re.fullmatch(r"\S+[\t ,;]0", line.text)), None)
    if start is None or len(lines) - start < 3:
        return lines
    rows = lines[start:]
    if not all(text.endswith(str(n)) and text[: -len(str(n))][-1:] in "\t ,;" for n, (_, text) in enumerate(rows)):
        return lines
    removed.append("a column of ids" + " and its heading" * (start > 0))
    return [Line(number, text[: -len(str(n)) - 1]) for n, (number, text) in enumerate(rows)]


def read(file: File) -> Base | None:
    everything, removed = file.unwrapped[0], list(file.unwrapped[1])
    lines = [Line(number, token) for number, text in everything if (token := text.strip(" \t\r"))]
    if "table pipes" in removed:
        lines = [Line(number, text.replace("\\|", "|")) for number, text in lines]
    lines = _without_ids(lines, removed)
    has_marks = any(text in _ALL_SPECIALS or (text.startswith("##") and text[2:3].isalpha()) for _, text in lines)
    # A bare list of words could be anything, so there, and only there, the name decides.
    if len(lines) < 2 or not (has_marks or file.name.rpartition("/")[2] == "vocab.txt") or not mostly(lines, _TOKEN):
        return None

    if sum(text.startswith(SPACE_MARK) for _, text in lines) * 10 > len(lines):
        raise TokError(
            "It is a list of SentencePiece pieces with no scores, which cannot be run. Give the .model file."
        )

    title = _title_length(lines)
    end = len(lines)
    while end > title and not _TOKEN.fullmatch(lines[end - 1].text):
        end -= 1
    rows = lines[title:end]
    limits.check_entries(len(rows))
    if not rows:
        return None
    if odd := next((line for line in rows if not _TOKEN.fullmatch(line.text)), None):
        raise TokError(
            f"Line {odd.number:,} ({shorten(visible(odd.text))}) has a space in it, so it is no WordPiece token, and "
            "whether it counts decides every later id. Correct or delete that line."
        )
    removed += [count(title, "title line")] * (title > 0) + [f"{count(len(lines) - end, 'line')} after the end"] * (
        end < len(lines)
    )
    notes: tuple[str, ...] = ()
    if blank := rows[-1].number - rows[0].number + 1 - len(rows):
        removed.append(count(blank, "blank row"))
        first = next(place for place, line in enumerate(rows) if line.number != rows[0].number + place)
        notes = (
            f"The tokenizers library counts a blank row as a token, so from id {first:,} on, it would give this "
            "file higher ids.",
        )
    base = wordpiece_base(file.name, unquoted([text for _, text in rows], "commas"))
    return replace(base, notes=(*removal_note(file.name, removed), *notes, *base.notes))
