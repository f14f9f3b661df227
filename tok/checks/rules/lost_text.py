"""Characters that never reach the model, in the user's text and in built-in probes."""

from typing import NamedTuple

import regex

from tok.analysis.text.coverage import Loss, losses
from tok.analysis.vocabulary.scripts import script_of_character
from tok.checks.family import Family, Found
from tok.checks.report import Evidence
from tok.checks.rules.byte_tokens import absent_bytes, completed
from tok.checks.subject import NotRun, Subject
from tok.core.text.wording import count, listed, quoted
from tok.explain.stages import decoded

FAMILY = Family()
# Normalizers remove these on purpose. Marks and joiners have checks of their own.
_TIDIED = regex.compile(r"[\p{C}\p{M}\p{Z}\ufffd]")


class _Lost(NamedTuple):
    unknown: list[Loss]
    dropped: list[Loss]


def _in_probes(subject: Subject) -> dict[str, _Lost]:
    subject.need_engine()
    if subject.base.excerpt:
        subject.need_whole()
    return {script: _Lost(*losses(subject.tokenizer, text)) for script, text in subject.probes.items()}


def _each(lost: list[Loss]) -> str:
    return "each of " * (len(lost) > 1) + listed((quoted(loss.text) for loss in lost), 8)


def _found(subject: Subject, own: list[Loss], probed: dict[str, list[Loss]], fate: str, fix: str) -> Found | None:
    """Leads with the user's text and the scripts that the tokenizer is for, and folds the others into one sentence."""
    seen = {loss.text for loss in own}
    near = {loss.text: loss for script in probed if script in subject.scripts for loss in probed[script]}
    leading = [loss for text, loss in near.items() if text not in seen]
    others = [script for script, lost in probed.items() if lost and script not in subject.scripts]
    sentences = []
    if own:
        times = count(sum(loss.times for loss in own), "time")
        sentences.append(f"In your text, {_each(own)} {fate} ({times} in all).")
    if leading:
        sentences.append(f"In probes of the main scripts, {_each(leading)} {fate}.")
    if others:
        sentences.append(f"This {'also' if sentences else 'only'} affects other scripts: {listed(others, 8)}.")
    if not sentences:
        return None
    shown = [*own, *leading] or [probed[script][0] for script in others]
    evidence = [Evidence(None, loss.text.encode(), f"{loss.times:,}×" * (loss.text in seen)) for loss in shown]
    # A whole script that is absent makes the plainest example.
    worst = max(others, key=lambda script: len(probed[script]) / len(set(subject.probes[script])), default="")
    example = shown[0].example if own or leading else probed[worst][0].example
    if subject.has_base and not subject.base.has_no_ids:
        back = decoded(subject.tokenizer, subject.tokenizer.encode(example).ids)
        sentences.append(f"{quoted(example)} comes back as {quoted(back)}.")
    return Found(" ".join(sentences), fix, evidence, example)


@FAMILY.check(
    "drops-text",
    "warning",
    "Some characters vanish",
    "Nothing marks the place, so the model reads another text than was written, and the token count looks good.",
    reads_text=True,
)
def drops_text(subject: Subject) -> Found | None:
    subject.need_base()

    def harmful(lost: list[Loss]) -> list[Loss]:
        return [loss for loss in lost if loss.stage == "model" or not _TIDIED.match(loss.text)]

    probed = {script: harmful(lost.dropped) for script, lost in subject.once(_in_probes).items()}
    if (
        subject.base.vocabulary.spelling.byte_level
        and not subject.base.has_no_ids
        and (absent := absent_bytes(subject))
    ):
        text = f"{subject.plain_word}{completed(bytes(absent[:1]))}{subject.plain_word}"
        probed[next(iter(probed))] += harmful(losses(subject.tokenizer, text)[1])
    own = harmful(subject.coverage.dropped) if subject.coverage else []
    stages = {loss.stage for lost in (own, *probed.values()) for loss in lost}
    fixes = {
        "model": "Give the model an unknown token or byte fallback, or add the absent characters to its vocabulary.",
        "normalizer": "Take the rule that deletes them out of the normalizer.",
        "pre-tokenizer": "Use a split pattern that matches every character.",
    }
    return _found(subject, own, probed, "vanishes", " ".join(fix for stage, fix in fixes.items() if stage in stages))


@FAMILY.check(
    "unknown-characters",
    "warning",
    "Some characters are unknown",
    "They all become one token, so the model can neither read nor write them.",
    reads_text=True,
)
def unknown_characters(subject: Subject) -> Found | None:
    if subject.base.has_no_ids:
        subject.need_vocabulary()
    probed = {script: lost.unknown for script, lost in subject.once(_in_probes).items()}
    own = subject.coverage.unknown if subject.coverage else []
    if subject.has_base:
        fix = "Add them to the vocabulary and resize the embeddings, or train again with byte fallback."
        return _found(subject, own, probed, "is unknown", fix)

    # The base surely has much that the added tokens lack. Only a script that they set out to add is worth probing.
    scripts = [script for script in subject.scripts if script in subject.scripts_held and script != "Latin"]
    if not scripts and not subject.text:
        raise NotRun("It needs the base vocabulary, or a text of yours.")
    probed = {
        script: [loss for loss in probed[script] if not loss.text.isascii() or script_of_character(loss.text) == script]
        for script in scripts
    }
    fate = "is in no file given; the base may cover it"
    return _found(subject, own, probed, fate, "Attach the base, and add whatever it lacks too.")
