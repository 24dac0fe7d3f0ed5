import os
import signal
from contextlib import closing

import pytest
from support.crowd import FINISH, Crowd, Hold, at_rest, submit, until
from support.endpoint import Endpoint, call
from support.server import TOKEN, bearer, started

from benchmarks import server_load
from woodox.memory.store import Store
from woodox.service.tasks.dispatcher import usual_slots
from woodox.service.tasks.suspects import Suspects
from woodox.settings.schema import Settings


def worker_of(root, task):
    with closing(Store(root / ".woodox").open_log()) as log:
        return log.latest(f"urn:woodox:task:{task}", "wx:Execution").document["process"]


def test_after_kill_9_each_accepted_task_finishes_once():
    assert server_load.measure(6, "--slots", "4", kill=True, seconds=0.2) == []


def test_tasks_outlast_their_worker_and_a_clean_stop(tmp_path):
    crowd, holds = Crowd(tmp_path), [Hold(FINISH[0]), Hold()]
    with (
        Endpoint(crowd) as endpoint,
        started(tmp_path, "--base-url", endpoint.url, "--yes", "--slots", 1) as server,
    ):
        tasks = [submit(server, crowd.order(*holds)), submit(server, crowd.order())]

        def statuses():
            return {server.http.get(f"/tasks/{task}").json()["status"] for task in tasks}

        until(holds[0].reached.is_set)
        first = worker_of(tmp_path, tasks[0])
        assert os.getpriority(os.PRIO_PROCESS, first) > os.getpriority(os.PRIO_PROCESS, server.pid)
        os.kill(first, signal.SIGKILL)
        holds[0].released.set()
        while not holds[1].reached.wait(0.1):
            assert statuses() == {"running"}

        second = worker_of(tmp_path, tasks[0])
        assert second != first
        assert server.stop() == 0
        with pytest.raises(ProcessLookupError):
            os.kill(second, 0)
        server.start()
        assert statuses() == {"running"}
        holds[1].released.set()
        results = [at_rest(server, task) for task in tasks]
        assert [(r["status"], r["usage"]["model_calls"]) for r in results] == [("completed", 2)] * 2


def test_without_a_sandbox_only_an_admin_lets_a_command_run(tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "bwrap").symlink_to("/bin/false")
    (root := tmp_path / "root").mkdir()
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "WOODOX_YES": ""}
    with (
        Endpoint(crowd := Crowd(root)) as endpoint,
        started(root, "--base-url", endpoint.url, env=env) as server,
    ):
        member = bearer(server.token("run"))
        command = crowd.order(call("run", command="env > done.txt"), "Done.")
        check = crowd.order(checks=["touch ../checked"])
        for task in (submit(server, command), submit(server, check, member)):
            assert "There is no sandbox." in at_rest(server, task)["reason"]
            assert server.http.post(f"/tasks/{task}/approve", headers=member).status_code == 403
            assert not (root / "checked").exists()
            while at_rest(server, task)["status"] == "paused":
                server.http.post(f"/tasks/{task}/approve").raise_for_status()
            assert at_rest(server, task)["status"] == "completed"
    assert (root / "checked").exists()
    variables = (root / command["workspace"] / "done.txt").read_text()
    assert ("PATH=" in variables, TOKEN in variables) == (True, False)


def test_the_task_that_kills_the_worker_is_found_and_no_other_is_blamed():
    suspects, waiting, deaths = Suspects(), [f"task {n}" for n in range(40)], 0
    while True:
        running = []
        while task := suspects.next_of([t for t in waiting if t not in running], running):
            running.append(task)
        if "task 21" not in running:
            waiting = [task for task in waiting if task not in running]
        elif (deaths := deaths + 1) and (culprit := suspects.died_with(running)):
            break
    assert (culprit, deaths) == ("task 21", 4)


def test_the_slots_suit_the_model():
    url = "http://127.0.0.1/v1"
    given = [{"base_url": url}, {}, {"base_url": url, "model": "hf:own"}, {"agent_command": "sh"}]
    assert [usual_slots(Settings(**each)) for each in given] == [128, 2, 2, 8]
