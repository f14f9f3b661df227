import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import require, require_hub
from tests.ui.driving import Visit, chromium_path, launch, serve


@pytest.fixture(scope="session")
def browser():
    require(chromium_path(), "needs Chromium: put it on PATH, or set TOK_TEST_CHROMIUM")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield launch(playwright)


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


@pytest.fixture
def visit(browser, offline_server):
    """Opens a page as a new visitor. No visit may end with a script error, a traceback or a call to another host."""
    visits = []

    def start(path="", server=offline_server, **query):
        visits.append(Visit(browser, server, path, query))
        return visits[-1]

    yield start
    faults = [fault for done in visits for fault in done.close()]
    assert not faults
