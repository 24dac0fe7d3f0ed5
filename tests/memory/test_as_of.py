"""The blackboard as of a step."""

import pytest
from support.tasks import woodox

from woodox.errors import UsageError
from woodox.ontology.nodes import ModelCall, ToolCall

STATE = (
    "SELECT ?summary (COUNT(?c) AS ?calls) { ?t wx:summary ?summary OPTIONAL { ?c wx:tool [] } } "
)
STATE += "GROUP BY ?summary"


@pytest.fixture
def three_steps(begin):
    begin(summary="another task")
    graph, calls = begin(summary="0"), []
    for step in "123":
        usage = {"input_tokens": 1, "output_tokens": 1}
        graph.add(ModelCall(role="do", model="m", prompt=graph.blob("[]"), text="", **usage))
        calls.append(graph.add(ToolCall(role="do", tool="run", arguments=step)).iri)
        graph.amend_task(summary=step)
    return graph.task.iri, calls


def test_a_query_sees_one_task_as_it_stood(three_steps, blackboard, log):
    task, _ = three_steps
    assert blackboard.query(STATE, task=task, at=0) == [{"summary": "0", "calls": 0}]
    assert blackboard.query(STATE, at=2) == [{"summary": "2", "calls": 2}]
    assert blackboard.query(STATE, task=log.tasks()[1]) == [{"summary": "another task", "calls": 0}]


def test_the_command_takes_a_task_and_a_step(three_steps, store):
    flags = ["--task", "last", "--at", 1, "--format", "csv", "--store", store.folder]
    assert woodox("query", STATE, *flags).stdout.split() == ["summary,calls", "1,1"]


def test_a_node_and_its_neighbours_are_shown_as_they_stood(three_steps, blackboard):
    task, calls = three_steps
    assert blackboard.get_node(task, at=1)["summary"] == "1"
    near = {node["@id"] for node in blackboard.expand_node(task, at=2)["@graph"]}
    assert [call in near for call in calls] == [True, True, False]


def test_a_moment_that_never_was_is_refused(three_steps, blackboard, log):
    task, calls = three_steps
    blob = log.latest(task, "wx:ModelCall").document["prompt"]
    for ask, words in [
        (lambda: blackboard.query(STATE, at=4), "from 0 to 3"),
        (lambda: blackboard.query(STATE, at=-1), "from 0 to 3"),
        (lambda: blackboard.query(STATE, task=calls[0]), "not a task"),
        (lambda: blackboard.get_node(calls[2], at=2), "not yet there"),
        (lambda: blackboard.get_node(blob, at=1), "no task"),
    ]:
        with pytest.raises(UsageError, match=words):
            ask()
