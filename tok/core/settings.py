"""What a format may leave out. A reader assumes a value, and the user can change it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tok.core.errors import TokError
from tok.core.text import patterns
from tok.core.text.labels import printable
from tok.core.text.wording import shorten

NORMALIZERS = ("identity", "nfkc", "nmt_nfkc", "nfkc_cf", "nmt_nfkc_cf")
TITLES = {
    "pattern": "split pattern",
    "normalizer": "normalizer",
    "dummy_prefix": "dummy prefix",
    "lowercase": "lower-casing",
}


@dataclass(frozen=True)
class Assumptions:
    """On a base, None means that there is nothing to assume. As a change, None means to leave it as it is."""

    pattern: str | None = None
    """A name in `patterns.NAMED`, or a regular expression."""
    normalizer: str | None = None
    dummy_prefix: bool | None = None
    lowercase: bool | None = None
    config: Mapping[str, bool] = field(default_factory=dict, compare=False)
    """The switches in a config that lies over the base. A user cannot change these."""

    def given(self) -> dict[str, str | bool]:
        return {name: value for name in TITLES if (value := getattr(self, name)) is not None}

    def checked(self) -> "Assumptions":
        """These, if a user may ask for them."""
        if self.pattern is not None and self.pattern not in patterns.NAMED:
            # A bare word is far likelier to be a misspelt name than a pattern that keeps only that word.
            if not isinstance(self.pattern, str) or not self.pattern or self.pattern.replace("-", "_").isidentifier():
                raise TokError(
                    f"There is no split pattern called “{shorten(printable(str(self.pattern)))}”. "
                    f"Give a regular expression, or one of: {', '.join(patterns.NAMED)}."
                )
            patterns.compile_pattern(self.pattern)
        if self.normalizer not in (None, *NORMALIZERS):
            raise TokError(
                f"There is no normalizer called “{shorten(printable(str(self.normalizer)))}”. "
                f"Give one of: {', '.join(NORMALIZERS)}."
            )
        for name in ("dummy_prefix", "lowercase"):
            if not isinstance(getattr(self, name), bool | None):
                raise TokError(f"{name} is a switch. Give True or False.")
        return self

    def describe(self) -> str:
        """
        >>> Assumptions(pattern="gpt2", dummy_prefix=False).describe()
        'split pattern gpt2, dummy prefix off'
        """
        words = {True: "on", False: "off"}
        return ", ".join(
            f"{TITLES[name]} {words[value] if isinstance(value, bool) else shorten(value, 60)}"
            for name, value in self.given().items()
        )
