"""What every engine offers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Protocol

from tok.core.encoding import NO_ID_TEXT, Encoding, Span, Word, Wrapping
from tok.core.errors import TokError
from tok.core.text.labels import printable
from tok.core.text.wording import shorten
from tok.core.token import AddedToken
from tok.core.vocabulary import Vocabulary


class Engine(Protocol):
    normalizes_added: bool = False
    """Whether an added token with the flag `normalized` is matched after the normalizer has run."""

    def encode(self, text: str, parse_special: bool) -> Encoding:
        """The text's tokens, with nothing added round them."""

    def encode_wrapped(self, text: str, parse_special: bool, wrapping: Wrapping) -> Encoding:
        """With the special tokens that the model expects round them."""
        return wrapping.around(self.encode(text, parse_special), len(text.encode()))

    def words(self, text: str, parse_special: bool) -> list[Word]:
        """The text as the model meets it: after added tokens, the normalizer and the pre-tokenizer."""

    def decode(self, ids: Sequence[int | None], skip_special: bool) -> str: ...

    def decode_rest(self, ids: Sequence[int | None], skip_special: bool) -> str:
        """As `decode`, for ids that do not start the text, so that a first space is no dummy prefix."""
        return self.decode(ids, skip_special)

    def batch_ids(self, texts: list[str], parse_special: bool) -> list[list[int | None]]:
        """The ids of many texts, on every core if the library can do that."""
        return [self.encode(text, parse_special).ids for text in texts]

    def batch_offsets(self, texts: list[str]) -> list[tuple[list[int | None], list[Span]]]:
        """The ids of many texts with special tokens matched, and the characters that each token holds a part of."""
        found = []
        for text in texts:
            encoding, place = (
                self.encode(text, True),
                list(accumulate((b & 0xC0 != 0x80 for b in text.encode()), initial=0)),
            )
            spans = [(place[a + 1] - 1 if a < b else place[b], place[b]) for a, b in encoding.spans]
            found.append((encoding.ids, spans))
        return found

    def batch_words(self, texts: list[str]) -> list[list[str]]:
        """The pre-tokens of many texts, without the added tokens."""
        return [[word.text for word in self.words(text, True) if word.added_id is None] for text in texts]

    def normalize(self, text: str) -> str:
        """What the normalizer alone makes of the text."""
        return text

    def bare_ids(self, text: str) -> list[int | None]:
        """The ids that the text would have if no token had been added."""
        return self.encode(text, False).ids

    def model_ids(self, words: Sequence[str]) -> list[list[int]] | None:
        """What the model alone makes of each word, in the vocabulary's spelling. None if it cannot be asked."""
        return None

    def with_added(self, added: tuple[AddedToken, ...]) -> "Engine | None":
        """An engine that shares this one's model, with these added tokens. None if one has to be built afresh."""
        return None


class Wrapper(Engine):
    """An engine round another, which answers whatever this one does not."""

    _inner: Engine

    def words(self, text: str, parse_special: bool) -> list[Word]:
        return self._inner.words(text, parse_special)

    def decode(self, ids: Sequence[int | None], skip_special: bool) -> str:
        return self._inner.decode(ids, skip_special)

    def normalize(self, text: str) -> str:
        return self._inner.normalize(text)

    def model_ids(self, words: Sequence[str]) -> list[list[int]] | None:
        return self._inner.model_ids(words)


@contextmanager
def library_errors(what_failed: str, remedy: str) -> Iterator[None]:
    """Turn a library's failure into a TokError. A Rust panic arrives as a bare BaseException."""
    try:
        yield
    except TokError:
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reason = shorten(printable(str(error)).rstrip("."), 300)
        raise TokError(f"{what_failed}: {reason}. {remedy}") from None


def decode_bytes(vocabulary: Vocabulary, ids: Sequence[int | None]) -> str:
    """For a byte-level vocabulary, whose decoder only joins the bytes."""
    parts = (NO_ID_TEXT.encode() if token_id is None else vocabulary.data_of(token_id) or b"" for token_id in ids)
    return b"".join(parts).decode("utf-8", "replace")
