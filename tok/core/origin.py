"""What files declare, defects included. Readers make these, and engines are built from them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from tok.core.encoding import Wrapping
from tok.core.settings import Assumptions
from tok.core.text.spelling import Spelling
from tok.core.token import AddedToken, Role
from tok.core.vocabulary import Merges, Vocabulary

Algorithm = Literal["bpe", "longest-match", "unigram", "wordpiece", "wordlevel", "char", "added-only"]
MODES: tuple[Algorithm, ...] = ("longest-match", "bpe")


@dataclass(frozen=True, eq=False)
class TokenizersProgram:
    """A `tokenizer.json`, read or converted, for the `tokenizers` library."""

    json: bytes
    model: Mapping[str, Any]
    """The model's settings, without its vocabulary and merges."""
    pipeline: Mapping[str, Any]
    """The normalizer, pre-tokenizer, post-processor and decoder."""
    converted: bool = False
    """Written by tok from another format, whose added tokens keep the ids that it gives them."""
    split: str | None = None
    """A pattern that Python's `regex` applies first, since it accepts more than the Rust libraries do."""
    unnumbered: Vocabulary | None = None
    """For a format with no ids: the pieces, under numbers that only the engine sees."""


@dataclass(frozen=True, eq=False)
class SentencePieceProgram:
    """A model proto, read or built, for the `sentencepiece` library."""

    proto: bytes
    control: frozenset[int]
    user_defined: frozenset[int]
    unused: frozenset[int]
    collapses_whitespace: bool


@dataclass(frozen=True, eq=False)
class TiktokenProgram:
    """The vocabulary's ranks, for the `tiktoken` library."""

    pattern: str
    first_id: int = 0
    """The id of rank 0."""


Program = TokenizersProgram | SentencePieceProgram | TiktokenProgram


class Flaw(NamedTuple):
    """A defect that leaves no trace in the vocabulary, because the reader had to skip or overwrite an entry."""

    kind: Literal["shared id", "repeated token", "broken merge"]
    detail: str
    """A clause that says what is wrong, such as "id 2 is given to both a and b"."""
    ids: tuple[int, ...] = ()
    token: str = ""
    stops: bool = False
    """Whether the file cannot be run because of it."""


@dataclass(frozen=True, eq=False)
class Base:
    """A model file: the vocabulary, and how to run it."""

    file: str
    format: str
    algorithm: Algorithm
    vocabulary: Vocabulary
    program: Program | None
    merges: Merges | None = None
    modes: tuple[Algorithm, ...] = ()
    """The algorithms that may run it, where there is a choice."""
    unk_id: int | None = None
    added: tuple[AddedToken, ...] = ()
    roles: Mapping[Role, str] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    excerpt: bool = False
    notes: tuple[str, ...] = ()
    flaws: tuple[Flaw, ...] = ()
    templates: tuple[str, str] | None = None
    """The roles that go round one text and round a pair, such as "bos A", where the format settles that."""
    ignores_typed_specials: bool = False
    """Whether its own library leaves a special token that is typed in the text unmatched."""
    assumed: Assumptions = field(default_factory=Assumptions)
    assuming: Callable[[Assumptions], Program] | None = None
    """Makes the program again under other assumptions."""
    reassumed: bool = False
    """Whether `program` was made that way, and so no longer follows `assumed`."""

    @property
    def has_no_ids(self) -> bool:
        """True of a list of merges that comes with no vocabulary."""
        return isinstance(self.program, TokenizersProgram) and self.program.unnumbered is not None


NO_BASE = Base("", "", "added-only", Vocabulary(range(0), [], Spelling()), None)

SideKind = Literal["model config", "added tokens", "tokenizer config", "special tokens map", "chat template"]


@dataclass(frozen=True, eq=False)
class SideFile:
    """A file that is laid over a base: added tokens, roles and settings."""

    file: str
    kind: SideKind
    added: tuple[AddedToken, ...] | None = None
    """None where the file has no list of added tokens, which is not the same as an empty list."""
    roles: Mapping[Role, str] = field(default_factory=dict)
    role_ids: Mapping[Role, int] = field(default_factory=dict)
    named: tuple[AddedToken, ...] = ()
    """Special tokens that it names without an id. Their `id` means nothing."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    flaws: tuple[Flaw, ...] = ()


@dataclass(frozen=True, eq=False)
class Half:
    """A vocabulary or a list of merges in a file of its own, which may need the other beside it."""

    file: str
    kind: Literal["vocabulary", "merges", "merge lines"]
    content: Any
    """As parsed, with its cells not yet decoded: how to read them depends on the other half."""
    notes: tuple[str, ...] = ()
    flaws: tuple[Flaw, ...] = ()


Part = Base | SideFile | Half


@dataclass(frozen=True, eq=False)
class Declared:
    """All the files of one tokenizer, combined."""

    base: Base
    """With its program made under `assumed`. Its own `assumed` are still the reader's."""
    sides: tuple[SideFile, ...]
    added: tuple[AddedToken, ...]
    """In order of id, each with the id that it really gets."""
    roles: Mapping[Role, str]
    wrapping: Wrapping | None
    """None where the base's own post-processor decides."""
    notes: tuple[str, ...]
    assumed: Assumptions
    """The values in force, with the user's changes."""
    changes: Assumptions

    @property
    def files(self) -> list[str]:
        return [part.file for part in self.parts]

    @property
    def parts(self) -> list[Base | SideFile]:
        return [*([] if self.base is NO_BASE else [self.base]), *self.sides]

    @property
    def chat_templates(self) -> dict[str, str]:
        """By name. A file of its own wins over a config, and a config over the base."""
        for part in reversed([*self.parts, *(side for side in self.sides if side.kind == "chat template")]):
            match part.settings.get("chat_template"):
                case str(template) if template:
                    return {"default": template}
                case dict(named):
                    return {name: template for name, template in named.items() if isinstance(template, str)}
                case list(entries):
                    usable = (e for e in entries if isinstance(e, dict) and isinstance(e.get("template"), str))
                    return {str(entry.get("name")): entry["template"] for entry in usable}
        return {}

    @property
    def unk_id(self) -> int | None:
        """The id that the model gives to text it does not know."""
        if self.base is NO_BASE:
            return next((token.id for token in self.added if "unk" in token.roles), None)
        return self.base.unk_id
