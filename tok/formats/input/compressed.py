"""A single file that is compressed with gzip."""

import gzip
import io
import zlib
from dataclasses import replace

from tok.core import limits
from tok.core.errors import TokError
from tok.formats.input.file import File


def unpacked(file: File) -> File:
    """The file that a gzip holds. Any other file is returned as it is."""
    if not file.data.startswith(b"\x1f\x8b\x08"):
        return file
    try:
        with gzip.open(io.BytesIO(file.data)) as stream:
            data = stream.read(limits.FILE_BYTES + 1)
    except (EOFError, OSError, zlib.error):
        raise TokError("It is a gzip file that is cut short or damaged. Download it again.") from None
    if len(data) > limits.FILE_BYTES:
        raise TokError(
            f"It unpacks to more than {limits.FILE_BYTES // 10**6} MB, which is the limit for a tokenizer file. "
            "Unpack it, and give only the tokenizer's files."
        )
    return replace(file, data=data)
