"""The package as others get it: built, and installed in a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.util import source_from_cache
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import CASES, ROOT, require, require_full_run
from tests.ui.driving import serve

UV = (sys.executable, "-m", "uv")


def run(*command, folder):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def reuse_bytecode(environment):
    """uv links each library's files from one cache, so what Python has compiled of them here holds there too."""
    here = Path(sysconfig.get_path("purelib"))
    there = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    for parent, _, names in os.walk(there):
        ours, theirs = here / Path(parent).relative_to(there), Path(parent)
        for compiled in ours.glob(f"__pycache__/*.{sys.implementation.cache_tag}.pyc"):
            source, copy = Path(source_from_cache(compiled)), theirs / "__pycache__" / compiled.name
            if source.name in names and source.exists() and source.samefile(theirs / source.name) and not copy.exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(compiled, copy)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    require_full_run("a package index")
    return tmp_path_factory.mktemp("installed")


def check_installed(folder):
    python, tok = (folder / "env" / "bin" / name for name in ("python", "tok"))
    script = "import sys, tok; print(len(tok.load('supernova-nepali')), 'streamlit' in sys.modules, tok.__file__)"
    assert run(python, "-c", script, folder=folder).startswith(f"348 False {folder}")
    (folder / "text.txt").write_text("नेपाल\n", encoding="utf-8")
    for command, says in {
        "inspect skyer-vocab": "excerpt",
        "encode supernova-nepali नेपाल": "270",
        "tree demo-unigram walking --svg tree.svg": "(taken)",
        "check speecht5-nepali": "marker-not-special",
        "diff demo-unigram demo-unigram": "Identical",
        "corpus supernova-nepali --file text.txt": "Rényi",
    }.items():
        assert says in run(tok, *command.split(), folder=folder)


def test_the_lowest_versions_allowed_work(tmp_path):
    require_full_run("a package index")
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    run(
        *UV,
        "pip",
        "install",
        "--python",
        python,
        "--resolution",
        "lowest-direct",
        "-r",
        ROOT / "requirements.txt",
        folder=ROOT,
    )
    reuse_bytecode(tmp_path / "env")
    script = (
        "from streamlit.testing.v1 import AppTest; import tok;"
        f"print(tok.load({str(CASES / 'model-ids' / 'm2m100-ids')!r}).encode('the boat').ids,"
        "tok.check(tok.load('skyer-vocab')).worst,"
        "list(AppTest.from_file('tests/ui/entry.py').run(timeout=60).exception))"
    )
    assert run(python, "-c", script, folder=ROOT) == "[82, 73] info []\n"


@pytest.mark.own_loads
def test_a_wheel_and_then_a_git_install_work_from_any_folder(folder, visit):
    run(*UV, "build", "--wheel", "--out-dir", folder, ROOT, folder=folder)
    [wheel] = folder.glob("tok_explorer-*.whl")
    assert {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == {"tok"}
    venv.create(folder / "env")
    python = folder / "env" / "bin" / "python"
    run(*UV, "pip", "install", "--python", python, wheel, folder=folder)
    reuse_bytecode(folder / "env")
    check_installed(folder)

    with serve("demo-unigram", python=python, folder=folder) as server:
        user = visit("learn", server=server, lesson=2)
        expect(user.main.locator(".node.leaf")).to_have_count(15)
        expect(user.button("Play")).to_have_css("background-color", "rgb(0, 103, 163)")
        user.go("Special tokens")
        user.main.get_by_role("tab", name="Chat template").click()
        expect(user.main.locator(".strip")).to_contain_text("token")

    require((ROOT / ".git").exists(), "needs a git checkout")
    run(*UV, "pip", "uninstall", "--python", python, "tok-explorer", folder=folder)
    run(*UV, "pip", "install", "--python", python, f"git+{ROOT.as_uri()}", folder=folder)
    check_installed(folder)
