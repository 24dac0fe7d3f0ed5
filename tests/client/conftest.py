"""One server for each module, whose model does what the goal says."""

import os
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.endpoint import Endpoint, call
from support.server import TOKEN, serving
from support.tasks import BUGGY, FIXED, lay_out

from woodox.serve.cli import main


class Model:
    """It fixes calc.py. Told to hold on, it first waits for `released`."""

    def __init__(self):
        self.asked, self.released = threading.Event(), threading.Event()

    def __call__(self, request):
        messages = request.body["messages"]
        if "Hold on" in str(messages):
            self.asked.set()
            self.released.wait(60)
        if any(message["role"] == "tool" for message in messages):
            return "Done."
        return call("write_file", path="calc.py", content=FIXED)


@pytest.fixture
def config():
    """The server's worker outlasts each test, and keeps the key that it began with."""
    return Path(os.environ["WOODOX_CONFIG_DIR"])


@pytest.fixture(scope="module")
def team(tmp_path_factory, has_sandbox):
    folder, model = tmp_path_factory.mktemp("team"), Model()
    root, store = lay_out(folder / "root", {}), folder / "store"
    with Endpoint(model) as endpoint:
        found = {"root": root, "store": store, "model": model, "endpoint": endpoint}
        with serving(root, store=store, base_url=endpoint.url, yes=not has_sandbox) as server:
            yield SimpleNamespace(server=server, url=server.url, http=server.http, **found)
            model.released.set()


@pytest.fixture
def model(team):
    team.model.asked.clear()
    team.model.released.clear()
    yield team.model
    team.model.released.set()


@pytest.fixture
def workspace(team, tmp_path):
    return lay_out(team.root / tmp_path.name, {"calc.py": BUGGY})


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """The command line in this process, which spares each call its imports."""
    monkeypatch.setenv("WOODOX_TOKEN", TOKEN)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["woodox", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code or 0, out=out, err=err)

    return run
