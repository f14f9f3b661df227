"""The rules of docs/architecture.md that import-linter cannot hold."""

import re

from tests.support import ROOT
from tok.render.common.figure import REPLAY_SCRIPTS
from tok.ui.widgets.components import COMPONENTS, LOADER, STAND_IN

SOURCE = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "tok").rglob("*.py")]


def folders(top):
    return [path for path in [ROOT / top, *(ROOT / top).rglob("*/")] if path.is_dir() and path.name != "__pycache__"]


def test_one_module_touches_the_session_state():
    users = [path for path in SOURCE if "session_state" in path.read_text(encoding="utf-8")]
    assert users == [ROOT / "tok" / "ui" / "state" / "session.py"]


def test_every_listing_fits_a_glance():
    listings = {
        folder: [path for path in folder.glob("[!.]*") if path.name != "__pycache__"]
        for top in ("tok", "tests", "assets", "docs", "pages")
        for folder in folders(top)
    }
    assert [folder for folder, listing in listings.items() if len(listing) >= 20] == []


def test_the_folders_of_the_tests_mirror_those_of_the_source():
    inner = {folder.relative_to(ROOT / "tests") for folder in folders("tests") if any(folder.glob("test_*.py"))}
    assert [str(folder) for folder in inner if not (ROOT / "tok" / folder).is_dir()] == ["release"]
    assert {path.parent.name for path in ROOT.glob("tok/*/__init__.py")} <= {folder.parts[0] for folder in inner}


def test_each_script_belongs_to_a_component_and_each_declared_file_exists():
    web = ROOT / "assets" / "web"
    declared = {web / path for each in COMPONENTS.values() for path in (each.html, *each.scripts, *each.styles)}
    declared |= {web / path for path in (*REPLAY_SCRIPTS, LOADER, STAND_IN)}
    assert all(path.is_file() for path in declared)
    assert set(web.rglob("*.js")) <= declared


def test_each_path_that_the_docs_name_exists():
    text = "".join(path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")])
    named = re.findall(r"`((?:\w+/)+\w+\.py)`", text)
    assert named
    assert [path for path in named if not (ROOT / path).exists() and not (ROOT / "tok" / path).exists()] == []
