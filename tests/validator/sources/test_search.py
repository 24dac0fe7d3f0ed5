import json
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from woodox.errors import UsageError
from woodox.memory.log import blob_iri
from woodox.validator.claims import Statement
from woodox.validator.sources import web
from woodox.validator.sources.lookup import look_up

CLAIM = "The bridge opened in 1932."


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        if self.server.reply is None:
            self.server.released.wait()
            return
        status, reply = self.server.reply
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def _no_proxy_or_key(monkeypatch):
    for name in [n for n in os.environ if n.lower().endswith("_proxy") or n == "SERPER_API_KEY"]:
        monkeypatch.delenv(name)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests, server.reply, server.released = [], None, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def search(engine, *claims):
    return look_up([Statement(claim, (0, 1)) for claim in claims or [CLAIM]], None, engine)


def test_searxng(server):
    result = {"url": "https://a.example/\nb", "title": "Bridge", "content": "Opened\ud800 1937."}
    server.reply = 200, {"results": [result, 7, {"url": 1}]}
    (source,), down = search(f"{server.url}/searx/", '!!g :fr site:x "A&B" -opened at 9:30')
    assert source.text == "https://a.example/ b\nBridge\nOpened\ufffd 1937."
    assert (source.iri, down) == (blob_iri(source.text), [])
    asked = urlsplit(server.requests[0][0])
    assert asked.path == "/searx/search"
    assert parse_qs(asked.query) == {"q": ["g fr site x A&B opened at 9:30"], "format": ["json"]}


def test_serper(server, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "secret")
    server.reply = 200, {"organic": [{"link": "https://a.example", "snippet": "1937年通车"}]}
    (source,) = search(f"serper:{server.url}").sources
    ((path, headers, body),) = server.requests
    assert source.text == "https://a.example\n1937年通车"
    assert (path, headers["X-API-KEY"], json.loads(body)) == ("/search", "secret", {"q": CLAIM})


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ((500, b""), "HTTP 500"),
        ((403, b""), "json format"),
        ((302, b""), "HTTP 302"),
        ((200, b"<html>"), "JSON"),
        ((200, []), "no list"),
        ((200, {"results": [], "unresponsive_engines": [["a", "timeout"]]}), "its engines"),
        ((200, b" " * 2000), "sent over"),
    ],
)
def test_a_bad_reply_is_named_once_and_without_the_password(server, monkeypatch, reply, fault):
    monkeypatch.setattr(web, "MAX_REPLY_BYTES", 1000)
    server.reply = reply
    sources, (down,) = search(server.url.replace("//", "//ann:secret@"), "One.", "Two.")
    assert (sources, len(server.requests)) == ([], 2)
    assert fault in down
    assert "secret" not in down


@pytest.mark.parametrize("limit", ["REQUEST_SECONDS", "TOTAL_SECONDS"])
def test_a_silent_server_is_down(server, monkeypatch, limit):
    monkeypatch.setattr(web, limit, 0.05)
    assert "in time" in search(server.url).down[0]


def test_the_knowledge_base_answers_while_search_is_down(tmp_path):
    (tmp_path / "a.txt").write_text(CLAIM)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        sources, (down,) = look_up([Statement(CLAIM, (0, 1))], tmp_path, url)
    assert len(sources) == 1
    assert "cannot be reached" in down


def test_claims_past_the_limit_are_not_dropped_silently(server, monkeypatch):
    monkeypatch.setattr(web, "MAX_CLAIMS", 2)
    server.reply = 200, {"results": []}
    assert "first 2 claims" in search(server.url, "One.", "One.", "Two.", "Three.").down[0]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "value", ["google", "file:///a", "http://", "http://[", "serper:x", "serper"]
)
def test_a_bad_setting_is_refused_before_any_search(value):
    with pytest.raises(UsageError, match=r"--search|SERPER_API_KEY"):
        look_up([], None, value)
