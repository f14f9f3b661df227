"""Work that is done once for each tokenizer, and forgotten with it."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from tok.core.origin import Declared
from tok.tokenizer import Tokenizer

Result = TypeVar("Result")


def per_tokenizer(compute: Callable[[Tokenizer], Result]) -> Callable[[Tokenizer], Result]:
    """The result must not depend on the mode, nor hold the tokenizer, which would then never be freed."""
    results: WeakKeyDictionary[Declared, Result] = WeakKeyDictionary()

    @wraps(compute)
    def cached(tokenizer: Tokenizer) -> Result:
        if tokenizer.declared not in results:
            results[tokenizer.declared] = compute(tokenizer)
        return results[tokenizer.declared]

    return cached
