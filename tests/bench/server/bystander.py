"""One visitor's keystrokes while others do heavy work on the same server."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.bench.client import Client
from tests.bench.measuring import Ratio, book, fresh_text, percentile_95
from tests.support import GPT2, XLMR, hub_file
from tests.ui.driving import serve
from tok.core import limits

SECONDS_APART = 0.05
LOOP = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


def keystrokes(client, goes_on, box="tokenize-editor"):
    """Each is timed from when it was due, so that a long stall counts for every keystroke that it holds up."""
    start, timings, words = time.perf_counter(), [], fresh_text("eng_Latn", 200, 0)
    while goes_on(len(timings)):
        due = start + len(timings) * SECONDS_APART
        time.sleep(max(0, due - time.perf_counter()))
        client.type(f"{words} {len(timings)}", box)
        timings.append(time.perf_counter() - due)
    return timings


def opens(server):
    other = Client(server)
    other.query = f"tokenizer={XLMR}"

    def work():
        other.run()
        assert "250,002 tokens" in other.shown("about")["html"]

    return work


def uploads(server):
    other, content = Client(server), Path(hub_file(XLMR, "tokenizer.json")).read_bytes()

    def work():
        other.upload("tokenizer.json", content)
        assert "250,002 tokens" in other.shown("about")["html"]

    return work


def pastes(page, server):
    other, text = Client(server, page, tokenizer=GPT2), book("eng_Latn")

    def work():
        views = other.totals(other.type(text, f"{page}-editor")[1])
        assert not any("pending" in view["shown"]["html"] for view in views.values())

    return work


def beside(name, prepare):
    with serve(STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION="false") as server, ThreadPoolExecutor(1) as pool:
        client, work = Client(server, tokenizer=GPT2), prepare(server)
        idle = keystrokes(client, lambda done: done < 100)
        running = pool.submit(work)
        busy = keystrokes(client, lambda _: not running.done())
        running.result()
    name = f"keystroke while another visitor {name} ({len(busy) * SECONDS_APART:.0f} s; slowest {max(busy):.2f} s)"
    return Ratio(name, percentile_95(busy), percentile_95(idle), 5)


def beside_loops():
    with serve() as server, ThreadPoolExecutor(3) as pool:
        client, *others = (Client(server, "special", tab="chat") for _ in range(4))

        def loop(other):
            other.set("template-0", json_value=json.dumps({"draft": other.draft(LOOP, "template-0")}))
            assert "was stopped" in other.faults[0]

        running = [pool.submit(loop, other) for other in others]
        busy = keystrokes(client, lambda _: not all(each.done() for each in running), "turn-1")
        for each in running:
            each.result()
    return Ratio(
        "slowest chat keystroke beside three loops, against their limit", max(busy), limits.TEMPLATE_SECONDS, 0.5
    )


def ratios():
    hub_file(GPT2, "tokenizer.json")
    hub_file(XLMR, "tokenizer.json")
    yield beside("opens XLM-R", opens)
    yield beside("uploads XLM-R", uploads)
    yield beside("checks a book", partial(pastes, "check"))
    yield beside("compares a book", partial(pastes, "compare"))
    yield beside_loops()
