"""A zip of a model folder. Nothing is written to disk, and only the files that are needed are unpacked."""

import io
import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from typing import BinaryIO

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import ParsedFile
from tok.core.text.wording import listed
from tok.formats.detect import read_file, reading
from tok.formats.input.file import File
from tok.formats.input.not_tokenizers import weights_error
from tok.sources.folder import model_files, read_folder, side_files

MAGIC = (b"PK\x03\x04", b"PK\x05\x06")


def read_zip(name: str, stream: BinaryIO) -> list[ParsedFile]:
    with reading(name):
        try:
            archive = zipfile.ZipFile(stream)
        except Exception:  # zipfile lets half a dozen kinds of error out of a damaged file.
            raise TokError("It is a zip file that is cut short or damaged. Download it again.") from None
        members = _model_folder(archive)
    budget = limits.FILE_BYTES

    def read(member: str) -> ParsedFile:
        nonlocal budget
        # zipfile stops at the size that a member declares, so a false one cannot get past this.
        budget -= members[member].file_size
        if budget < 0:
            raise _TooLarge
        with reading(f"{member} in {name}"):
            data = _unpack(archive, members[member])
        return read_file(File(member, data))

    try:
        return read_folder(sorted(members), read, name)
    except _TooLarge:
        raise TokError(
            f"The files needed from {name} unpack to more than {limits.FILE_BYTES // 10**6} MB, which is the limit. "
            "Zip only the tokenizer files, or unpack a GGUF model and give its path."
        ) from None


class _TooLarge(Exception):
    """Not a TokError, which would be taken for one unreadable file and passed over."""


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise TokError("It needs a password. Unpack it, and give the files themselves.")
    # zipfile bounds its output only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise TokError("It is packed by an unusual method. Unpack it, or zip it again with the default settings.")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except Exception:
        raise TokError("It is damaged. Download the zip file again.") from None


def _model_folder(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """The members of the shallowest folder that holds a tokenizer."""
    folders: dict[str, dict[str, zipfile.ZipInfo]] = defaultdict(dict)
    for member in archive.infolist():
        folder, name = posixpath.split(member.filename.replace("\\", "/"))
        if name and not name.startswith(".") and not folder.startswith("__MACOSX"):
            folders[folder][name] = member
    if any("data.pkl" in names for names in folders.values()):
        raise weights_error("a PyTorch checkpoint")
    if any("[Content_Types].xml" in names for names in folders.values()):
        raise TokError("It is an Office document. Save the table in it as CSV, or copy the cells and paste them.")
    with_model = [folder for folder, names in folders.items() if model_files(names)]
    found = with_model or [folder for folder, names in folders.items() if side_files(names)] or list(folders)
    depth = {folder: folder.count("/") + bool(folder) for folder in found}
    shallowest = sorted(folder for folder in found if depth[folder] == min(depth.values()))
    if len(shallowest) > 1 and with_model:
        raise TokError(f"It holds several tokenizers, in {listed(shallowest)}. Zip one of those folders alone.")
    return folders[shallowest[0]] if shallowest else {}


def zipped(files: Iterable[File]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return out.getvalue()
