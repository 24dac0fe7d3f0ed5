"""One server for a whole module, before an endpoint whose script each test writes anew."""

import os
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from support.endpoint import MODEL, Endpoint, status
from support.server import Server, serving

KEY = "the-operators-own-key"
FACT = "The bridge opened in 1937."
# Half of it is true, so it is sent back and not blocked at once.
SLIP = "The bridge is red. The bridge opened in 1932."
BRIDGE = f"The bridge is red. {FACT}"


@dataclass
class Guarded:
    endpoint: Endpoint = None
    server: Server = None
    script: list = field(default_factory=list)

    def says(self, *replies):
        self.script[:] = replies
        self.endpoint.requests.clear()

    def next_reply(self, _):
        return self.script.pop(0) if self.script else status(410, "The script has no reply left")

    def run(self, text, **more):
        return self.server.http.post("/run", json={"input": text, **more}).raise_for_status().json()

    def sent(self, number=-1):
        return self.endpoint.requests[number].body["messages"]

    def node(self, iri):
        return self.server.service.host.log.node(iri)


@contextmanager
def guarded(root, models=(MODEL,), **flags):
    made = Guarded()
    with pytest.MonkeyPatch.context() as patch, Endpoint(made.next_reply, models) as made.endpoint:
        for name in [name for name in os.environ if name.startswith(("WOODOX_", "OPENAI_"))]:
            if name != "WOODOX_CONFIG_DIR":
                patch.delenv(name)
        with serving(root, base_url=made.endpoint.url, **flags) as made.server:
            yield made


def problem(response, code):
    assert (response.status_code, response.json()["status"]) == (code, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]
