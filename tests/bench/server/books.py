"""From a keystroke to the painted page in Chromium, with a book in the editor, against the same page with 1,000."""

import statistics
import time

from playwright.sync_api import expect, sync_playwright

from tests.bench.measuring import Ratio, book
from tests.bench.server.keystrokes import keystroke
from tests.support import GPT2, require_hub
from tests.ui.driving import Visit, launch, new_tab, serve

PAGES = {
    "Tokenize": ("", {}),
    "Pipeline": ("", {"tab": "pipeline"}),
    "Check": ("check", {}),
    "Compare": ("compare", {}),
    "Edit": ("edit", {}),
}
# A timer that is set in an animation frame runs just after that frame has been painted.
WATCH = """() => {
  window.painted = new Promise((resolve) => addEventListener("keydown", (event) => {
    const [box, before] = [event.target, event.target.stamp];
    const isDrawn = (root) => root.live.stamps[box.draftId] > before && !root.dataset.waiting;
    const look = () => {
      const views = tokFastPath.followers(box);
      if (views.length && views.every(isDrawn)) setTimeout(() => resolve((performance.now() - event.timeStamp) / 1000));
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""


def until_whole(visit):
    expect(visit.main.locator(".pending, [data-waiting]")).to_have_count(0, timeout=300_000)


def ratios():
    require_hub()
    with sync_playwright() as playwright, serve() as server:
        browser = launch(playwright)
        for language in ("eng_Latn", "npi_Deva"):
            for name, (page, query) in PAGES.items():
                visits = [Visit(new_tab(browser), server, page, {"tokenizer": GPT2} | query) for _ in range(2)]
                for visit, text in zip(visits, (book(language), book(language)[:1000]), strict=True):
                    visit.page.bring_to_front()
                    visit.put(visit.editor, text)
                    visit.page.wait_for_timeout(1000)
                    until_whole(visit)
                visit.page.wait_for_timeout(3000)
                turns = [
                    [keystroke(visit, key, WATCH, pause_milliseconds=200) for visit in visits]
                    for key in "thequickbrown"
                ]
                start = time.perf_counter()
                until_whole(visits[0])
                name = f"key to paint on {name}, {language[:3]} (totals after {time.perf_counter() - start:.0f} s)"
                yield Ratio(name, *map(statistics.median, zip(*turns, strict=True)), 3)
                for visit in visits:
                    visit.page.context.close()
