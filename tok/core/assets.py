"""Where the app's own files are."""

from functools import cache
from pathlib import Path


def app_folder() -> Path:
    """The folder with `app.py`, `pages/`, `assets/` and `.streamlit/`, in a wheel or in a checkout."""
    package = Path(__file__).resolve().parents[1]
    bundled = package / "_app"
    return bundled if (bundled / "app.py").is_file() else package.parent


def asset(*parts: str) -> Path:
    """The path of a file under `assets/`."""
    return app_folder().joinpath("assets", *parts)


@cache
def web_files(*paths: str) -> str:
    """The text of files under `assets/web/`, one after another."""
    return "".join(asset("web", path).read_text(encoding="utf-8") for path in paths)
