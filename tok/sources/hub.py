"""Tokenizers on the Hugging Face Hub. Only tokenizer and config files are fetched, never weights or code."""

import re
from pathlib import Path

from tok.core import limits
from tok.core.errors import TokError
from tok.core.origin import ParsedFile
from tok.core.progress import Progress
from tok.core.text.wording import echoed, listed
from tok.sources.folder import SIDE_FILES, USUAL_MODEL_FILES, model_files, read_folder, side_files
from tok.sources.paths import read_one

PREFIX = "hf:"

_SOURCE = re.compile(r"hf:((?:\w[\w.-]*/)?\w[\w.-]*)(?:@(\w[\w./-]*))?", re.ASCII)
_TIMEOUT_SECONDS = 15


class _Unreachable(TokError):
    """The Hub did not answer, so a cached copy is worth a try."""


def read_hub(source: str, progress: Progress) -> list[ParsedFile]:
    match = _SOURCE.fullmatch(source)
    if not match or ".." in source:
        raise TokError(
            f"{echoed(source, 80)} is not a Hub name. Write it as hf:ORG/NAME or hf:ORG/NAME@REVISION, "
            "for example hf:openai-community/gpt2."
        )
    repo, revision = match[1], match[2]
    notes: tuple[str, ...] = ()
    try:
        paths = _download(repo, revision, progress)
    except _Unreachable:
        paths = _cached(repo, revision)
        if not model_files(paths) and "tokenizer_config.json" not in paths:
            raise
        notes = ("The Hub could not be reached, so this is the copy that was downloaded earlier.",)
    progress(0.9, "Reading the vocabulary")
    parts = read_folder(list(paths), lambda name: read_one(paths[name]), repo)
    return [parts[0].with_notes(notes), *parts[1:]]


def _download(repo: str, revision: str | None, progress: Progress) -> dict[str, Path]:
    import huggingface_hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    progress(0.0, f"Looking up {repo}")
    try:
        info = huggingface_hub.model_info(repo, revision=revision, files_metadata=True, timeout=_TIMEOUT_SECONDS)
        sizes = {entry.rfilename: entry.size or 0 for entry in info.siblings or () if "/" not in entry.rfilename}
        models = model_files(sizes)
        if not models and "tokenizer_config.json" not in sizes:
            raise TokError(
                f"{repo} is on the Hub, but has no tokenizer files: it holds {listed(sorted(sizes)) or 'nothing'}. "
                "Load the model that it was built from, which its model card usually names."
            )
        wanted = models + side_files(sizes)
        paths = {}
        for index, name in enumerate(wanted):
            limits.check_file_size(name, sizes[name])
            progress(0.1 + 0.8 * index / len(wanted), f"Fetching {name}")
            with disable_progress_bars():
                paths[name] = Path(huggingface_hub.hf_hub_download(repo, name, revision=revision))
    except TokError:
        raise
    except Exception as error:  # The HTTP client under huggingface_hub has its own family of errors.
        raise _explain(error, repo, revision) from None
    return paths


def _cached(repo: str, revision: str | None) -> dict[str, Path]:
    from huggingface_hub import try_to_load_from_cache

    for name in (*USUAL_MODEL_FILES, "vocab.json", "vocab.txt", *SIDE_FILES):
        if isinstance(path := try_to_load_from_cache(repo, name, revision=revision), str):
            folder = Path(path).parent
            names = [entry.name for entry in folder.iterdir() if entry.is_file()]
            return {found: folder / found for found in model_files(names) + side_files(names)}
    return {}


def _explain(error: Exception, repo: str, revision: str | None) -> TokError:
    from huggingface_hub import errors

    sign_in = "sign in with `hf auth login` or set HF_TOKEN"
    if isinstance(error, errors.GatedRepoError):
        return TokError(f"{repo} is gated. Accept its terms at https://huggingface.co/{repo}, then {sign_in}.")
    if isinstance(error, errors.RevisionNotFoundError):
        return TokError(f"{repo} has no revision {revision}. Check the branch, tag or commit, or leave it out.")
    if isinstance(error, errors.HFValidationError):
        return TokError(f"{repo} is not a valid Hub name. Write it as ORG/NAME, as on the model's page.")
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    if status in (401, 403, 404):
        answer = "was not found on the Hub" if status != 403 else "was not found on the Hub, or access to it is refused"
        return TokError(f"{repo} {answer}. Check the spelling of ORG/NAME. If it is private, {sign_in}.")
    if isinstance(error, OSError) and error.filename:
        return TokError(f"Cannot store {repo}: {error.strerror}. Set HF_HOME to a folder that can be written to.")
    offline = isinstance(error, errors.OfflineModeIsEnabled)
    cause = "HF_HUB_OFFLINE is set" if offline else f"it answered {status}" if status else "the network is down or slow"
    return _Unreachable(
        f"Cannot reach the Hub to fetch {repo} ({cause}), and no copy is cached. "
        "Check the connection and try again, or load the files themselves. The built-in tokenizers work offline."
    )
