"""What a lesson is made of."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tok.explain.bpe.tree import MergeTrace
from tok.render.common.markup import Html
from tok.tokenizer import Tokenizer


class Tree(NamedTuple):
    """A figure that is the merge tree's player."""

    tokenizer: Tokenizer
    trace: MergeTrace


class Question(NamedTuple):
    prompt: str
    options: list[str]
    answer: str
    proof: Html


@dataclass(frozen=True)
class Lesson:
    name: str
    """A word or two, for the row of lessons."""
    title: str
    sentences: str
    examples: Mapping[str, str]
    """Texts by their buttons' titles. The figure starts with the first."""
    figure: Callable[[str, Collection[str]], Html | Tree]
    """Of a text, and of the switches that are on."""
    question: Callable[[], Question]
    switches: tuple[str, ...] = ()
    uses: str = ""
    """Which tokenizer the figure shows."""
    with_another: Callable[[Tokenizer, str], Html | Tree] | None = None
    """The figure under a tokenizer of the visitor's choice."""

    @property
    def text(self) -> str:
        return next(iter(self.examples.values()))


def numbers(prompt: str, answer: int, guesses: Iterable[int], proof: Html) -> Question:
    """In order of size, so that an option's place gives nothing away."""
    return Question(prompt, [str(n) for n in sorted({answer, *guesses})], str(answer), proof)
