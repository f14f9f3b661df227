"""How a check is declared."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tok.checks.report import Contrast, Evidence, Severity, View
from tok.checks.subject import Subject


class Found(NamedTuple):
    """What a check says of the defect that it found."""

    message: str
    fix: str
    evidence: Sequence[Evidence] = ()
    example: str | None = None
    view: View = "tokens"
    contrast: Contrast | None = None
    severity: Severity | None = None
    """Where this case is worse than the check's own level."""


Test = Callable[[Subject], Found | None]
"""Returns None if the tokenizer passes, and raises `NotRun` if it cannot tell."""


class Check(NamedTuple):
    code: str
    severity: Severity
    title: str
    why: str
    test: Test
    reads_text: bool
    """Whether the user's text can change its result."""


DECLARED: dict[str, list[Check]] = {}
"""The checks of each module."""


def rule(code: str, severity: Severity, title: str, *, reads_text: bool = False) -> Callable[[Test], Test]:
    """Declare a check. The docstring of its function says why the defect matters, and users read it."""

    def register(test: Test) -> Test:
        why = " ".join(str(test.__doc__).split())
        DECLARED.setdefault(test.__module__, []).append(Check(code, severity, title, why, test, reads_text))
        return test

    return register
