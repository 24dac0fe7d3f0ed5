"""Real servers on loopback ports.

with serving(workspace, base_url=endpoint.url) as server:  # in a thread of the test's process
    server.http.get("/tasks")  # as the owner
    server.http.get("/tasks", headers=bearer(server.token("read")))

with started(workspace, "--base-url", endpoint.url) as server:  # `woodox serve` itself
    server.kill()  # or server.stop(), which gives the exit status
    server.start()  # again, on the same store and ports
"""

import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from fastapi import FastAPI

from woodox.serve.addresses import listen
from woodox.serve.http.listening import HttpServer
from woodox.service.host import Host
from woodox.service.limits import Limits
from woodox.service.service import Service

TOKEN = "the-owners-token-for-tests"
_numbers = itertools.count(1)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def client(url, token=TOKEN, **more):
    headers = {"Authorization": f"Bearer {token}".encode()} if token else {}
    return httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False, **more)


class _Owned:
    def token(self, scope, name=None):
        """A new token, under a new name unless one is given."""
        order = {"name": name or f"{scope}-{next(_numbers)}", "scope": scope}
        return self.http.post("/tokens", json=order).raise_for_status().json()["token"]


@dataclass
class Server(_Owned):
    url: str
    service: Service
    http: httpx2.Client
    app: FastAPI


@contextmanager
def serving(root, *, store=None, limits=None, origins=None, **flags):
    flags = {"entailment_model": "none", "embedding_model": "none", **flags}
    host = Host.open([root], store or root / ".woodox", flags, Limits(**limits or {}))
    with Service(host, TOKEN) as service, listen("127.0.0.1", 0) as listener:
        server = HttpServer(service, origins)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        try:
            with client(url) as http:
                yield Server(url, service, http, server.app)
        finally:
            server.should_exit = True
            thread.join()


class Process(_Owned):
    """Has `pid`, `url`, `grpc`, `http`, and all that the server printed as `announced`."""

    def __init__(self, root, arguments, env, log, python=sys.executable):
        self._command = [python, "-m", "woodox", "serve", "--json", *map(str, arguments)]
        self._root, self._env, self._log = root, env, log
        self._ports = [] if "--port" in arguments else ["--port", "0"]
        self.process = self.http = None

    def start(self):
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self._command, *self._ports],
                cwd=self._root,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        printed = b""
        with self.process.stdout as lines:
            while not printed.endswith(b"\n}\n") and (line := lines.readline()):
                printed += line
        assert b'"url"' in printed, self.log()
        self.announced = json.loads(printed)
        self.pid, self.url, self.grpc = (self.announced[key] for key in ("pid", "url", "grpc"))
        port, grpc_port = (address.rpartition(":")[2] for address in (self.url, self.grpc))
        self._ports = ["--port", port, "--grpc-port", grpc_port]
        self.http = client(self.url, self.announced["token"] or self._env["WOODOX_TOKEN"])

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            if self.http:
                self.http.close()

    def kill(self):
        self.stop(signal.SIGKILL)

    def log(self):
        return self._log.read_text()


@contextmanager
def started(root, *arguments, store=None, token=TOKEN, env=None, python=sys.executable):
    """With `token=None` the server makes the owner's."""
    env = {
        **os.environ,
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "WOODOX_ENTAILMENT_MODEL": "none",
        "WOODOX_EMBEDDING_MODEL": "none",
        "WOODOX_STORE": str(store or root / ".woodox"),
        "WOODOX_TOKEN": token or "",
        **(env or {}),
    }
    with tempfile.TemporaryDirectory() as folder:
        server = Process(root, arguments, env, Path(folder, "log"), python)
        try:
            server.start()
            yield server
        finally:
            server.stop()
