"""Puts files into a folder, all of them or none."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from tok.core.errors import TokError
from tok.formats.input.file import File
from tok.sources.folders.file_names import ID_MAP, MODEL_CONFIGS, is_read_by_a_class, side_files

Place = str | os.PathLike[str]


def _stale(folder: Path) -> list[Path]:
    """The files of an earlier tokenizer, which a library might prefer to the new ones."""
    names = [path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("*/*.jinja"))]
    own = (name for name in names if is_read_by_a_class(name) or name.endswith(".tiktoken") or name == ID_MAP)
    return [folder / name for name in {*own, *side_files(names)} if name not in MODEL_CONFIGS]


def _holds(folder: Path, source: Path) -> bool:
    """A source that is a folder may keep its tokenizer in any folder within it."""
    if source.is_dir():
        return folder.is_relative_to(source.resolve())
    return folder in (source.resolve().parent, source.parent.resolve())


def checked_folder(place: Place, inputs: Iterable[Place] = (), *, force: bool = False) -> Path:
    """`inputs` are the paths that were read, which even `force` never writes over."""
    if not isinstance(place, str | os.PathLike) or not os.fspath(place):
        raise TokError("The folder to write to is not a path. Give the name of a new folder.")
    try:
        folder = Path(place).expanduser().resolve()
        is_filled = folder.exists() and any(folder.iterdir())
        read = [Path(path).expanduser().absolute() for path in inputs if os.path.exists(os.path.expanduser(path))]  # noqa: PTH110, PTH111 (these never raise)
    except (OSError, RuntimeError, ValueError) as error:
        raise TokError(f"Cannot write to {place}: {getattr(error, 'strerror', error)}. Give a new folder.") from None
    if is_filled and any(_holds(folder, path) for path in read):
        raise TokError(f"{place} holds the input or lies in it, and that is never overwritten. Give a new folder.")
    if is_filled and not force:
        raise TokError(f"{place} already has files. Give a new or empty folder (or --force, on the command line).")
    return folder


def write_folder(folder: Path, files: Sequence[File]) -> None:
    """They are written beside it first. Of what it already holds, only a tokenizer's files are replaced."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".tok-", dir=folder.parent) as temporary:
            (draft := Path(temporary, "new")).mkdir()
            for file in files:
                (draft / file.name).write_bytes(file.data)
            if folder.exists():
                _swap(folder, draft, Path(temporary))
            else:
                draft.rename(folder)
    except OSError as error:
        raise TokError(f"Cannot write to {folder}: {error.strerror}. Give a folder that you may write to.") from None


def _swap(folder: Path, draft: Path, spare: Path) -> None:
    """The folder itself stays, since it may be the current one. An interruption moves everything back."""
    new = list(draft.iterdir())
    old = {*_stale(folder), *(folder / path.name for path in new if (folder / path.name).exists())}
    moves = [(path, spare / str(n)) for n, path in enumerate(old) if not path.is_dir()]
    moves += [(path, folder / path.name) for path in new]
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if not os.path.lexists(source):
                target.rename(source)
        raise
