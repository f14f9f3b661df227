"""Charts and tables of some tokenizers, drawn once for all the visitors who have the same ones."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from tok.core.cache import Cache
from tok.tokenizer import Tokenizer

Result = TypeVar("Result")


@dataclass
class _Drawn:
    value: Any


_drawn: Cache[_Drawn] = Cache(100)


def shared(draw: Callable[..., Result], tokenizers: Sequence[Tokenizer], **options: Hashable) -> Result:
    """`draw(tokenizers, **options)`, which must not be changed. Their origins count too, since it shows their names."""
    key = draw, *((each.spec.digest, each.origin.digest) for each in tokenizers), *options.items()
    result: Result = _drawn.get(key, lambda: _Drawn(draw(tokenizers, **options))).value
    return result
