"""The rules of two tokenizers, side by side, as their files declare them."""

import hashlib
import json
from collections.abc import Iterator
from itertools import islice, permutations
from typing import NamedTuple

from tok.core import limits
from tok.core.origin import SentencePieceProgram, TiktokenProgram, TokenizersProgram
from tok.core.pipeline import inserted_tokens, steps
from tok.core.text.patterns import name_of
from tok.core.text.wording import count
from tok.formats.sentencepiece.model_file import ModelProto
from tok.tokenizer import Tokenizer

_NONE = "none"
# These change offsets or speed, and never an id.
_COSMETIC = ("type", "trim_offsets", "dropout", "str_rep")
_DEFAULTS: dict[str, dict[str, object]] = {"ByteLevel": {"use_regex": True}, "Metaspace": {"split": True}}


class Change(NamedTuple):
    name: str
    left: str
    right: str

    @property
    def may_cut_differently(self) -> bool:
        return self.name in ("algorithm", "normalizer", "pre-tokenizer", "model options", "merges", "scores")


def _digest(text: str | bytes) -> str:
    return hashlib.sha256(text.encode() if isinstance(text, str) else text).hexdigest()[:8]


def _value(value: object) -> str:
    if isinstance(value, dict) and isinstance(value.get("Regex"), str):
        return name_of(value["Regex"])
    written = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return written if len(written) <= 400 else f"{len(written):,} characters, digest {_digest(written)}"


def _options(step: dict[str, object]) -> str:
    """Those that are off are left out, so that files from different versions compare equal."""
    given = _DEFAULTS.get(str(step.get("type")), {}) | step
    own = {key: v for key, v in given.items() if key not in _COSMETIC and v is not False and v not in (None, "")}
    return ", ".join(key if value is True else f"{key}={_value(value)}" for key, value in sorted(own.items()))


def _stage(stage: object) -> str:
    found = ((step.get("type"), _options(step)) for step in steps(stage))
    return " → ".join(f"{name}({options})" if options else str(name) for name, options in found) or _NONE


def _stages(tokenizer: Tokenizer) -> dict[str, str]:
    declared, program = tokenizer.declared, tokenizer.declared.base.program
    if isinstance(program, TokenizersProgram):
        split = f"split pattern {program.split} → " if program.split else ""
        return {
            "normalizer": _stage(program.pipeline.get("normalizer")),
            "pre-tokenizer": split + _stage(program.pipeline.get("pre_tokenizer")),
            "model options": _options(dict(program.model)) or _NONE,
            "decoder": _stage(program.pipeline.get("decoder")),
        }
    if isinstance(program, SentencePieceProgram):
        spec = ModelProto.FromString(program.proto).normalizer_spec
        options = {
            "rules": spec.precompiled_charsmap and _digest(spec.precompiled_charsmap),
            "add_dummy_prefix": spec.add_dummy_prefix,
            "remove_extra_whitespaces": spec.remove_extra_whitespaces,
        }
        fallback = {"byte_fallback": declared.base.vocabulary.spelling.byte_fallback}
        return {
            "normalizer": f"SentencePiece({_options({key: value or None for key, value in options.items()})})",
            "model options": _options(dict(fallback)) or _NONE,
        }
    return {"pre-tokenizer": f"split pattern {program.pattern}"} if isinstance(program, TiktokenProgram) else {}


def _wrapping(tokenizer: Tokenizer) -> str:
    """A post-processor is run only if it inserts something, since that starts the engine."""
    program = tokenizer.declared.base.program
    if tokenizer.declared.wrapping is None and isinstance(program, TokenizersProgram):
        processor = program.pipeline.get("post_processor")
        templates = [step.get("single") for step in steps(processor) if isinstance(step.get("single"), list)]
        if len(templates) == 1:
            items = (entry for item in templates[0] or () if isinstance(item, dict) for entry in item.values())
            return " ".join(str(entry.get("id")) for entry in items if isinstance(entry, dict))
        names = [name for name, _ in inserted_tokens(processor)]
        return " ".join([*names[:1], "A", *names[1:]])
    slots = tokenizer.wrapping.single
    return " ".join(s.content if isinstance(s.content, str) else tokenizer.token(s.content).piece for s in slots)


def _description(tokenizer: Tokenizer) -> dict[str, str]:
    templates = tokenizer.declared.chat_templates
    settings: dict[str, str] = {}
    for part in tokenizer.declared.parts:
        settings |= {
            key: _value(part.settings[key])
            for key in ("model_max_length", "truncation", "padding")
            if key in part.settings
        }
    return {
        "algorithm": tokenizer.algorithm,
        **_stages(tokenizer),
        "wrapping": _wrapping(tokenizer),
        "chat template": f"digest {_digest(json.dumps(templates, sort_keys=True))}" if templates else _NONE,
        **settings,
    }


def differing_merges(left: Tokenizer, right: Tokenizer) -> Iterator[str]:
    """Texts round the first merges at which two lists part ways."""
    ours, theirs = left.declared.base.merges, right.declared.base.merges
    if ours is None or theirs is None:
        return
    pairs = zip(zip(ours.lefts, ours.rights, strict=True), zip(theirs.lefts, theirs.rights, strict=True), strict=False)
    ranks = [*islice((rank for rank, (a, b) in enumerate(pairs) if a != b), 50), min(len(ours), len(theirs))]
    sides = [(ours, left.declared.base.vocabulary.spelling), (theirs, right.declared.base.vocabulary.spelling)]
    for rank in ranks:
        texts = [way.meaning(own.results[rank]).decode("utf-8", "ignore") for own, way in sides if rank < len(own)]
        yield from texts
        # The order of two merges shows only where they overlap.
        yield from (a + b[at:] for a, b in permutations(texts, 2) for at in range(1, len(b)) if a.endswith(b[:at]))


def named_in_rules(tokenizer: Tokenizer) -> Iterator[str]:
    """Texts that its rules single out: what they replace or cut at, and a word just past WordPiece's limit."""
    program = tokenizer.declared.base.program
    if not isinstance(program, TokenizersProgram):
        return
    for step in (*steps(program.pipeline.get("normalizer")), *steps(program.pipeline.get("pre_tokenizer"))):
        patterns = step["pattern"].values() if isinstance(step.get("pattern"), dict) else ()
        yield from (form.format(text) for text in patterns if isinstance(text, str) for form in ("{}", "a{}a"))
    if type(longest := program.model.get("max_input_chars_per_word")) is int:
        yield "a" * min(longest + 1, limits.WORDPIECE_WORD_CHARACTERS)


def pipeline_changes(left: Tokenizer, right: Tokenizer) -> list[Change]:
    """Two formats may state one rule in different words, so a change need not alter any id."""
    ours, theirs = _description(left), _description(right)
    changes = [Change(name, ours.get(name, _NONE), theirs.get(name, _NONE)) for name in ours | theirs]
    a, b = left.declared.base.merges, right.declared.base.merges
    if a is not None and b is not None and (a.lefts, a.rights) != (b.lefts, b.rights):
        changes.append(
            Change("merges", count(len(a), "merge"), count(len(b), "merge") + ", not all the same" * (len(a) == len(b)))
        )
    return [change for change in changes if change.left != change.right]
