"""Tasks of one process that share a folder."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.tasks import CALC, CHECK, FIXED, lay_out, write

from woodox import Runtime
from woodox.agents.check import Check
from woodox.errors import Stopped
from woodox.models.scripted import ScriptedModel
from woodox.runtime.watch.neighbours import Neighbours


def test_a_check_that_another_task_disturbed_runs_again_with_no_new_cycle(tmp_path, monkeypatch):
    workspace, judge, others = lay_out(tmp_path / "workspace", CALC), Check.judge, []

    def run(script, check):
        with Runtime(workspace, model=ScriptedModel(script), level="L1", max_cycles=1) as runtime:
            return runtime.process_task("Do it", checks=[check])

    def judge_then_let_another_task_write(*arguments, **options):
        verdict = judge(*arguments, **options)
        monkeypatch.undo()
        others.append(run([write("NEWS", "x"), "Done."], "test -f NEWS"))
        return verdict

    monkeypatch.setattr(Check, "judge", judge_then_let_another_task_write)
    result = run([write("calc.py", FIXED), "Done."], CHECK)
    assert [result.status, others[0].status] == ["completed", "completed"]
    assert result.usage.model_calls == 2


def test_quiet_waits_for_an_open_write_and_holds_back_a_new_one():
    neighbours, has_waited = Neighbours(), threading.Event()

    def stop():
        raise Stopped("Cancelled.")

    neighbours.begin_write("a", stop)
    with ThreadPoolExecutor() as threads:
        with neighbours.quiet(lambda: neighbours.end_write("a")):
            has_been_disturbed = neighbours.watch()
            with pytest.raises(Stopped):
                neighbours.begin_write("b", stop)
            waiting = threads.submit(neighbours.begin_write, "c", has_waited.set)
            assert has_waited.wait(60)
            assert not has_been_disturbed()
        waiting.result(60)
    assert has_been_disturbed()
