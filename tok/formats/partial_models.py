"""Makes a base from a vocabulary and merges that lie in two files, or from one of them that can stand alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import Base, Half, TokenizersProgram
from tok.core.settings import Assumptions
from tok.core.text.labels import printable
from tok.core.text.spelling import Spelling, from_byte_level
from tok.core.text.wording import listed, shorten
from tok.core.token import MARKER, AddedToken, Role
from tok.core.vocabulary import Merges, Vocabulary, compact_ids
from tok.formats.common.bpe import bpe_base, character_assumptions, character_spelling, unnumbered_base
from tok.formats.common.pipelines import write_program
from tok.formats.detect import reading
from tok.formats.homemade.bpe import homemade_base
from tok.formats.homemade.cells import read_entries
from tok.formats.homemade.readings import END_OF_WORD
from tok.formats.huggingface.vocab_txt import wordpiece_base

# CLIP's pattern, which drops spaces and lets </w> stand for them.
_CLIP = r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"


class MissingCompanion(TokError):
    """The files so far are sound, and one more would make a tokenizer."""


def join_halves(halves: Sequence[Half]) -> Base:
    vocabularies = [half for half in halves if half.kind == "vocabulary"]
    merge_lists = [half for half in halves if half.kind != "vocabulary"]
    for same in (vocabularies, merge_lists):
        if len(same) > 1:
            raise TokError(
                printable(f"{listed(half.file for half in same)} are the same half of a tokenizer. Give one of them.")
            )
    name = " + ".join(half.file for half in (*vocabularies, *merge_lists))
    with reading(name):
        base = _join(name, vocabularies[0].content if vocabularies else None, merge_lists[0] if merge_lists else None)
    return replace(
        base,
        notes=(*(note for half in halves for note in half.notes), *base.notes),
        flaws=(*(flaw for half in halves for flaw in half.flaws), *base.flaws),
    )


def _join(name: str, vocab: Any, merges: Half | None) -> Base:
    if merges is None:
        return _vocabulary_alone(name, vocab)
    if merges.kind == "merges":
        return homemade_base(name, vocab, *merges.content)
    pairs: list[tuple[str, str]] = merges.content
    if vocab is None:
        in_alphabet = any("Ġ" in left or right.startswith("Ģ") for left, right in pairs)
        if in_alphabet or not any(right.endswith(END_OF_WORD) for _, right in pairs):
            raise MissingCompanion("It is a list of merges, and its vocabulary is missing. Give vocab.json with it.")
        return unnumbered_base(name, "subword-nmt codes", pairs, is_codes=True)
    if not _is_token_to_id(vocab):
        return homemade_base(name, vocab, [list(pair) for pair in pairs], {})
    return _vocab_and_merges(name, vocab, Merges([left for left, _ in pairs], [right for _, right in pairs]))


def _is_token_to_id(vocab: Any) -> bool:
    return isinstance(vocab, dict) and any(type(token_id) is int for token_id in vocab.values())


def _ids(vocab: dict[str, int]) -> list[int]:
    limits.check_entries(len(vocab))
    return [limits.check_id(token_id, shorten(piece)) for piece, token_id in vocab.items()]


def _vocab_and_merges(name: str, vocab: dict[str, int], merges: Merges) -> Base:
    """Kept as declared: a merge whose token is absent is for the library to refuse."""
    ordinary = [piece for piece in vocab if not MARKER.fullmatch(piece)]
    # A longer piece outside the alphabet may have been added by hand, but a single character is part of the base.
    in_alphabet = all(from_byte_level(piece) is not None for piece in ordinary if len(piece) == 1)
    if in_alphabet and any(piece.startswith(("Ġ", "Ċ")) for piece in ordinary):
        spelling = Spelling(
            byte_level=True, suffix=END_OF_WORD * any(piece.endswith(END_OF_WORD) for piece in ordinary)
        )
        assumed = (
            Assumptions(pattern=_CLIP, lowercase=True)
            if spelling.suffix
            else Assumptions(pattern="gpt2", dummy_prefix=False)
        )
    else:
        spelling = character_spelling(vocab)
        if all(right.startswith("##") for right in merges.rights) and any(merges.rights):
            spelling = replace(spelling, prefix="##")
        assumed = character_assumptions(spelling, vocab)
    vocabulary = Vocabulary(compact_ids(_ids(vocab)), list(vocab), spelling)
    base = bpe_base(name, "vocab.json + merges.txt", vocabulary, merges, assumed)
    return replace(
        base, notes=("These files do not say how a text is split or changed first, so that is assumed.", *base.notes)
    )


def _vocabulary_alone(name: str, vocab: Any) -> Base:
    missing = MissingCompanion(
        "It is a vocabulary, and if it is BPE, its merges are missing. Give merges.txt with it (or merges.json, if it "
        "is home-made). For a model of another kind, give its tokenizer.json."
    )
    if not _is_token_to_id(vocab):
        entries = read_entries(vocab)
        if entries is None or entries.notation != "text":
            raise missing
        vocab = {str(cell): token_id for token_id, cell in entries.cells.items()}
    ordinary = [piece for piece in vocab if not MARKER.fullmatch(piece)]
    if all(len(piece) == 1 for piece in ordinary) and not {"Ġ", "Ā"} <= vocab.keys():
        return _characters(name, vocab)
    if sum(piece.startswith("##") and piece[2:3].isalnum() for piece in ordinary) * 50 > len(ordinary):
        return replace(wordpiece_base(name, list(vocab), _ids(vocab)), format="WordPiece vocab.json")
    raise missing


def _character_program(vocabulary: Vocabulary, unknown: str, assumed: Assumptions) -> TokenizersProgram:
    space = vocabulary.spelling.space or " "
    changes: list[dict[str, Any]] = [{"type": "Lowercase"}] * bool(assumed.lowercase)
    if assumed.config.get("do_lower_case"):  # To wav2vec2, this means that text is made upper case on the way in.
        capitals = [piece for piece in vocabulary.pieces if len(piece) == 1 and piece.isupper()]
        changes += [{"type": "Replace", "pattern": {"String": c.lower()}, "content": c} for c in capitals]
    restore = {"type": "Replace", "pattern": {"String": space}, "content": " "}
    return write_program(
        {"type": "WordLevel", "unk_token": unknown} if unknown else {"type": "BPE"},
        vocabulary,
        None if unknown else Merges([], []),
        normalizer={
            "type": "Sequence",
            "normalizers": [*changes, {"type": "Replace", "pattern": {"String": " "}, "content": space}],
        },
        pre_tokenizer={"type": "FixedLength", "length": 1},
        decoder={"type": "Sequence", "decoders": [restore, {"type": "Fuse"}]},
    )


def _characters(name: str, vocab: dict[str, int]) -> Base:
    """As wav2vec2 has it: a token for each character, and `|` for a space."""
    spelling = Spelling(space="|" if "|" in vocab and " " not in vocab else "")
    vocabulary = Vocabulary(compact_ids(_ids(vocab)), list(vocab), spelling)
    specials = tuple(AddedToken(n, piece, special=True, file=name) for piece, n in vocab.items() if len(piece) > 1)
    unknown = next((token.content for token in specials if "unk" in token.content.lower()), "")
    roles: dict[Role, str] = {"unk": unknown} if unknown else {}
    assumed, assuming = Assumptions(lowercase=False), partial(_character_program, vocabulary, unknown)
    notes = [
        "Every entry is one character, so that is how text is cut." + " A space is written |." * bool(spelling.space)
    ]
    notes += ["It has no unknown token, so a character that it lacks is dropped."] * (not unknown)
    return Base(
        file=name,
        format="character vocab.json",
        algorithm="char",
        vocabulary=vocabulary,
        program=assuming(assumed),
        unk_id=vocab.get(unknown) if unknown else None,
        added=specials,
        roles=roles,
        notes=tuple(notes),
        assumed=assumed,
        assuming=assuming,
    )
