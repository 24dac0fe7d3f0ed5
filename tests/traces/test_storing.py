"""A trace goes into the log and comes back whole, however often and in whatever state it comes."""

from copy import deepcopy
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from woodox.memory.log import Log
from woodox.memory.upkeep.integrity import log_problems
from woodox.ontology import nodes
from woodox.traces.importing.storing import store_trace
from woodox.traces.recorded import trace_of
from woodox.traces.trace import Action, Step, Trace

NOON = datetime(2025, 3, 4, 12, tzinfo=UTC)
LONG = "".join(f"line {number} 中文\n" for number in range(3000))


def at(seconds):
    return NOON + timedelta(seconds=seconds)


def session(key="first", *, keyed=True):
    write = Action("Write", {"file_path": "/w/a.py", "content": LONG}, "", 0, "c1", at(2), at(3))
    test = Action("Bash", {"command": "pytest"}, "\x1b[31m1 failed\x1b[0m", 1, extra={"n": [0]})
    steps = [
        Step("system", LONG, 0, model="m", ended_at=at(0), cost=0.0),
        Step("user", "Fix it.", 1, at=at(0), extra={"big": LONG}),
        Step("model", "", 2, "coder", [write, test], "m", LONG, 10, 0, 0.5, at(1), at(2)),
        Step("tool", "", 4, actions=[Action("hook", "plain words", LONG)]),
        Step("model", "Done.", 5, output_tokens=3, at=at(9), extra={"stop": None}),
    ]
    for step in steps if keyed else ():
        step.key = f"id{step.index}"
    return Trace("test", key, steps, LONG, "tool", "/w", "elder", True, "a.json", {"v": 1})


def read(log, task):
    trace = replace(trace_of(log, task), iri=None)
    for each in (*trace.steps, *(action for step in trace.steps for action in step.actions)):
        assert log.node(each.iri)["task"] == task
        each.iri = None
    return trace


def records(log):
    return [record.document for record in log.records(0, 10_000)]


@pytest.fixture
def log():
    return Log(None)


@pytest.mark.parametrize("keyed", [True, False])
def test_a_round_trip_loses_nothing_and_a_second_adds_nothing(log, keyed):
    task = store_trace(log, session(keyed=keyed))
    assert read(log, task) == session(keyed=keyed)
    assert log.totals(task) == (2, 3, 10, 3)
    before = records(log)
    assert store_trace(log, replace(session(keyed=keyed), source="moved.json.gz")) == task
    assert records(log) == before
    assert log_problems(log) == []


def test_the_documents_are_those_of_the_typed_nodes(log):
    store_trace(log, session())
    store_trace(log, session("resumed"))
    for record in log.records(0, 100):
        kind = getattr(nodes, record.document["@type"][0].removeprefix("wx:"))
        typed = kind.model_validate(record.document).document(record.task)
        assert {"estimated": False} | typed == {"estimated": False} | record.document


def cut_short(trace):
    trace = deepcopy(trace)
    del trace.steps[3:]
    trace.steps[2].actions[1:], trace.steps[2].output_tokens = [], None
    trace.steps[2].actions[0].result = trace.steps[2].actions[0].exit_code = None
    return trace


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_a_grown_file_gives_the_graph_of_the_whole_whichever_comes_first(log, keyed, order):
    whole = session(keyed=keyed)
    (task,) = {store_trace(log, each) for each in [cut_short(whole), whole][::order]}
    store_trace(other := Log(None), whole)
    assert {n["@id"]: n for n in log.nodes(task)} == {n["@id"]: n for n in other.nodes(task)}
    assert log_problems(log) == []


@pytest.mark.parametrize("order", [1, -1])
def test_copied_steps_count_once_and_each_run_stays_whole(log, order):
    resumed = session("resumed")
    resumed.steps.append(Step("model", "Again.", 6, key="id6"))
    traces = [session(), resumed][::order]
    tasks = [store_trace(log, each) for each in traces * 2][:2]
    assert [len(log.of_type(f"wx:{kind}Call")) for kind in ("Model", "Tool")] == [3, 3]
    assert [read(log, task) for task in tasks] == traces
    assert log_problems(log) == []


def test_two_runs_that_share_a_key_are_not_merged(log):
    first, second = session(keyed=False), session(keyed=False)
    second.steps[2].actions[1].arguments = {"command": "tox"}
    tasks = [store_trace(log, each) for each in (first, second, second, first)]
    assert tasks == tasks[::-1] and [read(log, task) for task in tasks[:2]] == [first, second]
