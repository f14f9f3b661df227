"""The adapter for the `tokenizers` library."""

import json
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import tokenizers
from tokenizers import models

from tok.core import limits
from tok.core.encoding import NO_ID_TEXT, Encoding, Slot, Span, Word, Wrapping
from tok.core.errors import TokError
from tok.core.origin import Base, TokenizersProgram
from tok.core.pipeline import steps
from tok.core.text.spelling import byte_piece, to_byte_level
from tok.core.token import AddedToken
from tok.engines.engine import Engine, library_errors
from tok.engines.huggingface import stages
from tok.engines.huggingface.offsets import exact_spans, tiled_spans
from tok.engines.huggingface.validation import validate
from tok.engines.sandbox.trial_run import Rehearsal

_FIX = "Correct that in the file, or save it again with the tokenizers library."
# Stand-ins for the two texts when a post-processor is tried out. No real vocabulary reaches these ids.
_A, _B = 2**32 - 1, 2**32 - 2


class _Stretch(NamedTuple):
    """Normalized text that a token holds, or that was dropped, with the characters that it came from."""

    data: bytes
    offsets: Span
    kept: bool


class _TokenBytes(dict[int, bytes]):
    """Each id's bytes, worked out when it is first met."""

    def __init__(self, base: Base, added: Sequence[AddedToken]) -> None:
        super().__init__((token.id, token.content.encode()) for token in added)
        self._vocabulary = base.vocabulary

    def __missing__(self, token_id: int) -> bytes:
        data = self[token_id] = self._vocabulary.data_of(token_id) or b""
        return data


class TokenizersEngine(Engine):
    def __init__(self, base: Base, program: TokenizersProgram, added: Sequence[AddedToken]) -> None:
        self._base, self._program, self._added = base, program, added
        self._bytes = _TokenBytes(base, added)
        validate(base, program)
        self._rehearsal = Rehearsal(base.file, program.pipeline, added)
        self._rehearsal.run()
        with library_errors(f"The tokenizers library refuses {base.file}", _FIX):
            self._tokenizer = tokenizer = tokenizers.Tokenizer.from_buffer(program.json)
            tokenizer.no_truncation()
            tokenizer.no_padding()
            if program.model.get("dropout") and isinstance(tokenizer.model, models.BPE):
                tokenizer.model.dropout = None
            # The post-processor is run apart, because some of them trim spaces off the offsets.
            self._post_processor = tokenizer.post_processor
            tokenizer.post_processor = None
            declared = list(steps(program.pipeline.get("normalizer")))
            if (aligned := [kept for step in declared for kept in _kept_aligned(step)]) != declared:
                tokenizer.normalizer = _normalizer(aligned)
            in_file = set(map(_flags, base.added))
            tokenizer.add_tokens(stages.library_tokens(token for token in added if _flags(token) not in in_file))
        self._splitter = cache(lambda parse: stages.Splitter(added, parse, tokenizer))
        self._characters = cache(lambda parse: stages.CharacterOffsets(added, parse, tokenizer))

    @cached_property
    def _literal(self) -> tokenizers.Tokenizer:
        """A twin that shares the model but leaves specials unmatched. Flipping a flag would race between visitors."""
        return stages.assemble(self._tokenizer.model, self._added, False, self._tokenizer)

    def _failure(self) -> Any:
        return library_errors(f"The tokenizers library cannot run {self._base.file} on this input", _FIX)

    def encode(self, text: str, parse_special: bool) -> Encoding:
        self._rehearsal.run(text, parse_special)
        self._check_word_lengths(text, parse_special)
        with self._failure():
            encoding = (self._tokenizer if parse_special else self._literal).encode(text, add_special_tokens=False)
            ids = encoding.ids
            tokens = list(map(self._bytes.__getitem__, ids))
            spans = tiled_spans(text.encode(), tokens)
            if spans is None:
                normalizer = self._tokenizer.normalizer
                normalize = None if normalizer is None else cache(normalizer.normalize_str)
                stretches = self._with_drops(text, ids, parse_special) if self._may_drop else None
                if stretches is None:
                    spans = exact_spans(text, tokens, encoding.offsets, normalize)
                else:
                    found = exact_spans(text, [s.data for s in stretches], [s.offsets for s in stretches], normalize)
                    spans = [span for span, stretch in zip(found, stretches, strict=True) if stretch.kept]
        return Encoding(list(ids), spans)

    def batch_ids(self, texts: list[str], parse_special: bool) -> list[list[int | None]]:
        self._rehearsal.run_all(texts, parse_special)
        for text in texts:
            self._check_word_lengths(text, parse_special)
        with self._failure():
            tokenizer = self._tokenizer if parse_special else self._literal
            encodings: list[Any] = tokenizer.encode_batch_fast(texts, add_special_tokens=False)
            return [encoding.ids for encoding in encodings]

    def _check_word_lengths(self, text: str, parse_special: bool) -> None:
        """WordPiece's time grows with the cube of a word's length. A file normally bounds that itself, at 100."""
        longest, own = limits.WORDPIECE_WORD_CHARACTERS, self._program.model.get("max_input_chars_per_word")
        if not isinstance(own, int) or own <= longest:
            return
        if any(longest < len(word.text) <= own for word in self.words(text, parse_special)):
            raise TokError(
                f"This text has a word of more than {longest} characters, which WordPiece would take too long over. "
                f"Shorten it, or lower max_input_chars_per_word in {self._base.file}."
            )

    @cached_property
    def _may_drop(self) -> bool:
        """A BPE with no unknown token skips a character that it lacks."""
        if (
            self._base.algorithm not in ("bpe", "longest-match", "char")
            or self._program.model.get("unk_token") is not None
        ):
            return False
        vocabulary = self._base.vocabulary
        spelling = vocabulary.spelling
        if self._program.model.get("byte_fallback"):
            return any(byte_piece(byte) not in vocabulary.id_of for byte in range(256))
        if spelling.byte_level and not spelling.prefix and not spelling.suffix:
            return any(piece not in vocabulary.id_of for piece in to_byte_level(bytes(range(256))))
        return True

    def _symbols(self, text: str, parse_special: bool) -> Iterator[_Stretch]:
        """What BPE starts from, and the characters that it skips."""
        spelling, known = self._base.vocabulary.spelling, self._base.vocabulary.id_of
        places = iter(self._characters(parse_special).of(text))
        for split in self._splitter(parse_special).split(text):
            if split.added_id is not None:
                yield _Stretch(self._bytes[split.added_id], next(places), True)
                continue
            for index, character in enumerate(split.text):
                place = next(places)
                piece = spelling.placed(character, first=index == 0, last=index == len(split.text) - 1)
                fallback = self._program.model.get("byte_fallback") and piece not in known
                if fallback and all(byte_piece(byte) in known for byte in piece.encode()):
                    yield from (_Stretch(bytes([byte]), place, True) for byte in piece.encode())
                else:
                    yield _Stretch(spelling.meaning(piece), place, piece in known)

    def _with_drops(self, text: str, ids: list[int], parse_special: bool) -> list[_Stretch] | None:
        """The library forgets the width of a skipped character, which shifts the rest of its word. Count again."""
        symbols = self._symbols(text, parse_special)
        stretches: list[_Stretch] = []
        for token_id in ids:
            held: list[_Stretch] = []
            lacking = len(self._bytes[token_id])
            while (lacking > 0 or not held) and (symbol := next(symbols, None)):
                (held if held or symbol.kept else stretches).append(symbol)
                lacking -= len(symbol.data) * symbol.kept
            if lacking or not held:
                return None
            offsets = (held[0].offsets[0], held[-1].offsets[1])
            stretches.append(_Stretch(b"".join(symbol.data for symbol in held), offsets, True))
        return [*stretches, *(symbol._replace(kept=False) for symbol in symbols)]

    def words(self, text: str, parse_special: bool) -> list[Word]:
        self._rehearsal.run(text, parse_special)
        with self._failure():
            return [
                Word(split.text, split.added_id, self._path(split.text) if split.added_id is None else ())
                for split in self._splitter(parse_special).split(text)
            ]

    def _path(self, word: str) -> tuple[tuple[int, int], ...]:
        if self._base.algorithm != "unigram":
            return ()
        fallback = self._base.vocabulary.spelling.byte_fallback
        data = word.encode()
        path = []
        position = 0
        for token in self._tokenizer.model.tokenize(word):
            piece = token.value.encode()
            length = 1 if fallback and not data.startswith(piece, position) else len(piece)
            path.append((token.id, length))
            position += length
        return tuple(path)

    def decode(self, ids: Sequence[int | None], skip_special: bool) -> str:
        with self._failure():
            known = [token_id for token_id in ids if token_id is not None]
            if self._rehearsal.needed:
                self._rehearsal.run(pieces=[self._tokenizer.id_to_token(token_id) or "" for token_id in known])
            if len(known) == len(ids):
                return str(self._tokenizer.decode(known, skip_special_tokens=skip_special))
            skipped = {token.id for token in self._added if token.special and skip_special}
            pieces = [
                NO_ID_TEXT if i is None else self._tokenizer.id_to_token(i) or "" for i in ids if i not in skipped
            ]
            decoder = self._tokenizer.decoder
            return " ".join(pieces) if decoder is None else str(decoder.decode(pieces))

    def normalize(self, text: str) -> str:
        self._rehearsal.run(text, False)
        normalizer = self._tokenizer.normalizer
        with self._failure():
            return text if normalizer is None else str(normalizer.normalize_str(text))

    @cached_property
    def _bare(self) -> tokenizers.Tokenizer:
        return stages.assemble(self._tokenizer.model, (), False, self._tokenizer)

    def bare_ids(self, text: str) -> list[int | None]:
        self._rehearsal.run(text, False)
        with self._failure():
            return list(self._bare.encode(text, add_special_tokens=False).ids)

    def model_ids(self, words: Sequence[str]) -> list[list[int]]:
        tokenize = self._tokenizer.model.tokenize
        with self._failure():
            return [[token.id for token in tokenize(word)] for word in words]

    def wrapping(self) -> Wrapping:
        """What the post-processor does, found by running it on two stand-in texts."""
        if self._post_processor is None:
            return Wrapping()
        probe = tokenizers.Tokenizer(models.WordLevel({"A": _A, "B": _B}, "A"))
        with library_errors(f"The post-processor of {self._base.file} fails", _FIX):
            probe.post_processor = self._post_processor
            return Wrapping(_slots(probe.encode("A")), _slots(probe.encode("A", "B")))


def _slots(encoding: tokenizers.Encoding) -> tuple[Slot, ...]:
    return tuple(
        Slot("A" if token_id == _A else "B" if token_id == _B else token_id, type_id)
        for token_id, type_id in zip(encoding.ids, encoding.type_ids, strict=True)
    )


def _flags(token: AddedToken) -> tuple[object, ...]:
    return token.content, token.special, token.normalized, token.lstrip, token.rstrip, token.single_word


def _normalizer(stages: list[dict[str, Any]]) -> Any:
    model = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    document = {"normalizer": {"type": "Sequence", "normalizers": stages}, "model": model}
    return tokenizers.Tokenizer.from_str(json.dumps(document)).normalizer


def _kept_aligned(step: dict[str, Any]) -> list[dict[str, Any]]:
    """The same step of a normalizer, with right offsets.

    When `Precompiled` deletes the very first character, every later offset is one too low. Deleting such
    characters just before it runs gives the same text.
    """
    if "precompiled_charsmap" not in step:
        return [step]
    normalize = _normalizer([step]).normalize_str
    suspects = [*range(0xA0), 0xAD, *range(0x200B, 0x2010), 0xFEFF]
    deleted = "".join(f"\\x{{{code:x}}}" for code in suspects if not normalize(chr(code)))
    return [{"type": "Replace", "pattern": {"Regex": rf"\A[{deleted}]+"}, "content": ""}] * bool(deleted) + [step]
