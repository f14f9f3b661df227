"""Fetches a model's embedding matrix from the Hub as a byte range, and none of its other weights."""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tok.core.errors import TokError
from tok.core.origin import Weights
from tok.core.progress import Progress
from tok.formats.embeddings import FETCHED, Embeddings, find_embeddings
from tok.sources.folders.paths import weights_at
from tok.sources.remote.hub import TIMEOUT_SECONDS, parse_source
from tok.sources.remote.hub_errors import explained


class HubMatrix(NamedTuple):
    """What the headers say. Finding that out costs a few small requests."""

    repository: str
    commit: str
    embeddings: Embeddings
    model_bytes: int

    @property
    def folder(self) -> Path:
        from huggingface_hub import cached_assets_path

        return cached_assets_path("tok", self.repository, "embeddings") / self.commit

    @property
    def sentence(self) -> str:
        tensor = self.embeddings.matrix
        return (
            f"The embeddings of {self.repository} are {tensor.rows:,} × {tensor.columns:,}: "
            f"{tensor.size / 1e6:,.0f} MB of the {self.model_bytes / 1e6:,.0f} MB in {tensor.file}."
        )


def _stream(repository: str, commit: str, file: str, start: int, end: int) -> Iterator[bytes]:
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    headers = build_hf_headers() | {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
    address, left = hf_hub_url(repository, file, revision=commit), end - start
    with (
        explained(repository, commit, exists=True),
        get_session().stream(
            "GET", address, headers=headers, follow_redirects=True, timeout=TIMEOUT_SECONDS
        ) as response,
    ):
        hf_raise_for_status(response)
        if response.status_code != 206 and start:
            raise TokError(f"The Hub's server sends all of {file}, and not a part. Download it, and give its path.")
        for chunk in response.iter_bytes(1 << 20):
            yield chunk[:left]
            if (left := left - len(chunk)) <= 0:
                return
    raise TokError(f"The download of {file} broke off. Try again.")


def look_up_matrix(source: str, tokens: int, *, says_tied: bool | None) -> HubMatrix:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, model_info

    (name, revision), _ = parse_source(source)
    with explained(name, revision):
        info = model_info(name, revision=revision, files_metadata=True, timeout=TIMEOUT_SECONDS)
    sizes = {file.rfilename: file.size or 0 for file in info.siblings or () if "/" not in file.rfilename}
    commit = info.sha if info.sha and info.sha.isalnum() else "main"
    with explained(name, commit, exists=True):  # A mirror may list no sizes.
        for file in (file for file, size in sizes.items() if not size and ".safetensors" in file):
            sizes[file] = get_hf_file_metadata(hf_hub_url(name, file, revision=commit)).size or 0
    found = find_embeddings(sizes, lambda *part: b"".join(_stream(name, commit, *part)), tokens, says_tied=says_tied)
    return HubMatrix(name, commit, found, sizes[found.matrix.file])


def fetch_matrix(found: HubMatrix, progress: Progress) -> Weights:
    """Into the Hub's cache, as a safetensors file of its own. It is fetched once."""
    tensor = found.embeddings.matrix
    entry = {"dtype": tensor.dtype, "shape": [tensor.rows, tensor.columns], "data_offsets": [0, tensor.size]}
    header = json.dumps({tensor.name: entry}).encode()
    try:
        if not found.folder.exists():
            with TemporaryDirectory(dir=found.folder.parent) as temporary:
                (draft := Path(temporary, "new")).mkdir()
                facts = {"rows": found.embeddings.rows, "is_tied": found.embeddings.is_tied}
                (draft / FETCHED).write_text(json.dumps(facts), encoding="utf-8")
                with (draft / "model.safetensors").open("wb") as stream:
                    stream.write(len(header).to_bytes(8, "little") + header)
                    for chunk in _stream(*found[:2], tensor.file, tensor.start, tensor.start + tensor.size):
                        stream.write(chunk)
                        progress(min(1, stream.tell() / tensor.size), f"Fetching {tensor.size / 1e6:,.0f} MB")
                if not found.folder.exists():  # Another visitor may have been quicker.
                    draft.rename(found.folder)
    except OSError as error:
        raise TokError(f"Cannot store the embeddings: {error.strerror}. Set HF_HOME to a folder with room.") from None
    return weights_at(found.folder)
