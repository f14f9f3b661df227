from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import require_full_run, require_hub
from tests.ui.driving import Visit, launch, new_tab, serve

# A test's page is gone before V8's optimizers pay off, and the other workers need the cores.
SHORT_LIVED = "--js-flags=--max-opt=1 --single-threaded-gc --min-semi-space-size=32"


@pytest.fixture(scope="session")
def browser():
    require_full_run("a browser")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch(playwright, SHORT_LIVED)


@pytest.fixture(scope="session")
def offline_server(browser, tmp_path_factory):
    cache = str(tmp_path_factory.mktemp("empty-cache"))
    with serve(HF_HUB_OFFLINE="1", HF_HUB_CACHE=cache) as address:
        yield address


@pytest.fixture(scope="session")
def online_server(browser):
    require_hub()
    with serve() as address:
        yield address


@pytest.fixture(scope="session")
def idle_tabs():
    """A tab that has opened the app before opens it again in a third of the time."""
    return []


@pytest.fixture
def visit(browser, offline_server, idle_tabs):
    """Opens a page as a new visitor. No visit may end with a script error, a traceback or a call to another host.

    It is a link that names no tokenizer, and so opens supernova-nepali. `tokenizer=[]` makes it a bare visit.
    """
    visits = []

    def start(path="", server=offline_server, theme="light", **query):
        tab = idle_tabs.pop() if idle_tabs else new_tab(browser)
        tab.emulate_media(color_scheme=theme)
        visits.append(Visit(tab, server, path, {"tokenizer": ""} | query))
        return visits[-1]

    yield start
    faults = [fault for done in visits for fault in done.close(f"{offline_server}/_stcore/health")]
    idle_tabs += [done.page for done in reversed(visits)]
    assert not faults


@pytest.fixture(scope="session", autouse=True)
def one_search_for_components():
    """Each AppTest would read the metadata of every installed package again, which takes longer than its page."""
    from streamlit.components.v2 import manifest_scanner

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", cache(manifest_scanner.scan_component_manifests))
        yield
