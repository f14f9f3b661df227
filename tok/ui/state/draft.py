"""The text of an editor."""

from dataclasses import dataclass, field
from itertools import count

_revisions = count()


@dataclass
class Draft:
    """The fields that are not compared only keep the browser and the server in step."""

    text: str
    kept: str | None = None
    """What the visitor had typed, while the editor shows something else."""
    is_typed: bool = False
    revision: int = field(default_factory=_revisions.__next__, compare=False)
    """It changes whenever the app replaces the text. No two drafts share one, so a late keystroke finds its own."""
    stamp: int = field(default=0, compare=False)
    """Of the last keystroke that was taken."""
    caret: int | None = field(default=None, compare=False)
    """In UTF-16 units, as the browser counts."""
    just_typed: bool = field(default=False, compare=False)

    def take(self, draft: object) -> bool:
        """What the browser sent, unless it was typed over an older revision or has been overtaken by a later draft."""
        match draft:
            case {"text": str(text), "revision": self.revision, "stamp": int(stamp), "caret": int(caret)}:
                if stamp > self.stamp:
                    self.text, self.stamp, self.caret, self.is_typed = text, stamp, max(0, caret), True
                return True
        return False

    def replace(self, text: str) -> None:
        self.text, self.revision, self.just_typed, self.caret = text, next(_revisions), False, None
        self.is_typed = False

    def swap_in(self, text: str) -> None:
        """Show another text, and keep what was typed so that it can be brought back."""
        if self.is_typed and self.text.strip() and self.text != text:
            self.kept = self.text
        self.replace(text)

    def restore_typed(self) -> None:
        """Whatever was typed since is kept in its turn."""
        text, self.kept = self.kept or "", None
        self.swap_in(text)
        self.is_typed = True
