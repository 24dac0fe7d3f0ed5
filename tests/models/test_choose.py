"""From a name and the settings to a back end, and the scripted one."""

import subprocess
import sys

import pytest
from support.endpoint import Endpoint

from woodox.errors import ModelError, UsageError
from woodox.models import choose
from woodox.models.choose import open_model
from woodox.models.protocol import Call, Reply, Request
from woodox.models.scripted import ScriptedModel
from woodox.settings.schema import Settings

REQUEST = Request("do", [{"role": "user", "content": "Hello"}])


def test_a_base_url_chooses_the_endpoint():
    with Endpoint(["Hi"]) as endpoint:
        model = open_model("big", Settings(base_url=endpoint.url), print)
        assert model.complete(REQUEST).text == "Hi"
    assert endpoint.requests[0].body["model"] == "big"


def test_a_bare_name_needs_an_endpoint():
    with pytest.raises(UsageError, match=r"--base-url.*hf:big"):
        open_model("big", Settings(), print)


def test_an_embedded_model_needs_the_extra_even_beside_an_endpoint(monkeypatch):
    monkeypatch.setattr(choose, "has_local_extra", lambda: False)
    with Endpoint() as endpoint, pytest.raises(UsageError, match="`local` extra"):
        open_model("hf:big", Settings(base_url=endpoint.url), print)


def test_an_endpoint_needs_no_torch():
    code = "import sys, woodox.models.choose, woodox.models.endpoint; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_scripted_model_says_its_lines_and_then_fails():
    model = ScriptedModel(["Hi", Call("run", {}), lambda request: request.role])
    replies = [model.complete(REQUEST) for _ in range(3)]
    assert replies == [Reply("Hi"), Reply(calls=[Call("run", {})]), Reply("do")]
    with pytest.raises(ModelError):
        model.complete(REQUEST)
