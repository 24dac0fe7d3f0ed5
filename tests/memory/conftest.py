import os
import subprocess

import pytest

from woodox.memory.blackboard import Blackboard
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Task


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """Keep the developer's git settings and store out of the tests."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "WOODOX_", "XDG_CONFIG_HOME")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture
def git():
    def run(folder, *arguments):
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        command = ["git", *settings, "-c", "protocol.file.allow=always", *arguments]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.decode()

    return run


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def log(store):
    opened = store.open_log(create=True)
    yield opened
    opened.close()


@pytest.fixture
def begin(log):
    def new_task(goal="Fix the median", **fields):
        return TaskGraph(log, Task(goal=goal, workspace="/project", level="L1", **fields))

    return new_task


@pytest.fixture
def blackboard(store, log):
    return Blackboard(store, log, 30)
