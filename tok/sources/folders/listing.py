"""Finds the tokenizer among all the files of a folder, a zip or a Hub repository."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tok.core.errors import TokError
from tok.core.origin import ParsedFile
from tok.core.text.wording import listed
from tok.formats.input.file import File
from tok.sources.folders.file_names import TEMPLATE_FOLDER, model_files, side_files

PART_MARK = "#"
"""In a source, what follows it picks one of several tokenizers: `sdxl#tokenizer_2`, `opus-mt#target`."""


@dataclass(frozen=True)
class Listing:
    where: str
    """What messages call it."""
    sizes: Mapping[str, int]
    """The size of each file, by its path from the top."""
    fetch: Callable[[str], File]
    read: Callable[[str], ParsedFile] | None = None
    """Reads a file that has none of the usual names. None where those are not to be tried."""
    hub_source: str = ""

    def folders(self) -> dict[str, list[str]]:
        """The names in each folder. Named chat templates count as files of the folder above theirs."""
        found: dict[str, list[str]] = defaultdict(list, {"": []})
        for path in sorted(self.sizes):
            folder, name = posixpath.split(path)
            if posixpath.basename(folder) == TEMPLATE_FOLDER:
                folder, name = posixpath.dirname(folder), f"{TEMPLATE_FOLDER}/{name}"
            found[folder].append(name)
        return dict(found)


class SeveralTokenizers(TokError):
    """The user has to pick one of `choices`."""

    def __init__(self, where: str, choices: Sequence[str]) -> None:
        self.where, self.choices = where, list(choices)
        super().__init__(
            f"{where} holds several tokenizers, in {listed(choices)}. "
            f"Pick one by ending the source in {PART_MARK}{choices[0]} or the like."
        )

    def __reduce__(self) -> tuple[type["SeveralTokenizers"], tuple[str, list[str]]]:
        return SeveralTokenizers, (self.where, self.choices)


def holds_tokenizer(names: Sequence[str]) -> bool:
    return bool(model_files(names)) or "tokenizer_config.json" in names


def tokenizer_folders(listing: Listing) -> list[str]:
    """The shallowest folders that hold a tokenizer, or else those that hold any file of one."""
    folders = listing.folders()
    found = [folder for folder, names in folders.items() if holds_tokenizer(names)]
    found = found or [folder for folder, names in folders.items() if side_files(names)][:1]
    depth = {folder: folder.count("/") + bool(folder) for folder in found}
    return [folder for folder in found if depth[folder] == min(depth.values())]
