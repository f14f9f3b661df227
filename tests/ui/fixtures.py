from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import require_full_run, require_hub
from tests.ui.driving import VIEWPORT, Visit, launch, serve
from tests.ui.tabs import Tabs

# The other workers need the cores, so Chromium gets few processes and threads.
IN_PROCESS = ("--in-process-gpu", "--enable-features=NetworkServiceInProcess2")
V8_FLAGS = "--js-flags=--single-threaded-gc --min-semi-space-size=32"


@pytest.fixture(scope="session")
def tabs_for():
    """Gives the tabs for pages that serve many tests, or for short-lived ones. Each kind has a browser."""
    require_full_run("a browser")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:

        @cache
        def launched(is_short_lived):
            # V8's optimizers pay off only in a page that outlives several tests.
            return Tabs(launch(playwright, *IN_PROCESS, f"{V8_FLAGS} --max-opt=1" if is_short_lived else V8_FLAGS))

        yield launched


@pytest.fixture
def tabs(request, tabs_for):
    return tabs_for(bool(request.node.get_closest_marker("own_loads")) or "online_server" in request.fixturenames)


@pytest.fixture
def browser(tabs):
    return tabs.browser


@pytest.fixture(scope="session")
def offline_server(tmp_path_factory):
    require_full_run("a server")
    cache = str(tmp_path_factory.mktemp("empty-cache"))
    with serve(HF_HUB_OFFLINE="1", HF_HUB_CACHE=cache) as address:
        yield address


@pytest.fixture(scope="session")
def online_server():
    require_hub()
    with serve() as address:
        yield address


@pytest.fixture
def visit(request, tabs):
    """Opens a page as a new visitor. No visit may end with a script error, a traceback or a call to another host.

    It is a link that names no tokenizer, and so opens supernova-nepali. `tokenizer=[]` makes it a bare visit.
    """
    visits = []

    def start(path="", server=None, theme="light", viewport=VIEWPORT, **query):
        server = server or request.getfixturevalue("offline_server")
        tab = tabs.take(server)
        tab.page.emulate_media(color_scheme=theme)
        tab.page.set_viewport_size(viewport)
        user = Visit(tab.page, server, path, {"tokenizer": ""} | query, tab.open)
        visits.append((user, tab, server))
        return user

    yield start
    faults = [fault for user, _, _ in visits for fault in user.end()]
    for _, tab, server in reversed(visits):
        tabs.give_back(tab, server)
    assert not faults


@pytest.fixture(scope="session", autouse=True)
def one_search_for_components():
    """Each AppTest would read the metadata of every installed package again, which takes longer than its page."""
    from streamlit.components.v2 import manifest_scanner

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest_scanner, "scan_component_manifests", cache(manifest_scanner.scan_component_manifests))
        yield
