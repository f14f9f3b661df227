"""Which of several files make one tokenizer: in a folder, a zip, an upload or a Hub repository."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tok.core.errors import TokError
from tok.core.origin import ParsedFile, SideFile
from tok.core.text.wording import listed
from tok.formats.detect import EmptyObject

SIDE_FILES = (
    "config.json",
    "generation_config.json",
    "added_tokens.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
)
USUAL_MODEL_FILES = (
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "spm_char.model",
)
# The usual names of a model file, best first. The files of one line may belong together.
_MODEL_FILE_NAMES = (
    r"tokenizer\.json",
    r"tekken.*\.json",
    r".*\.(model(\.v\w+)?|spm|tiktoken)",
    r"(vocab|encoder|merges)\.json|merges\.txt|vocab\.bpe",
    r"vocab\.txt",
    r".*\.vocab",
)
# Where no file has a usual name, these are still not worth opening.
_NEVER = re.compile(r"\..*|.*\.(bin|safetensors|pt|pth|ckpt|h5|onnx|msgpack|md|py|ipynb|png|jpg|zip)", re.IGNORECASE)
_MOST_TRIED = 50

Read = Callable[[str], ParsedFile]


def model_files(names: Iterable[str]) -> list[str]:
    """The files that go by a model file's usual names, of the best kind only, so that nothing else need be fetched.

    >>> model_files(["model.safetensors", "spiece.model", "tokenizer.json"])
    ['tokenizer.json']
    """
    names = sorted(name for name in names if not name.startswith("."))
    for usual in _MODEL_FILE_NAMES:
        if found := [name for name in names if re.fullmatch(usual, name)]:
            return [name for name in USUAL_MODEL_FILES if name in found][:1] or found
    return []


def side_files(names: Iterable[str]) -> list[str]:
    present = set(names)
    return [name for name in SIDE_FILES if name in present]


def _read_sides(names: Iterable[str], read: Read) -> list[ParsedFile]:
    """An empty side file says nothing, and a `config.json` may belong to something else, so those are passed over."""
    parts: list[ParsedFile] = []
    for name in side_files(names):
        of_the_model = name in ("config.json", "generation_config.json")
        try:
            part = read(name)
        except TokError as error:
            if not of_the_model and not isinstance(error, EmptyObject):
                raise
        else:
            parts += [part] if isinstance(part, SideFile) or not of_the_model else []
    return parts


def read_folder(names: Sequence[str], read: Read, where: str) -> list[ParsedFile]:
    """A broken file that has a usual name is an error. Files with other names are tried only if there is none."""
    models = model_files(names)
    parts = [read(name) for name in models] + _read_sides(names, read)
    if not models:
        others = [name for name in names if name not in SIDE_FILES and not _NEVER.fullmatch(name)]
        found, failures = _try_each(others[:_MOST_TRIED], read)
        if not found and not any(isinstance(part, SideFile) and part.kind != "model config" for part in parts):
            if len(failures) == 1:
                raise next(iter(failures.values()))
            raise TokError(
                f"{where} has no tokenizer files: it holds {listed(names) or 'nothing'}. Give the folder with "
                "tokenizer.json or the like in it, or give one file to see why it cannot be read."
            )
        parts = _noting(found + parts, list(failures))
    return parts


def read_chosen(names: Sequence[str], read: Read) -> list[ParsedFile]:
    """Files that a user picked out. A stray one is passed over only if the others make a tokenizer."""
    if len(names) == 1:
        return [read(names[0])]
    found, failures = _try_each([name for name in names if name not in SIDE_FILES], read)
    needed = model_files(names)
    for name, error in failures.items():
        if name in needed or all(isinstance(part, SideFile) for part in found):
            raise error
    return _noting(found + _read_sides(names, read), list(failures))


def _try_each(names: Sequence[str], read: Read) -> tuple[list[ParsedFile], dict[str, TokError]]:
    parts, failures = [], {}
    for name in names:
        try:
            parts.append(read(name))
        except TokError as error:
            failures[name] = error
    return parts, failures


def _noting(parts: list[ParsedFile], skipped: list[str]) -> list[ParsedFile]:
    if not skipped or not parts:
        return parts
    note = f"Passed over, as they could not be read as tokenizer files: {listed(skipped)}. Give one alone to see why."
    return [replace(parts[0], notes=(*parts[0].notes, note)), *parts[1:]]
