"""Browser tabs that serve one test after another, and share a page load.

A load costs more than the rest of a typical test, and leaves V8 to learn Streamlit's code afresh. So a tab keeps the
scripts, and only the app is stopped and started: the next visitor gets a new Streamlit session, new elements, empty
storage and an empty history. With TOK_TEST_LOAD_EACH=1, every visit is a real load.
"""

import os
from pathlib import Path

from tests.ui.driving import new_tab


class Tab:
    def __init__(self, browser, share_loads):
        self.page = new_tab(browser, painted=False)
        self.loaded_from = None
        """The server whose scripts it holds, while no visitor has it."""
        self._devtools = self.page.context.new_cdp_session(self.page)
        if share_loads:
            self.page.add_init_script(path=Path(__file__).with_suffix(".js"))

    def open(self, address):
        if self.loaded_from:
            self.page.evaluate("address => sharedLoad.start(address)", address)
        else:
            self.page.goto(address)
        self.loaded_from = None

    def clear(self, server):
        """Leave nothing of a visit to `server`."""
        self.page.unroute_all()
        if self.page.evaluate("window.sharedLoad?.stop()"):
            self.loaded_from = server
        else:
            self.page.goto("about:blank")
        self._devtools.send("Storage.clearDataForOrigin", {"origin": server, "storageTypes": "all"})
        self._devtools.send("Page.resetNavigationHistory")
        self.page.mouse.move(0, 0)


class Tabs:
    """The tabs that no test is using."""

    def __init__(self, browser):
        self.browser, self._idle = browser, []
        self.share_loads = not os.environ.get("TOK_TEST_LOAD_EACH")

    def take(self, server):
        """One that has loaded the app from `server`, or else one that holds no load that another test could use."""
        for wanted in (server, None):
            for tab in reversed(self._idle):
                if tab.loaded_from == wanted:
                    self._idle.remove(tab)
                    return tab
        return Tab(self.browser, self.share_loads)

    def give_back(self, tab, server):
        tab.clear(server)
        self._idle.append(tab)
