import json
import os
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from support.tasks import shell, write
from support.teams import run_team, step, workflow

from woodox.memory.store import Store
from woodox.traces.importing.storing import store_trace
from woodox.traces.trace import Action, Step, Trace

LONG = "".join(f'line {n} 中文 "quoted" \\\n' for n in range(400))
DAY = datetime(2020, 3, 1, 12, tzinfo=UTC)


def foreign_run(key="one", agent="alpha", day=0, model="m1", succeeded=True):
    at = DAY + timedelta(days=day)

    def reply(index, *actions, text=""):
        usage = {"input_tokens": 100, "output_tokens": 10, "cost": 0.1}
        moment = at + timedelta(seconds=index)
        return Step("model", text, index, None, list(actions), model, at=moment, **usage)

    def tests(line):
        result = f"test_a.py:{line}\nE   KeyError: 'id' in row {line}"
        return Action(
            "bash", {"command": "pytest"}, result, 1, "same", at, at + timedelta(seconds=200)
        )

    steps = [
        Step("user", "Mend the parser", 0, at=at),
        reply(1, Action("Write", {"file_path": "/w/a.py", "content": LONG}, LONG + "\x1b", 0)),
        *(reply(index, tests(index)) for index in (2, 3, 4)),
        Step("tool", "", 5, actions=[Action("bash", "ls", "a.py")], at=at + timedelta(seconds=5)),
        reply(6, text="The tests pass."),
    ]
    return Trace("atif", key, steps, steps[0].text, agent, "/w", succeeded=succeeded, source="f")


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A store with a run of our own that has two parts, and three imported runs."""
    scripts = {
        "a": [write("a.txt", LONG), shell("cat missing"), "I added z.txt.", "I added a.txt."],
        "b": [write("../outside", ""), write("b.txt", "b"), "I added b.txt. The moon is round."],
    }
    job = workflow(step("a", "test -f a.txt"), step("b", needs=["a"]))
    folder = tmp_path_factory.mktemp("source")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WOODOX_", "OPENAI_"))]:
            patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
        ran = run_team(folder, {"x": ""}, scripts, job, yes=True)
    assert ran.status == "completed", json.dumps(ran.result.to_dict())
    store = Store(ran.workspace / ".woodox")
    with closing(store.open_log()) as log:
        runs = foreign_run(), foreign_run("two", succeeded=False), foreign_run("3", "beta", 1, "m2")
        tasks = dict(
            zip(("foreign", "second", "third"), (store_trace(log, r) for r in runs), strict=True)
        )
        yield store, log, tasks | {"own": ran.result.task}


@pytest.fixture
def elsewhere(tmp_path):
    with closing((store := Store(tmp_path / "elsewhere")).open_log(create=True)) as log:
        yield store, log
