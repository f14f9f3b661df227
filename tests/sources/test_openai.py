"""Downloading a rank file by name, from a server on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import tok
from tests.support import data
from tok.sources.remote import openai


class Store(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.server.behaviour == "silent":
            self.server.over.wait(5)
            return
        self.send_response(503 if self.server.behaviour == "down" else 200)
        self.end_headers()
        self.wfile.write(self.server.content)
        for _ in range(100 if self.server.behaviour == "trickling" else 0):
            if self.server.over.wait(0.05):
                return
            self.wfile.write(b"a")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def store(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Store)
    server.asked, server.behaviour, server.content, server.over = [], "fine", b"", threading.Event()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("TOK_TIKTOKEN_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    yield server
    server.over.set()
    server.shutdown()
    server.server_close()


def test_it_is_downloaded_once_and_then_works_offline(store):
    store.content = data("tokenizers/tiktoken-cl100k/cl100k_base.tiktoken").read_bytes()
    for _ in range(2):
        assert tok.load("cl100k_base").encode("hello world").ids == [15339, 1917]
    assert store.asked == ["/cl100k_base.tiktoken"]


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ("silent", "it timed out"),
        ("trickling", "it timed out"),
        ("down", "answered 503"),
        ("fine", "checksum is wrong"),
    ],
)
def test_a_download_that_fails_says_why_and_caches_nothing(store, monkeypatch, tmp_path, behaviour, cause):
    if "timed out" in cause:
        monkeypatch.setattr(openai, "_SILENCE_SECONDS", 0.4)
        monkeypatch.setattr(openai, "_TOTAL_SECONDS", 0.6)
    store.behaviour = behaviour
    with pytest.raises(tok.TokError, match=f"{cause}.* yourself and give that file"):
        tok.load("o200k_base")
    assert not list(tmp_path.iterdir())
