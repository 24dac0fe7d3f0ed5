"""Forking and replaying a recorded run."""

from pathlib import Path

import pytest
from support.tasks import BUGGY, CALC, CHECK, FIXED, lay_out, plan, run_task, shell, write
from support.versioned import sh

from woodox import Runtime, UsageError
from woodox.errors import DiskFull
from woodox.models.protocol import Call
from woodox.models.scripted import ScriptedModel

SCRIPT = [shell("echo one > first"), shell("echo two > second"), write("calc.py", FIXED), "Done."]


def test_a_fork_has_the_past_and_a_future_of_its_own(tmp_path):
    ran = run_task(tmp_path, CALC, SCRIPT, check=[CHECK])
    before, other = ran.nodes("Task"), FIXED.replace("x * 2", "x + x")
    model = ScriptedModel([write("calc.py", other), "Done."])
    with Runtime(ran.workspace, model=model) as runtime:
        fork = runtime.fork("last", 1)
        assert runtime.blackboard.get_node(fork.task)["parent"] == ran.result.task
        copies = runtime.blackboard.query("SELECT ?c { ?c a wx:ModelCall ; wx:copyOf ?original }")
    folder = Path(fork.workspace)
    assert (fork.status, fork.usage.model_calls, len(copies)) == ("completed", 3, 1)
    assert model.requests[0].messages == ran.model.requests[1].messages
    assert [(folder / name).exists() for name in ("first", "second")] == [True, False]
    assert [(f / "calc.py").read_text() for f in (folder, ran.workspace)] == [other, FIXED]
    assert ran.nodes("Task") == before


@pytest.mark.parametrize(("step", "script"), [(0, SCRIPT[2:]), (4, [])])
def test_a_fork_at_either_end_earns_its_own_proof(tmp_path, step, script):
    ran = run_task(tmp_path, CALC, SCRIPT)
    with Runtime(ran.workspace, model=ScriptedModel(script)) as runtime:
        fork = runtime.fork("last", step, workspace=tmp_path / "branch")
        evidence = runtime.blackboard.get_node(fork.verdict.claims[0].evidence[0])
    assert (fork.status, "copyOf" in evidence) == ("completed", False)


def test_a_fork_refuses_a_missing_step_and_a_folder_in_use(tmp_path):
    ran = run_task(tmp_path, CALC, SCRIPT, check=[CHECK])
    with Runtime(ran.workspace, model=ScriptedModel([])) as runtime:
        with pytest.raises(UsageError, match="from 0 to 4"):
            runtime.fork("last", 5)
        for folder in (tmp_path, ran.workspace):
            with pytest.raises(UsageError):
                runtime.fork("last", 1, workspace=folder)
        assert runtime.result("last").task == ran.result.task


def test_a_fork_that_cannot_be_logged_leaves_no_folder(tmp_path, monkeypatch):
    def refuse(*_):
        raise DiskFull("No room.")

    ran = run_task(tmp_path, CALC, SCRIPT[2:], check=[CHECK])
    with Runtime(ran.workspace, model=ScriptedModel([])) as runtime:
        monkeypatch.setattr("woodox.memory.log.Log.append", refuse)
        with pytest.raises(DiskFull):
            runtime.fork("last", 1, workspace=tmp_path / "branch")
    assert not (tmp_path / "branch").exists()


def test_a_run_replays_with_no_model_and_touches_nothing(tmp_path):
    ran = run_task(tmp_path, CALC, [plan("C1"), "Done.", *SCRIPT], check=[CHECK], level="L2")
    (ran.workspace / "calc.py").write_text(BUGGY)
    with Runtime(ran.workspace) as runtime:
        assert runtime.replay("last") == []
        assert runtime.result("last").task == ran.result.task
    assert (ran.workspace / "calc.py").read_text() == BUGGY


def test_a_replay_shows_a_regression(tmp_path):
    def tool(broken):
        def lookup() -> str:
            return str(1 / (not broken))

        return [lookup]

    script = [Call("lookup", {}), *SCRIPT[2:]]
    ran = run_task(tmp_path, CALC, script, check=[CHECK], tools=tool(False))
    with Runtime(ran.workspace, tools=tool(True)) as runtime:
        (difference,) = runtime.replay("last")
    assert difference == "Call 1 was `lookup {}` (exit 0), and is now `lookup {}` (exit 1)."


def test_full_paths_lead_a_replay_and_a_fork_to_their_own_copies(tmp_path):
    home = tmp_path / "workspace"
    script = [shell(f"cd {home} && echo >> count"), write(f"{home}/calc.py", FIXED), "Done."]
    ran = run_task(tmp_path, CALC, script, check=[f"cd {home} && {CHECK}"])
    model = ScriptedModel(SCRIPT[2:])
    with Runtime(home, model=model) as runtime:
        fork = runtime.fork("last", 1, check=[CHECK])
        assert runtime.replay(ran.result.task) == runtime.replay(fork.task) == []
    assert f"The workspace is now {fork.workspace}." in str(model.requests[0].messages)
    assert (home / "count").read_text() == "\n"


def test_a_replay_is_not_failed_by_a_recalled_iri_or_by_the_users_own_file(tmp_path):
    ran = run_task(tmp_path, CALC, [shell("true")], check=[CHECK], ask=["run"], yes=False)
    (ran.workspace / "mine").write_text("mine")
    script = [Call("recall", {"query": ran.result.task}), shell("echo $PWD > here"), *SCRIPT[2:]]
    assert ran.resume(script, yes=True).status == "completed"
    with Runtime(ran.workspace) as runtime:
        assert runtime.replay("last") == ["The workspace ends with other contents: here."]


def test_a_fork_of_a_subfolder_is_put_outside_its_repository(tmp_path):
    lay_out(top := tmp_path / "top", {"workspace/calc.py": FIXED})
    sh(top, "git init -q; git add .")
    ran = run_task(top, {}, ["Done."], check=[CHECK])
    with Runtime(ran.workspace, model=ScriptedModel([])) as runtime:
        assert Path(runtime.fork("last", 1).workspace).parent == tmp_path


def test_a_check_that_names_the_parents_folder_judges_the_fork(tmp_path):
    parent = tmp_path / "workspace"
    ran = run_task(
        tmp_path, CALC, SCRIPT, check=[f"cd {parent} && {CHECK}"], allow_path=lay_out(parent, {})
    )
    with Runtime(ran.workspace, model=ScriptedModel(["Done."])) as runtime:
        assert runtime.fork("last", 1, max_cycles=1).verdict.claims[0].reason == "It exits 1."
