"""A tokenizer: what its files declare, plus the engine that runs it."""

import operator
import threading
from bisect import bisect_left
from collections.abc import Iterable
from functools import cached_property

from tok.core.encoding import Encoding, Word, Wrapping, no_id_bytes
from tok.core.errors import TokError
from tok.core.origin import MODES, Algorithm, Declared, SentencePieceProgram, TiktokenProgram
from tok.core.text.labels import printable
from tok.core.text.spelling import BYTE_PIECE
from tok.core.text.wording import shorten
from tok.core.token import AddedToken, Kind, Token
from tok.engines.build import build_engine, matches_specials
from tok.engines.engine import Engine
from tok.engines.huggingface.engine import TokenizersEngine


class Tokenizer:
    """Made by `tok.load`. It never changes, so threads may share it.

    The engine is built on first use, so a file that its own library refuses can still be browsed.
    """

    def __init__(self, name: str, declared: Declared, mode: str | None = None) -> None:
        self.name = name
        self.declared = declared
        self.algorithm: Algorithm = _algorithm(name, declared, mode)
        self._added = {token.id: token for token in declared.added}
        self._unk_id = declared.unk_id
        self._lock = threading.Lock()
        self._built: Engine | str | None = None
        self._modes = {self.algorithm: self}

    def __repr__(self) -> str:
        return f"<Tokenizer {self.name!r}: {self.algorithm}, {len(self):,} tokens>"

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def notes(self) -> list[str]:
        """Whatever was inferred, assumed, removed or found absent."""
        return [printable(note) for note in self.declared.notes]

    @property
    def added_tokens(self) -> list[AddedToken]:
        """The special and added tokens, in order of id."""
        return list(self.declared.added)

    def encode(self, text: str, *, add_special: bool = False, parse_special: bool | None = None) -> Encoding:
        """Cut `text` into tokens. It is never truncated or padded.

        `add_special` wraps it as the model expects. `parse_special` says whether a special token that is typed
        in the text is matched; None does as the format's own library does.
        """
        length = len(utf8(text))
        encoding = self.engine.encode(text, self.matches_specials if parse_special is None else parse_special)
        return (self.wrapping.around(encoding, length) if add_special else encoding).made_by(self, text)

    def decode(self, ids: Iterable[int | None], *, skip_special: bool = False) -> str:
        """The text of `ids`, by the format's own decoder. None decodes as "⁇"."""
        if isinstance(ids, str) or not isinstance(ids, Iterable):
            raise TokError(f"decode takes a list of ids, not {type(ids).__name__}. Pass [270] or an encoding's .ids.")
        checked = [None if token_id is None else _as_id(token_id) for token_id in ids]
        for token_id in set(checked):
            if token_id is not None and not self.has(token_id):
                raise self._no_such_id(token_id)
        return self.engine.decode(checked, skip_special)

    def token(self, token_id: int) -> Token:
        """The entry with this id."""
        token_id = _as_id(token_id)
        vocabulary = self.declared.base.vocabulary
        row = vocabulary.row(token_id)
        added = self._added.get(token_id)
        if added and (
            row is None or added.content not in (vocabulary.pieces[row], (vocabulary.written or vocabulary.pieces)[row])
        ):
            return Token(token_id, added.content.encode(), added.content, None, None, self.kind(token_id))
        if row is None:
            raise self._no_such_id(token_id)
        kind = self.kind(token_id)
        score = None if vocabulary.scores is None else vocabulary.scores[row]
        return Token(
            token_id,
            self.bytes_of(token_id),
            (vocabulary.written or vocabulary.pieces)[row],
            None if score == 0 and not self.zero_is_a_score(kind) else score,
            self.ranks.get(token_id),
            kind,
        )

    # The rest serves tok's own layers, and may change between releases.

    @cached_property
    def ids(self) -> range | list[int]:
        """Every id that is present, in order."""
        base = self.declared.base.vocabulary.ids
        if isinstance(base, range):
            beyond = sorted(token_id for token_id in self._added if token_id not in base)
            whole = range(len(base) + len(beyond))
            return whole if not beyond or beyond[-1] == whole[-1] else [*base, *beyond]
        return sorted({*base, *self._added})

    def has(self, token_id: int) -> bool:
        return token_id in self._added or self.declared.base.vocabulary.row(token_id) is not None

    def kind(self, token_id: int) -> Kind:
        if token_id == self._unk_id:
            return "unknown"
        if added := self._added.get(token_id):
            return "special" if added.special else "added"
        vocabulary = self.declared.base.vocabulary
        spelling = vocabulary.spelling
        if (spelling.byte_level or spelling.byte_fallback) and (row := vocabulary.row(token_id)) is not None:
            piece = vocabulary.pieces[row]
            if len(spelling.bare(piece)) == 1 if spelling.byte_level else BYTE_PIECE.fullmatch(piece):
                return "byte"
        return "normal"

    def bytes_of(self, token_id: int) -> bytes:
        base = self.declared.base
        own = isinstance(base.program, SentencePieceProgram) and token_id in base.program.user_defined
        if (added := self._added.get(token_id)) and not (own and added.file == base.file):
            return added.content.encode()
        return base.vocabulary.data_of(token_id) or b""

    def bytes_at(self, encoding: Encoding, index: int) -> bytes:
        """The bytes of one token of an encoding, whether or not it has an id."""
        token_id = encoding.ids[index]
        return no_id_bytes(encoding, index) if token_id is None else self.bytes_of(token_id)

    def zero_is_a_score(self, kind: Kind) -> bool:
        """Only for BPE's first merge. On any other piece, 0 is a placeholder."""
        return kind == "normal" and self.declared.base.algorithm == "bpe"

    @cached_property
    def ranks(self) -> dict[int, int]:
        """For each token that a merge builds, that merge's turn, from 0. Equal scores share a rank."""
        base = self.declared.base
        vocabulary = base.vocabulary
        if base.merges is not None:
            id_of = vocabulary.id_of
            ranked = reversed(list(enumerate(base.merges.results)))
            return {id_of[piece]: rank for rank, piece in ranked if piece in id_of}
        if isinstance(base.program, TiktokenProgram):
            pairs = zip(vocabulary.ids, vocabulary.pieces, strict=True)
            return {token_id: token_id - base.program.first_id for token_id, piece in pairs if len(piece) > 1}
        if base.algorithm != "bpe" or vocabulary.scores is None:
            return {}
        merged = {
            token_id: -score
            for token_id, piece, score in zip(vocabulary.ids, vocabulary.pieces, vocabulary.scores, strict=True)
            if len(piece) > 1 and self.kind(token_id) == "normal"
        }
        order = sorted(merged.values())
        return {token_id: bisect_left(order, cost) for token_id, cost in merged.items()}

    @property
    def matches_specials(self) -> bool:
        return matches_specials(self.declared)

    @cached_property
    def wrapping(self) -> Wrapping:
        if self.declared.wrapping is not None:
            return self.declared.wrapping
        engine = self.engine
        return engine.wrapping() if isinstance(engine, TokenizersEngine) else Wrapping()

    def words(self, text: str, parse_special: bool | None = None) -> list[Word]:
        utf8(text)
        return self.engine.words(text, self.matches_specials if parse_special is None else parse_special)

    def in_mode(self, mode: str | None) -> "Tokenizer":
        """The same files run another way. Each mode is built once."""
        algorithm = _algorithm(self.name, self.declared, mode)
        if algorithm not in self._modes:
            other = Tokenizer(self.name, self.declared, mode)
            other._modes = self._modes
            self._modes.setdefault(algorithm, other)
        return self._modes[algorithm]

    @property
    def refusal(self) -> str | None:
        """Why it cannot encode, if it cannot."""
        with self._lock:
            if self._built is None:
                try:
                    self._built = build_engine(self.declared, self.algorithm)
                except TokError as error:
                    self._built = str(error)
                except MemoryError:
                    self._built = f"{self.name} needs more memory than there is. Load a smaller vocabulary."
        return self._built if isinstance(self._built, str) else None

    @property
    def engine(self) -> Engine:
        refusal = self.refusal
        if self._built is None or isinstance(self._built, str):
            raise TokError(refusal)
        return self._built

    def _no_such_id(self, token_id: int) -> TokError:
        known = f"Its ids run from {self.ids[0]:,} to {self.ids[-1]:,}" if self.ids else "It has no ids"
        gaps = ", with gaps" if self.ids and self.ids[-1] - self.ids[0] >= len(self) else ""
        return TokError(
            f"{self.name} has no token with id {shorten(str(token_id))}. {known}{gaps}. "
            "Check that the id comes from this tokenizer."
        )


def _algorithm(name: str, declared: Declared, mode: str | None) -> Algorithm:
    base = declared.base
    if mode is None:
        return base.algorithm
    if mode not in MODES:
        raise TokError(f"There is no mode “{shorten(printable(str(mode)))}”. Use bpe or longest-match.")
    for offered in (base.algorithm, *base.modes):
        if offered == mode:
            return offered
    raise TokError(f"{name} runs only as {base.algorithm}, so the mode {mode} does not apply. Leave the mode out.")


def require_tokenizer(value: object, function: str) -> None:
    if not isinstance(value, Tokenizer):
        raise TokError(f"{function} takes a tokenizer, not {type(value).__name__}. Pass it what tok.load returns.")


def utf8(text: str) -> bytes:
    if not isinstance(text, str):
        remedy = "Decode it first" if isinstance(text, bytes | bytearray) else "Pass one text at a time"
        raise TokError(f"The text must be a str, not {type(text).__name__}. {remedy}.")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        raise TokError(
            f"Character {error.start + 1:,} of the text is U+{ord(text[error.start]):04X}, a lone surrogate, which "
            "UTF-8 cannot hold. Remove it, or read the text again in its right encoding."
        ) from None


def _as_id(value: int) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TokError(f"An id is a whole number, not {shorten(repr(value))}. Give the number itself.") from None
