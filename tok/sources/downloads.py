"""Which downloads the app's visitors may start. The command line and the Python API are not limited."""

import os

from tok.model.errors import TokError
from tok.model.words import listed, shorten
from tok.sources.hub import PREFIX
from tok.sources.openai import ENCODINGS

VARIABLE = "TOK_HUB"


def allowed_downloads() -> list[str] | None:
    """The sources, or None for any. A value that is misspelt or empty allows nothing more than it names."""
    setting = os.environ.get(VARIABLE, "on").strip()
    if setting.lower() == "on":
        return None
    names = [name.strip().removeprefix(PREFIX) for name in setting.split(",")] if setting.lower() != "off" else []
    return [name if name in ENCODINGS else PREFIX + name for name in names if name]


def check_download(source: str) -> None:
    allowed = allowed_downloads()
    if allowed is not None and source not in allowed:
        rule = f"allows only {listed(allowed, 10)}" if allowed else "has downloads turned off"
        raise TokError(
            f"This server {rule}, so {shorten(source, 80)} cannot be fetched. Upload its files, or pick one from "
            "the list."
        )
