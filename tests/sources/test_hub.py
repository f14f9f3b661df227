"""The Hub, played by a server on loopback."""

import hashlib
import json
import re
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support import CASES, as_bytes, bpe_json, run_tok

COMMIT = "a" * 40
REPOS = {
    "org/tiny": {
        "tokenizer.json": as_bytes(bpe_json(["a", "b", "ab"], ["a b"])),
        "tokenizer_config.json": b'{"model_max_length": 8}',
        "spiece.model": b"loses to tokenizer.json",
        "model.safetensors": b"weights",
        "tokenization.py": b"code",
    },
    "org/images": {"model_index.json": b"{}", "tokenizer/tokenizer.json": as_bytes(bpe_json("ba"))},
    "org/versioned": {"tokenizer.model.v3": (CASES / "model-ids/xlmr-model-only/sentencepiece.bpe.model").read_bytes()},
    "org/stale": {path.name: path.read_bytes() for path in (CASES / "missed-finding/stale-vocab-and-merges").iterdir()},
    "org/weights": {"model.safetensors": b"weights"},
    "org/gated": {"tokenizer.json": b""},
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.split("?")[0]
        words = path.removeprefix("/api/models").strip("/").split("/")
        repo = "/".join(words[:2])
        if status := self.server.failing.get(words[-1]) or self.server.failing.get("all"):
            return self.answer(status, headers={"Retry-After": 200} if status == 429 else {})
        if repo not in REPOS:
            return self.answer(404, headers={"X-Error-Code": "RepoNotFound"})
        if words[3:] and words[3] not in ("main", COMMIT):
            return self.answer(404, headers={"X-Error-Code": "RevisionNotFound"})
        if path.startswith("/api/"):
            files = [{"rfilename": name, "size": len(content)} for name, content in REPOS[repo].items()]
            return self.answer(200, json.dumps({"id": repo, "sha": COMMIT, "siblings": files}).encode())
        if repo == "org/gated":
            return self.answer(401, headers={"X-Error-Code": "GatedRepo"})
        self.server.fetched.add(words[-1])
        content = REPOS[repo]["/".join(words[4:])]
        return self.answer(200, content, {"X-Repo-Commit": COMMIT, "ETag": f'"{hashlib.sha1(content).hexdigest()}"'})

    do_HEAD = do_GET

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.fetched, server.failing = set(), {}
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def run(*arguments, port=server.server_port, offline="0"):
        places = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
        return run_tok(*arguments, HF_ENDPOINT=f"http://127.0.0.1:{port}", HF_HUB_OFFLINE=offline, **places)

    server.run, server.cache = run, tmp_path / "hub"
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def dead_port():
    """A port that this test holds, and that refuses every connection."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def test_only_tokenizer_and_config_files_are_fetched(hub):
    status, out, _ = hub.run("encode", "hf:org/tiny", "ab", "--json")
    assert (status, json.loads(out)["ids"]) == (0, [2])
    assert hub.fetched == {"tokenizer.json", "tokenizer_config.json"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("hf:org/absent", "org/absent was not found on the Hub. Check the spelling"),
        ("hf:org/tiny@v9", "has no revision v9"),
        ("hf:org/gated", "is gated. Accept its terms at https://huggingface.co/org/gated, then sign in with `hf auth"),
        ("hf:org/weights", "has no tokenizer files: it holds model.safetensors"),
    ],
)
def test_each_failure_is_told_apart(hub, source, cause):
    status, _, error = hub.run("inspect", source)
    assert status == 2
    assert cause in error
    assert "Traceback" not in error


def test_with_no_network_only_a_cached_copy_works(hub, dead_port):
    status, _, error = hub.run("inspect", "hf:org/tiny", port=dead_port)
    assert status == 2
    assert "Cannot reach the Hub to fetch org/tiny (the network is down or slow), and no copy is cached" in error

    assert hub.run("inspect", "hf:org/tiny")[0] == 0
    for conditions in ({"port": dead_port}, {"offline": "1"}):
        status, out, _ = hub.run("inspect", "hf:org/tiny", "--json", **conditions)
        assert json.loads(out)["files"] == ["tokenizer.json", "tokenizer_config.json"]
        assert "downloaded earlier" in json.loads(out)["notes"][0]


@pytest.mark.parametrize(
    ("status", "cause"),
    [(400, "it answered 400"), (403, "Access to org/tiny is denied"), (429, "rate-limited.*200 seconds")],
)
def test_a_download_that_breaks_off_is_never_used(hub, dead_port, status, cause):
    for name in ("tokenizer.json", "tokenizer_config.json"):  # The second time, the other is cached.
        hub.failing = {name: status}
        for path in hub.cache.glob(f"*/snapshots/*/{name}"):
            path.unlink()
        code, _, error = hub.run("inspect", "hf:org/tiny")
        assert code == 2
        assert re.search(cause, error)
    assert "The cache lacks tokenizer_config.json" in hub.run("inspect", "hf:org/tiny", port=dead_port)[2]


def test_a_cached_copy_serves_when_the_hub_refuses(hub):
    assert hub.run("inspect", "hf:org/tiny")[0] == 0
    for status in (401, 403):
        hub.failing = {"all": status}
        assert "refused the request, so this is the copy" in hub.run("inspect", "hf:org/tiny")[1]


def test_a_copy_that_another_program_cached_works_offline_and_says_what_it_may_lack(hub):
    assert hub.run("inspect", "hf:org/versioned")[0] == 0
    shutil.rmtree(hub.cache.parent / "assets")
    status, out, error = hub.run("encode", "hf:org/versioned", "the boat", "--json", offline="1")
    assert (status, json.loads(out)["ids"]) == (0, [4, 27])
    assert "has no tokenizer_config.json" in error


@pytest.mark.parametrize("source", ["hf:org/images", "hf:org/images/tokenizer", "hf:org/images@main#tokenizer"])
def test_a_tokenizer_in_a_subfolder(hub, source):
    assert json.loads(hub.run("encode", source, "a", "--json")[1])["ids"] == [1]


def test_the_older_files_are_fetched_only_for_a_check(hub):
    hub.run("inspect", "hf:org/stale")
    assert "merges.txt" not in hub.fetched
    assert "warning files-disagree" in hub.run("check", "hf:org/stale")[1]
