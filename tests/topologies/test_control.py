"""Budgets, people, crashes and forks, with parts at work."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.tasks import lay_out, shell, write
from support.teams import Scripts, TeamRan, run_team, step, together, workflow

from woodox import Runtime
from woodox.memory.store import Store
from woodox.memory.upkeep.removal import remove_tasks
from woodox.models.protocol import Call
from woodox.runtime.team import merger

JOB = workflow(step("a"), step("b"))


def adds(name):
    return [write(f"{name}.txt", name), "Done."]


def tell(tmp_path, verb, *words):
    with Runtime(tmp_path / "workspace") as runtime:
        getattr(runtime, verb)("last", *words)


def test_parts_at_once_cannot_overspend_the_steps(tmp_path):
    def slowly(request):
        time.sleep(0.2)
        return shell("true")

    job = workflow(*map(step, "abcd"))
    ran = run_team(tmp_path, {}, dict.fromkeys("abcd", [slowly] * 9), job, max_steps=3, yes=True)
    assert (ran.status, len(ran.model.requests)) == ("failed", 3)
    assert ran.resume({n: adds(n) for n in "abcd"}, max_steps=20).status == "completed"


def test_a_model_that_is_away_fails_its_step_and_no_other(tmp_path):
    ran = run_team(tmp_path, {}, {"b": adds("b")}, JOB, yes=True)
    assert (ran.status, ran.dispositions()) == ("failed", {"a": None, "b": "merged"})
    assert ran.resume({"a": adds("a")}).status == "completed"


def test_each_approval_is_for_the_call_that_was_shown(tmp_path):
    scripts = {name: [shell(f"touch {name}.txt")] for name in "ab"}
    ran = run_team(tmp_path, {}, scripts, JOB, ask=["run:touch*"], allow=["run:true"])
    assert ran.status == "paused" and "touch a.txt" in ran.result.reason
    ran.tell("approve")

    ran = ran.resume({"a": ["Done."]})
    assert ran.status == "paused" and "touch b.txt" in ran.result.reason
    ran.tell("deny", "Use write_file.")

    ran = ran.resume({"b": adds("b")}, yes=True)
    assert ran.status == "completed" and "Use write_file." in ran.prompts_of("b")[0]


def test_cancelling_stops_every_part(tmp_path):
    at_once = together(2)
    workspace = lay_out(tmp_path / "workspace", {})
    model = Scripts({name: [at_once(shell("sleep 600"))] for name in "ab"})
    with Runtime(workspace, model=model, yes=True) as runtime, ThreadPoolExecutor(1) as thread:
        work = thread.submit(runtime.run_workflow, JOB)
        while len(model.requests) < 2:
            time.sleep(0.02)
        runtime.cancel("last")
        ran = TeamRan(work.result(30), model, workspace)
    assert {ran.status, ran.part("a").status, ran.part("b").status} == {"cancelled"}
    assert ran.leftovers() == []


def test_a_steer_reaches_the_parts_and_then_the_whole(tmp_path):
    def steers(request):
        tell(tmp_path, "steer", "Also add NOTES.")
        return write("a.txt", "")

    scripts = {"a": [steers, "Done."], "b": adds("b"), "": [write("NOTES", ""), "Done."]}
    job = workflow(step("a"), step("b", needs=["a"]))
    ran = run_team(tmp_path, {}, scripts, job, yes=True)
    assert ran.status == "completed" and (ran.workspace / "NOTES").exists()
    assert all("Also add NOTES." in ran.prompts_of(part)[-1] for part in scripts)


def test_a_fork_goes_on_inside_the_parts_and_a_removal_takes_them(tmp_path):
    job = workflow(step("a"), step("b", needs=["a"]))
    scripts = {"a": adds("a"), "b": [write("b.txt", "b"), write("late.txt", ""), "Done."]}
    ran = run_team(tmp_path, {}, scripts, job, yes=True)
    model = Scripts({"b": [write("other.txt", ""), "Done."]})
    with Runtime(ran.workspace, model=model) as runtime:
        fork = runtime.fork("last", 3, workspace=tmp_path / "fork")

    assert (fork.status, fork.usage.model_calls) == ("completed", 5)
    assert {path.name for path in (tmp_path / "fork").glob("*.txt")} == {
        "a.txt",
        "b.txt",
        "other.txt",
    }
    assert not (ran.workspace / "other.txt").exists()
    assert "restored from a snapshot" in TeamRan(fork, model, ran.workspace).prompts_of("b")[0]
    log = (store := Store(ran.workspace / ".woodox")).open_log()
    remove_tasks(store, log, [ran.result.task])
    assert set(log.tasks(with_parts=True)) == set(log.family(fork.task))


def test_a_merge_that_was_cut_off_adds_no_line_twice(tmp_path, monkeypatch):
    def dies(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(merger, "remove_emptied", dies)
    append = Call("edit_file", {"path": "list", "old": "end", "new": "x\nend"})

    def user_edits(request):
        (tmp_path / "workspace/list").write_text("x\nx\nend\n")
        return "Done."

    with pytest.raises(KeyboardInterrupt):
        run_team(
            tmp_path, {"list": "top\nx\nx\nend\n"}, {"a": [append, user_edits]}, workflow(step("a"))
        )
    monkeypatch.undo()
    with Runtime(tmp_path / "workspace", model=Scripts({}), yes=True) as runtime:
        assert runtime.resume("last").status == "completed"
    assert (tmp_path / "workspace/list").read_text() == "x\nx\nx\nend\n"


def test_the_prompt_of_a_last_step_does_not_grow_with_those_before_it(tmp_path):
    names = [f"s{n:02}" for n in range(12)]
    job = workflow(*(step(n, needs=names[:i][-1:]) for i, n in enumerate(names)))
    ran = run_team(tmp_path, {}, {n: [write("f", n), "Done."] for n in names}, job, yes=True)
    assert len(ran.prompts_of("s11")[-1]) == len(ran.prompts_of("s09")[-1])
