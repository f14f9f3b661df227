"""Tests that share a page load share nothing else."""

import re

from playwright.sync_api import expect

from tests.support import bpe_json
from tests.ui.driving import Visit


def test_the_next_visitor_of_a_tab_has_its_scripts_and_nothing_of_the_last(tabs, offline_server):
    def arrive():
        tab = tabs.take(offline_server)
        user = Visit(tab.page, offline_server, "", {}, tab.open)
        user.wait_until_kept()
        return tab, user, *tab.page.evaluate("[performance.timeOrigin, tokKeeper.data.key]")

    tab, first, loaded_at, session = arrive()
    first.upload(**{"tiny.json": bpe_json("ab")})
    expect(first.name).to_have_value("tiny.json")
    first.editor.fill("abba secret")
    first.press("Files and notes")
    first.go("Merge trees")
    first.wait_until_kept()
    assert not first.end()
    tabs.give_back(tab, offline_server)

    tab, second, next_loaded_at, next_session = arrive()
    assert (next_loaded_at == loaded_at) is tabs.share_loads
    assert next_session != session
    expect(second.name).to_have_value("demo-bpe")
    expect(second.editor).to_have_value(re.compile("^Hello"))
    expect(second.notes).to_be_hidden()
    assert not re.search("secret|tiny", str(second.page.evaluate("tokKeeper.store.records()")))
    saved = []
    second.on("download", lambda download: saved.append(download))
    second.download(second.button("Download SVG"))
    second.go("Compare")
    second.wait_until_kept()
    assert (len(saved), second.page.evaluate("navigation.entries().length")) == (1, 2), "a click is heard once"
    assert not second.end()
    tabs.give_back(tab, offline_server)
