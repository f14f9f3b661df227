"""Applies an edit to a tokenizer. The result is the tokenizer that its Hugging Face files will be."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from tok.core.errors import TokError
from tok.core.origin import NO_MODEL_FILE, Guess, ModelFile, Origin, SideFile
from tok.core.spec import Spec
from tok.core.token import AddedToken
from tok.formats.huggingface.tokenizer_json import step_types
from tok.formats.write.conversion import to_huggingface
from tok.tokenizer import Tokenizer


class Edit(Protocol):
    """A frozen value, so it can be kept, compared and applied again. Its `kind` names it where it is stored."""

    def apply(self, spec: Spec) -> Spec: ...

    def describe(self) -> str:
        """What it does, in a sentence."""


def edited(source: Tokenizer, *edits: Edit) -> Tokenizer:
    if source.load_error:
        raise TokError(source.load_error)
    spec = source.spec
    for edit in edits:
        spec = edit.apply(spec)
    spec, config_name = to_huggingface(spec), "tokenizer_config.json"
    spec = replace(spec, added=tuple(replace(token, file=config_name) for token in spec.added))
    model = ModelFile("tokenizer.json", "tokenizer.json", spec, added=spec.added, config=step_types(spec.pipeline))
    templates = {"chat_template": spec.chat_templates} if spec.chat_templates else {}
    config = SideFile(
        config_name, "tokenizer config", added=spec.added, roles=spec.roles, config={**spec.config, **templates}
    )
    side_files = config, *source.origin.side_files_of("model config")
    kept = (note for note in source.origin.notes if isinstance(note, Guess) or not source.has_model)
    notes = *(edit.describe() for edit in edits), *kept
    origin = Origin(source.name, model if source.has_model else NO_MODEL_FILE, side_files, spec, notes)
    result = Tokenizer(spec, replace(origin, parts=tuple(origin.files)))
    if result.load_error and source.has_model:
        raise TokError(f"{source.name} cannot be saved for the tokenizers library. {result.load_error}")
    return result


def changed_by_conversion(
    source: Tokenizer, result: Tokenizer, new: Iterable[AddedToken], texts: Iterable[str]
) -> str | None:
    """The first text that has none of the `new` tokens, and that is tokenized differently all the same."""
    if (
        source.spec.library_owns_added and not source.encoding_class
    ) or not source.has_model:  # It needed no converting.
        return None
    new_ids = {token.id for token in new}
    for text in texts:
        ids = result.encode(text, parse_special=True).ids
        if new_ids.isdisjoint(ids) and ids != source.encode(text, parse_special=True).ids:
            return text
    return None
