"""The algorithms that choose one token at a time: longest match, WordPiece, Unigram and plain look-up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from tok.core.encoding import Word
from tok.core.notebook import Drawable
from tok.core.token import TokenRef
from tok.explain.greedy import GreedySearch, SearchStep, greedy, search_steps
from tok.explain.lattice import placed_tokens
from tok.explain.matching import Matcher
from tok.tokenizer import Tokenizer, cached

GREEDY = ("longest-match", "wordpiece")


@dataclass(frozen=True)
class Choice:
    """One token chosen, with the others that also fitted at that place, longest first."""

    chosen: TokenRef
    lost: tuple[TokenRef, ...] = ()
    word: int = 0
    """Which of the trace's `words` it belongs to."""

    def __repr__(self) -> str:
        return f"Choice({self.chosen.id}, lost={[token.id for token in self.lost]})"


@dataclass(frozen=True)
class ChoiceTrace(Drawable):
    steps: list[Choice]
    words: list[Word]

    @property
    def ids(self) -> list[int | None]:
        return [step.chosen.id for step in self.steps]

    def __repr__(self) -> str:
        return self._short(ids=self.ids, steps=self.steps)


def longest_word(tokenizer: Tokenizer) -> int | None:
    """The most characters that WordPiece tries to split. It gives up at once on a longer word."""
    return tokenizer.pipeline.model.get("max_input_chars_per_word")


def search(tokenizer: Tokenizer, word: str) -> GreedySearch:
    return greedy(Matcher(tokenizer), word, longest_word(tokenizer))


@cached
def always_fits(tokenizer: Tokenizer) -> bool:
    """Whether it is longest match with a token for every byte. No later step can then undo an earlier one."""
    over_bytes = tokenizer.algorithm == "longest-match" and tokenizer.spelling.byte_level
    return over_bytes and not tokenizer.vocabulary.missing_bytes()


def _taken_and_lost(step: SearchStep) -> tuple[TokenRef, tuple[TokenRef, ...]]:
    return step.fits[0].token, tuple(fit.token for fit in step.fits[1:])


def choices_in(tokenizer: Tokenizer, matcher: Matcher, word: Word) -> Iterator[tuple[TokenRef, tuple[TokenRef, ...]]]:
    """Each token of one word, with those that lost to it."""
    data = matcher.spelling.text_of(word.text)
    if word.added_id is not None:
        yield TokenRef(word.added_id, tokenizer.bytes_of(word.added_id)), ()
    elif word.path:  # The engine's own, because Unigram's ties fall differently in each library.
        for start, end, token in placed_tokens(matcher, word):
            fits = matcher.fits(word.text, start) if end > start else []
            yield token, tuple(fit.token for fit in fits if fit.token.id != token.id)
    elif always_fits(tokenizer):
        yield from map(_taken_and_lost, search_steps(matcher, word.text))
    elif tokenizer.algorithm in GREEDY:
        found = greedy(matcher, word.text, longest_word(tokenizer))
        if found.failure:
            yield TokenRef(tokenizer.unk_id, data), ()
        else:
            yield from map(_taken_and_lost, found.steps)
    elif not tokenizer.has_model:
        yield from ((TokenRef(None, character.encode()), ()) for character in word.text)
    elif word.text in matcher.id_of or tokenizer.unk_id is not None:
        yield TokenRef(matcher.id_of.get(word.text, tokenizer.unk_id), data), ()


def trace_choices(tokenizer: Tokenizer, text: str, parse_special: bool | None = None) -> ChoiceTrace:
    words, matcher = tokenizer.words(text, parse_special), Matcher(tokenizer)
    choices = cache(lambda word: list(choices_in(tokenizer, matcher, word)))
    steps = [Choice(*choice, index) for index, word in enumerate(words) for choice in choices(word)]
    return ChoiceTrace(steps, words)
