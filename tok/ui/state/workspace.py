"""A visitor's tokenizers, texts and choices, as plain data. What is made from them is kept in their `Session`."""

from dataclasses import dataclass, field, replace

from tok.core.errors import TokError
from tok.core.settings import Settings
from tok.lessons.course import LESSONS
from tok.render.common.highlight import Position
from tok.sources.folders.listing import PART_MARK
from tok.sources.launch import free_name, launch_sources
from tok.sources.remote import hub
from tok.sources.remote.openai import ENCODINGS
from tok.sources.samples import TEXTBOOK, corpus, samples
from tok.ui.state import library
from tok.ui.state.draft import Draft
from tok.ui.state.recipe import Recipe

MOST_OPENED = 20
MOST_COMPARED = 6
# Until the visitor chooses a tokenizer, each page opens on the built-in that shows it best.
_USUAL_START = "demo-bpe"
_STARTS = {"merges": "supernova-nepali", "vocabulary": "demo-unigram", "check": "supernova-nepali"}


@dataclass
class ChatTurn:
    role: str
    draft: Draft


@dataclass
class NewToken:
    content: str = ""
    flags: list[str] = field(default_factory=lambda: ["normalized"])  # As add_tokens has it.


@dataclass(frozen=True)
class FullTraining:
    recipe: Recipe
    size: int
    """The size of vocabulary that was asked for."""
    sample: str
    """The beginning of the text."""


def _opening_chat() -> dict[int, ChatTurn]:
    turns = [("user", "What is a token?"), ("assistant", "A numbered piece of text."), ("user", "धन्यवाद!")]
    return {number: ChatTurn(role, Draft(text)) for number, (role, text) in enumerate(turns)}


@dataclass
class Workspace:
    active: str = _USUAL_START
    has_chosen: bool = False
    """True once the visitor, a link or the launch has chosen a tokenizer, which all pages then share."""
    mode: str | None = None
    opened: dict[str, Recipe] = field(default_factory=dict)
    """What this visitor has uploaded, pasted, fetched or made."""
    settings: dict[str, Settings] = field(default_factory=dict)
    """Their changes to each tokenizer's defaults."""
    waiting: Recipe | None = None
    """A vocabulary or a list of merges, kept until the other arrives."""
    to_pick: tuple[Recipe, list[str]] | None = None
    """A source that holds several tokenizers, with their names, until one is picked."""
    compared: list[str] = field(default_factory=lambda: ["demo-bpe", "demo-unigram", "demo-wordpiece"])
    charted: list[str] = field(default_factory=lambda: ["demo-unigram", "demo-unigram-large"])
    """As `compared`, for the score charts. The two start apart, and are the same once the visitor has chosen."""
    beside: str | None = None
    """The second tokenizer on the special tokens page."""
    tabs: dict[str, str] = field(default_factory=dict)
    text: Draft = field(default_factory=lambda: Draft(samples()["Greeting"]))
    position: Position = field(default_factory=Position)
    tree_text: Draft = field(default_factory=lambda: Draft("नेपाल"))
    tree_mode: str = "bpe"
    """Merge trees start in merge order, whichever mode the other pages are in."""
    tree_token: int | None = None
    """The token whose tree is shown. The text box then holds that token's text."""
    tree_focus: int | None = None
    """The position, among the text's tokens, of the one whose lattice or search is to open next."""
    check_text: Draft = field(default_factory=lambda: Draft(""))
    chat: dict[int, ChatTurn] = field(default_factory=_opening_chat)
    templates: dict[str, Draft] = field(default_factory=dict)
    """Each chat template as the visitor has edited it, by its original text."""
    new_tokens: dict[int, NewToken] = field(default_factory=lambda: {0: NewToken()})
    corpora: dict[str, bytes] = field(default_factory=dict)
    """Uploaded text files, by name."""
    lesson: int = 1
    lesson_texts: list[Draft] = field(default_factory=lambda: [Draft(lesson.text) for lesson in LESSONS])
    revealed: list[int] = field(default_factory=list)
    """The lessons whose answers show."""
    stepped_text: Draft = field(default_factory=lambda: Draft(TEXTBOOK))
    full_text: Draft = field(default_factory=lambda: Draft(corpus()))
    trained: FullTraining | None = None

    @classmethod
    def starting(cls, *, from_link: bool = False) -> "Workspace":
        """What a link leaves out means what it did in the first release, so that its view never changes."""
        space = cls()
        if from_link:
            space.text = Draft(samples()["Nepali"])
            space.compared = ["supernova-nepali", "demo-unigram", "demo-wordpiece"]
            space.charted = ["skyer-vocab", "supernova-nepali", "demo-unigram"]
        if first := next(iter(launch_sources()), "supernova-nepali" if from_link else None):
            space.activate(first)
        return space

    def open_page(self, page: str) -> None:
        if not self.has_chosen and self.active != (start := _STARTS.get(page, _USUAL_START)):
            self.active, self.tree_token = start, None

    def names(self) -> list[str]:
        return list(dict.fromkeys([*library.listed_names(), *self.opened]))

    def recipe(self, name: str) -> Recipe:
        """Of that tokenizer, without the visitor's settings."""
        return self.opened.get(name, Recipe(name))

    def free_name(self, wanted: str) -> str:
        # An upload must not pass for a Hub model or a combination, or a link to it would open something else.
        return free_name(
            wanted.replace(",", " ").replace(PART_MARK, " ").replace(hub.PREFIX, "hf "), {*self.names(), *ENCODINGS}
        )

    def add(self, recipe: Recipe, replacing: str | None = None) -> None:
        if recipe.name not in self.names():
            if len(self.opened) >= MOST_OPENED:
                raise TokError(f"You have {MOST_OPENED} tokenizers open, which is the limit. Close one first.")
            self.opened[recipe.name] = recipe
        if replacing is not None:
            self._choose_instead(replacing, recipe.name)
        self.activate(recipe.name)

    def activate(self, name: str) -> None:
        self.has_chosen = True
        if name != self.active:
            self.active, self.tree_token = name, None
        for names in (self.compared, self.charted):
            if name not in names:
                names[:] = [name, *names][:MOST_COMPARED]

    def remove(self, name: str) -> None:
        self.opened.pop(name, None)
        self.settings.pop(name, None)
        for names in (self.compared, self.charted):
            names[:] = [other for other in names if other != name]
        self.activate(self.names()[0] if name == self.active else self.active)

    def rename(self, old: str, new: str) -> None:
        self.opened = {new if name == old else name: recipe for name, recipe in self.opened.items()}
        self.opened[new] = replace(self.opened[new], name=new)
        self.settings = {new if name == old else name: chosen for name, chosen in self.settings.items()}
        self._choose_instead(old, new)

    def _choose_instead(self, old: str, new: str) -> None:
        for names in (self.compared, self.charted):
            names[:] = dict.fromkeys(new if name == old else name for name in names)
        self.active, self.beside = (
            new if self.active == old else self.active,
            new if self.beside == old else self.beside,
        )

    def show_tree_text(self) -> None:
        self.tree_token = None

    def draw_tokenized_text(self) -> None:
        """Bring the Tokenize page's text to Merge trees, with the tokenizer that split it there."""
        if not self.has_chosen:
            self.activate(_USUAL_START)
        self.tree_text.swap_in(self.text.text)
        self.show_tree_text()

    def compare(self, names: list[str]) -> None:
        self.compared, self.charted = list(names), list(names)
