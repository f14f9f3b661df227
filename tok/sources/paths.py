"""Files and folders on this machine."""

from pathlib import Path

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import ParsedFile
from tok.formats.detect import read_file, reading
from tok.formats.gguf import gguf_file
from tok.formats.gguf.header import MAGIC as GGUF_MAGIC
from tok.formats.input.file import File
from tok.formats.input.not_tokenizers import refuse_lookalike
from tok.sources import archive
from tok.sources.folder import read_folder

_HEAD = 2048


def _unopenable(path: Path, error: OSError) -> TokError:
    return TokError(f"Cannot open {path}: {error.strerror}. Check the path and its permissions.")


def read_one(path: Path) -> ParsedFile:
    """Only the header of a GGUF file is read, so that alone may be of any size."""
    try:
        size = path.stat().st_size
        with path.open("rb") as stream:
            head = stream.peek(_HEAD)[:_HEAD]
            with reading(path.name):
                if head.startswith(GGUF_MAGIC) and size:
                    return gguf_file.read_stream(path.name, stream, size)
                if size > limits.FILE_BYTES:
                    refuse_lookalike(head)
            limits.check_file_size(path.name, size)
            # A pipe or a device has no size, so the read is bounded too.
            return read_file(File(path.name, stream.read(size + 1 if size else limits.FILE_BYTES + 1)))
    except OSError as error:
        raise _unopenable(path, error) from None


def read_path(path: Path) -> list[ParsedFile]:
    try:
        if path.is_dir():
            names = sorted(entry.name for entry in path.iterdir() if entry.is_file())
            return read_folder(names, lambda name: read_one(path / name), f"The folder {path}")
        if path.is_file():
            with path.open("rb") as stream:
                if stream.read(4) in archive.MAGIC:
                    return archive.read_zip(path.name, stream)
    except OSError as error:
        raise _unopenable(path, error) from None
    return [read_one(path)]
