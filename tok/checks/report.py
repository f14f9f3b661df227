"""What checking a tokenizer gives."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, get_args

from tok.analysis.text.coverage import Coverage
from tok.core.settings import Runtime
from tok.core.text.wording import count, listed
from tok.core.token import TokenRef

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
LEVEL_NAMES: dict[Severity, str] = {"error": "Error", "warning": "Warning", "info": "Note"}
View = Literal["tokens", "wrapped", "merges"]
"""Where an example shows the defect: as tokens, as tokens with special tokens added, or as a merge tree."""


class Evidence(NamedTuple):
    """A token, or a character or an id that ought to be one."""

    id: int | None
    bytes: bytes
    remark: str = ""


class Contrast(NamedTuple):
    """A finding's example as two accounts of one tokenizer have it."""

    rows: Mapping[str, Sequence[TokenRef]]
    """The tokens, by who gives them."""
    stage: str
    other_runtime: Runtime | None = None
    """The runtime that the user can switch to."""


@dataclass(frozen=True)
class Finding:
    """All the cases of one defect. `example` is a text that reproduces it, if a text can."""

    code: str
    severity: Severity
    message: str
    fix: str
    ids: list[int]
    example: str | None
    title: str = field(repr=False)
    why: str = field(repr=False)
    evidence: Sequence[Evidence] = field(repr=False)
    view: View = field(repr=False)
    contrast: Contrast | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Report:
    """Each code is in one of `findings` (the most severe first), `passed` and `not_run`."""

    findings: list[Finding]
    passed: list[str]
    not_run: list[str]
    reasons: Mapping[str, str] = field(repr=False)
    """Why each check was not run."""
    coverage: Coverage | None = field(repr=False)
    """Of the user's text, if there was one and it could be encoded."""

    @property
    def worst(self) -> Severity | None:
        return self.findings[0].severity if self.findings else None

    @property
    def verdict(self) -> str:
        tally = Counter(finding.severity for finding in self.findings)
        counts = listed(count(tally[level], name.lower()) for level, name in LEVEL_NAMES.items() if tally[level])
        if self.worst == "error":
            return f"Do not use it as it is: {counts}."
        if self.worst == "warning":
            return f"No errors, but take care: {counts}."
        return f"No errors or warnings, and {counts}." if counts else "Nothing wrong was found."

    def ignoring(self, codes: Collection[str]) -> "Report":
        silenced = [finding.code for finding in self.findings if finding.code in codes]
        return replace(
            self,
            findings=[finding for finding in self.findings if finding.code not in codes],
            not_run=[*self.not_run, *silenced],
            reasons={**self.reasons, **dict.fromkeys(silenced, "It was ignored on request.")},
        )
