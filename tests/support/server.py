"""A real server on a loopback port, in a thread of the test's own process.

with serving(workspace, base_url=endpoint.url) as server:
    server.http.get("/tasks")  # as the owner
"""

import socket
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
import uvicorn

from woodox.serve.http.app import create_app
from woodox.service.host import Host
from woodox.service.limits import Limits
from woodox.service.service import Service

TOKEN = "the-owners-token-for-tests"


@dataclass
class Server:
    url: str
    service: Service
    http: httpx2.Client


@contextmanager
def serving(root, *, store=None, limits=None, **flags):
    flags = {"entailment_model": "none", "embedding_model": "none", **flags}
    host = Host.open([root], store or root / ".woodox", flags, Limits(**limits or {}))
    with Service(host, TOKEN) as service, socket.create_server(("127.0.0.1", 0)) as listener:
        config = uvicorn.Config(create_app(service), log_config=None, timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        while not server.started and thread.is_alive():
            time.sleep(0.01)
        headers = {"Authorization": f"Bearer {TOKEN}"}
        try:
            with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as http:
                yield Server(url, service, http)
        finally:
            server.should_exit = True
            thread.join()
