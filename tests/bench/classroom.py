"""A class of 30 on one server, and the server's memory as visitors upload files and leave."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from tests.bench.client import Client
from tests.bench.measuring import Ratio, fresh_text
from tests.support import GPT2, hub_file
from tests.ui.driving import serve

CLASS, SECONDS, LONE_SECONDS, CHARACTERS = 30, 120, 30, 200
SHORT_TEXT = 20
WAVES, WAVE = 8, 5


def megabytes():
    [server] = psutil.Process().children()
    return server.memory_info().rss / 1e6


def tokenize(client, text):
    taken, answer = client.edit(text)
    assert f"<b>{len(text)}</b> characters" in answer["counts"]
    return taken


def draw_tree(client, text):
    taken, answer = client.edit(text[:SHORT_TEXT], "tree")
    assert (answer["leaves"], answer["rerun"]) == (len(text[:SHORT_TEXT].encode()), False)
    return taken


def follow_lesson(client, text):
    taken, answer = client.edit(text[:SHORT_TEXT], "lesson-7")
    assert answer["html"].count("<tr>") == 2
    return taken


def edit(work, client, number, seconds):
    """Once a second, at a moment in that second that moves round, so that visitors also collide."""
    start, timings, words = time.monotonic(), [], fresh_text("eng_Latn", CHARACTERS, number)
    for turn in range(seconds):
        time.sleep(max(0, start + turn + hash((number, turn)) % 1000 / 1000 - time.monotonic()))
        timings.append(work(client, f"{number} {turn} {words}"))
    assert not client.faults
    return timings


def percentile_95(timings):
    return statistics.quantiles(timings, n=20)[-1]


def a_class(server, page, work):
    first = Client(server, page, tokenizer=GPT2, lesson=7)
    lone, before = edit(work, first, CLASS, LONE_SECONDS), megabytes()
    clients = [Client(server, page, tokenizer=GPT2, lesson=7) for _ in range(CLASS)]
    with ThreadPoolExecutor(CLASS) as pool:
        timings = [t for own in pool.map(partial(edit, work), clients, range(CLASS), [SECONDS] * CLASS) for t in own]
    yield Ratio(f"95th percentile of {CLASS} visitors on /{page}", percentile_95(timings), percentile_95(lone), 5)
    yield Ratio(f"memory with {CLASS} visitors of GPT-2, against one", megabytes(), before, 1.5, "MB")
    for client in (first, *clients):
        client.close()


def uploads(server):
    content, sizes = Path(hub_file(GPT2, "tokenizer.json")).read_bytes(), []
    for _ in range(WAVES):
        clients = [Client(server) for _ in range(WAVE)]
        for client in clients:
            client.upload("tokenizer.json", content)
            assert "50,257 tokens" in client.shown("about")["html"]
        sizes.append(megabytes())
        for client in clients:
            client.close()
        time.sleep(3)
    yield Ratio(
        f"memory after {WAVES * WAVE} uploads, against {WAVES * WAVE // 2}",
        sizes[-1],
        sizes[WAVES // 2 - 1],
        1.15,
        "MB",
    )


def ratios():
    hub_file(GPT2, "tokenizer.json")
    # A visitor who leaves is kept for two minutes, in case they come back. Here that is two seconds.
    settings = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2", "STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}
    classes = {"": tokenize, "merges": draw_tree, "learn": follow_lesson}
    for part in (*(partial(a_class, page=page, work=work) for page, work in classes.items()), uploads):
        with serve(**settings) as server:
            yield from part(server)
