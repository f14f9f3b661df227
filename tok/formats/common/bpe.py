"""Makes a base from pieces and merges, for the BPE formats that state no pipeline."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import regex

from tok.core.origin import NO_BASE, Base, TokenizersProgram
from tok.core.settings import Assumptions
from tok.core.text.labels import visible
from tok.core.text.patterns import NO_SPLIT
from tok.core.text.spelling import SPACE_MARK, Spelling
from tok.core.text.wording import listed
from tok.core.token import MARKER, AddedToken
from tok.core.vocabulary import Merges, Vocabulary
from tok.formats.common.pipelines import bpe_program
from tok.formats.homemade.readings import END_OF_WORD

# subword-nmt cuts at spaces and line ends, and at no other whitespace.
_CODES_WORDS = r"[^ \r\n]+"
_PUNCTUATION = r"\p{P}!-/:-@\[-`{-~"
_BERT_WORDS = rf"[^\s{_PUNCTUATION}]+|[{_PUNCTUATION}]"
_UNKNOWNS = ("<unk>", "[UNK]", "<UNK>", "<|unk|>")
# The library starts from single characters, so a lone </w> is given to it as one from the private use area.
_END_CHARACTER = "\ue000"
_ENOUGH_TO_TELL = 100


def _ordinary(pieces: Iterable[str]) -> list[str]:
    return [piece for piece in pieces if piece.endswith(END_OF_WORD) or not MARKER.fullmatch(piece)]


def character_spelling(pieces: Iterable[str]) -> Spelling:
    """How the pieces mark spaces and the ends of words, going by where the usual marks occur in them."""
    ordinary = _ordinary(pieces)
    if END_OF_WORD in ordinary:
        return Spelling(end_mark=_END_CHARACTER)
    if any(piece.endswith(END_OF_WORD) for piece in ordinary):
        return Spelling(suffix=END_OF_WORD)
    if any(" " in piece for piece in ordinary):
        return Spelling()
    for mark in (SPACE_MARK, "Ġ", "_"):
        marked = [piece for piece in ordinary if mark in piece and piece.strip(mark)]
        if len(marked) * 20 > len(ordinary) and all(mark not in piece[:-1] for piece in marked):
            return Spelling(end_mark=mark)
        if mark != "_" and any(piece.startswith(mark) for piece in ordinary):
            return Spelling(space=mark)
    return Spelling()


def character_assumptions(spelling: Spelling, pieces: Collection[str]) -> Assumptions:
    if spelling.space:
        return Assumptions(pattern=NO_SPLIT, dummy_prefix=spelling.space == SPACE_MARK, lowercase=False)
    if any(" " in piece for piece in pieces):
        return Assumptions(pattern=NO_SPLIT, lowercase=False)
    words = [
        spelling.bare(piece).removesuffix(END_OF_WORD).removesuffix(spelling.end_mark) for piece in _ordinary(pieces)
    ]
    merged = [word for word in words if len(word) > 1]
    punctuated = [bool(regex.search(f"[{_PUNCTUATION}]", word)) for word in words]
    # Punctuation that is in the vocabulary but never merges with anything was split off before training.
    split_off = (
        len(merged) >= _ENOUGH_TO_TELL
        and any(punctuated)
        and all(len(word) == 1 for word, has_it in zip(words, punctuated, strict=True) if has_it)
    )
    return Assumptions(pattern=_BERT_WORDS if split_off else r"\S+", lowercase=False)


def _for_the_engine(pieces: Iterable[str], spelling: Spelling) -> list[str]:
    is_respelled = spelling.end_mark == _END_CHARACTER
    return [piece.replace(END_OF_WORD, _END_CHARACTER) for piece in pieces] if is_respelled else list(pieces)


def _merges_for_the_engine(merges: Merges, spelling: Spelling) -> Merges:
    return Merges(_for_the_engine(merges.lefts, spelling), _for_the_engine(merges.rights, spelling), spelling.prefix)


def bpe_base(file: str, format_name: str, vocabulary: Vocabulary, merges: Merges, assumed: Assumptions) -> Base:
    """Entries that look like special tokens, and that no merge builds, are taken to be special."""
    spelling = vocabulary.spelling
    written = vocabulary.written or vocabulary.pieces
    vocabulary = replace(vocabulary, pieces=_for_the_engine(vocabulary.pieces, spelling), written=written)
    merges = _merges_for_the_engine(merges, spelling)
    built = set(merges.results)
    specials = [
        AddedToken(token_id, piece, special=True, file=file)
        for token_id, piece in zip(vocabulary.ids, vocabulary.pieces, strict=True)
        if piece not in built and MARKER.fullmatch(piece) and not piece.endswith(END_OF_WORD)
    ]
    unknown = next((name for name in _UNKNOWNS if name in vocabulary.id_of and not spelling.byte_level), None)
    assuming = partial(bpe_program, vocabulary, merges, {"unk_token": unknown})
    names = listed(visible(token.content) for token in specials)
    note = f"Taken as special, because of how they look and since no merge builds them: {names}."
    return Base(
        file=file,
        format=format_name,
        algorithm="bpe",
        vocabulary=vocabulary,
        program=assuming(assumed),
        merges=merges,
        unk_id=vocabulary.id_of[unknown] if unknown else None,
        added=tuple(specials),
        roles={"unk": unknown} if unknown else {},
        notes=(note,) * bool(specials),
        assumed=assumed,
        assuming=assuming,
    )


def _unnumbered_program(
    hidden: Vocabulary, merges: Merges, options: Mapping[str, Any], assumed: Assumptions
) -> TokenizersProgram:
    return replace(bpe_program(hidden, merges, options, assumed), unnumbered=hidden)


def unnumbered_base(file: str, format_name: str, pairs: list[tuple[str, str]], *, is_codes: bool = False) -> Base:
    """Merges over characters, with no vocabulary. Any character is a leaf, and no token has an id."""
    unique = list(dict.fromkeys(pairs))  # Of two equal merges the first counts, as in subword-nmt.
    merges = Merges([left for left, _ in unique], [right for _, right in unique])
    declared = list(dict.fromkeys([*merges.lefts, *merges.rights, *merges.results]))
    spelling = character_spelling(declared)
    assumed = (
        Assumptions(pattern=_CODES_WORDS, lowercase=False) if is_codes else character_assumptions(spelling, declared)
    )
    # The empty piece stands for every character that no merge mentions.
    pieces = list(dict.fromkeys(["", *_for_the_engine(declared, spelling)]))
    merges = _merges_for_the_engine(merges, spelling)
    assuming = partial(_unnumbered_program, Vocabulary(range(len(pieces)), pieces, spelling), merges, {"unk_token": ""})
    return Base(
        file=file,
        format=format_name,
        algorithm="bpe",
        vocabulary=replace(NO_BASE.vocabulary, spelling=spelling),
        program=assuming(assumed),
        merges=merges,
        notes=("The file has merges but no vocabulary, so text is cut into tokens that have no ids.",),
        assumed=assumed,
        assuming=assuming,
    )
