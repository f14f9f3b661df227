"""From a keystroke to the painted highlight in Chromium, against a bare component that echoes the text."""

import statistics

from playwright.sync_api import sync_playwright

from tests.bench.measuring import Ratio, fresh_text
from tests.support import GPT2, require_hub
from tests.ui.driving import Visit, launch, new_tab, serve

# A timer that is set in an animation frame runs just after that frame has been painted.
WATCH = """() => {
  window.painted = new Promise((resolve) => addEventListener("keydown", (event) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve((performance.now() - event.timeStamp) / 1000)));
    });
    observer.observe(document.querySelector(".running"), { childList: true, characterData: true, subtree: true });
  }, { once: true, capture: true }));
}"""


def keystroke(visit, key, watch=WATCH, pause_milliseconds=350):
    """The seconds until it is painted, by a script that sets `window.painted`."""
    visit.page.bring_to_front()
    visit.page.evaluate(watch)
    visit.page.keyboard.press(key)
    seconds = visit.page.evaluate("window.painted")
    visit.page.wait_for_timeout(pause_milliseconds)
    return seconds


def ratios():
    require_hub()
    with (
        sync_playwright() as playwright,
        serve() as ours,
        serve(script="tests/bench/server/echo_app.py", STREAMLIT_RUNNER_POST_SCRIPT_GC="false") as bare,
    ):
        browser = launch(playwright)
        visits = Visit(new_tab(browser), ours, "", {"tokenizer": GPT2}), Visit(new_tab(browser), bare, "", {})
        for size, most in ((1000, 2), (100_000, 4)):
            for visit in visits:
                visit.put(visit.editor, fresh_text("eng_Latn", size, 0))
                visit.page.wait_for_timeout(2000)
            turns = [[keystroke(visit, key) for visit in visits] for key in "thequickbrownfoxjumps"]
            yield Ratio(f"keystroke at {size:,} characters", *map(statistics.median, zip(*turns, strict=True)), most)
