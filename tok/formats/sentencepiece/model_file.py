"""SentencePiece's `.model`, which is a protobuf."""

from dataclasses import replace
from typing import Any

from google.protobuf.message import DecodeError
from sentencepiece import SentencePieceNormalizer, sentencepiece_model_pb2

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import Algorithm, Base, SentencePieceProgram
from tok.core.settings import Assumptions
from tok.core.text.spelling import BYTE_PIECE, SPACE_MARK, Spelling, byte_piece
from tok.core.token import AddedToken, Role
from tok.core.vocabulary import Vocabulary
from tok.formats.input.file import File
from tok.formats.input.not_tokenizers import damaged_by_text_mode, text_mode_error

ModelProto: Any = sentencepiece_model_pb2.ModelProto  # type: ignore[attr-defined]
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = range(1, 7)
MODEL_TYPES: dict[int, Algorithm] = {1: "unigram", 2: "bpe", 3: "wordlevel", 4: "char"}


def starts_like_model(data: bytes) -> bool:
    """A model opens with its first piece: field 1 and its length, then field 1 again and a shorter length."""
    return len(data) > 5 and data[0] == data[2] == 0x0A and 2 <= data[1] - data[3] <= 9 and _score_follows(data)


def _score_follows(data: bytes) -> bool:
    return data[4 + data[3] : 5 + data[3]] in (b"\x15", b"\x18", b"\x0a")


def _count_pieces(data: bytes) -> int:
    """Up to just past the limit. A piece of 128 bytes or more has a longer length, and ends the count."""
    position = pieces = 0
    while position + 1 < len(data) and data[position] == 0x0A and data[position + 1] < 0x80:
        position += 2 + data[position + 1]
        pieces += 1
        if pieces > limits.VOCABULARY_ENTRIES:
            break
    return pieces


def read(file: File) -> Base | None:
    if not starts_like_model(file.data):
        return None
    # Each piece is a field 1 inside a field 1, and parsing costs far more memory than the file takes.
    if len(file.data) > 5 * limits.VOCABULARY_ENTRIES:
        limits.check_entries(_count_pieces(file.data))
    proto = ModelProto()
    try:
        proto.ParseFromString(file.data)
        whole = proto.HasField("trainer_spec") or proto.HasField("normalizer_spec")
    except DecodeError:
        whole = False
    if not whole and damaged_by_text_mode(file.data):
        raise text_mode_error("SentencePiece model")
    # A cut that falls between two pieces still parses, but the settings, which come last, are gone.
    if not whole or any(not isinstance(piece.piece, str) for piece in proto.pieces):
        raise TokError(
            "It starts as a SentencePiece model, but is cut short or damaged. "
            "Download it again, and upload it as a file: a binary file cannot be pasted."
        )
    return from_proto(proto, file.name, "SentencePiece model", len(proto.pieces))


def from_proto(
    proto: Any, file: str, format_name: str, size: int, *, excerpt: bool = False, notes: tuple[str, ...] = ()
) -> Base:
    """Describe a model. Pieces past the first `size` are scaffolding, and no part of the vocabulary."""
    limits.check_entries(size)
    entries = proto.pieces[:size]
    pieces = [entry.piece for entry in entries]
    of_type: dict[int, list[int]] = {kind: [] for kind in (NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE)}
    for token_id, entry in enumerate(entries):
        of_type[entry.type].append(token_id)

    trainer, normalizer = proto.trainer_spec, proto.normalizer_spec
    unk_id = next(iter(of_type[UNKNOWN]), None)
    controls = {pieces[token_id] for token_id in of_type[CONTROL]}
    named: dict[Role, str] = {"bos": trainer.bos_piece, "eos": trainer.eos_piece, "pad": trainer.pad_piece}
    roles = {role: piece for role, piece in named.items() if piece in controls}
    if unk_id is not None:
        roles["unk"] = pieces[unk_id]
    special = {*of_type[UNKNOWN], *of_type[CONTROL]}
    added = tuple(
        AddedToken(token_id, pieces[token_id], special=token_id in special, file=file)
        for token_id in sorted([*special, *of_type[USER_DEFINED]])
    )
    spelling = Spelling(space=SPACE_MARK, byte_fallback=bool(of_type[BYTE]))
    return Base(
        file=file,
        format=format_name,
        algorithm=MODEL_TYPES[trainer.model_type],
        vocabulary=Vocabulary(range(size), pieces, spelling, [entry.score for entry in entries]),
        program=SentencePieceProgram(
            proto.SerializeToString(),
            control=frozenset(of_type[CONTROL]),
            user_defined=frozenset(of_type[USER_DEFINED]),
            unused=frozenset(of_type[UNUSED]),
            collapses_whitespace=normalizer.remove_extra_whitespaces,
        ),
        unk_id=unk_id,
        added=added,
        roles=roles,
        settings={
            "normalizer": str(normalizer.name) or "identity",
            "add_dummy_prefix": normalizer.add_dummy_prefix,
            "remove_extra_whitespaces": normalizer.remove_extra_whitespaces,
            "byte_fallback": spelling.byte_fallback,
        },
        excerpt=excerpt,
        ignores_typed_specials=True,
        notes=notes,
    )


def add_scaffolding(proto: Any) -> None:
    """Add pieces past the end of the vocabulary, which the engine reports as having no id.

    The library demands an unknown piece, and fuses a run of unknowns into one. With byte fallback it keeps each
    character apart.
    """
    if not any(entry.type == UNKNOWN for entry in proto.pieces):
        proto.pieces.add(piece="<no id>", type=UNKNOWN)
    if not any(BYTE_PIECE.fullmatch(entry.piece) for entry in proto.pieces):
        proto.trainer_spec.byte_fallback = True
        for byte in range(256):
            proto.pieces.add(piece=byte_piece(byte), type=BYTE)


def program_assuming(program: Any, assumed: Assumptions) -> SentencePieceProgram:
    """A built model with another normalizer or dummy prefix."""
    proto = ModelProto.FromString(program.proto)
    spec = proto.normalizer_spec
    if assumed.normalizer is not None:
        rules = type(spec).FromString(
            SentencePieceNormalizer(rule_name=assumed.normalizer).serialized_normalizer_spec()
        )
        spec.name, spec.precompiled_charsmap = assumed.normalizer, rules.precompiled_charsmap
    spec.add_dummy_prefix = bool(assumed.dummy_prefix)
    changed: SentencePieceProgram = replace(program, proto=proto.SerializeToString())
    return changed
