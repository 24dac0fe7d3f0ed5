"""Our own tasks as traces, and the files that foreign calls wrote."""

from datetime import UTC, datetime

import pytest

from woodox.memory.log import Log
from woodox.memory.task_graph import TaskGraph
from woodox.ontology import nodes
from woodox.traces.importing.writes import files_written
from woodox.traces.recorded import trace_of
from woodox.traces.trace import Action


def at(second):
    return {"created_at": datetime(2030, 1, 1, 0, 0, second, tzinfo=UTC)}


def reply(graph, role, second):
    counts = {"input_tokens": 5, "output_tokens": 1}
    return graph.add(nodes.ModelCall(role=role, model="m", text="Hm.", **counts, **at(second)))


def call(graph, role, second, **more):
    asked = {"tool": "run", "arguments": '{"command": "pytest"}', "exit_code": 1}
    made = graph.add(nodes.ToolCall(role=role, **asked, **more, **at(second)))
    graph.add(nodes.ToolResult(text="cut", content=graph.blob("whole"), was_generated_by=made.iri))


def test_parts_are_merged_by_time_and_checks_commands_stand_apart():
    log, place = Log(None), {"workspace": "/w", "level": "L1"}
    whole = TaskGraph(log, nodes.Task(goal="All", **place, **at(0)))
    reply(whole, "plan", 1)
    step = nodes.Step(position=1, text="Parse", name="parser", subtask=nodes.new_iri("task"))
    whole.add(step)
    call(whole, "check", 9)
    task = nodes.Task(iri=step.subtask, goal="Parse", carries_out=step.iri, **place, **at(2))
    part = TaskGraph(log, task)
    call(part, "do", 4, was_informed_by=reply(part, "do", 3).iri)
    steps = trace_of(log, whole.task.iri).steps
    assert [(step.index, step.role, step.agent, len(step.actions)) for step in steps] == [
        (0, "user", None, 0),
        (1, "model", "plan", 0),
        (2, "system", None, 0),
        (3, "model", "do:parser", 1),
        (4, "tool", "check", 1),
    ]
    (action,) = steps[3].actions
    assert (action.arguments, action.result) == ({"command": "pytest"}, "whole")


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n*** Delete File: /w/b.py\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "written"),
    [
        ("Write", {"file_path": "/w/src/a.py"}, {"src/a.py": "added"}),
        ("Edit", {"file_path": "/work/a.py"}, {"/work/a.py": "modified"}),
        ("str_replace_editor", {"command": "insert", "path": "./a.py"}, {"a.py": "modified"}),
        ("str_replace_editor", {"command": "view", "path": "a.py"}, {}),
        ("apply_patch", PATCH, {"a.py": "modified", "b.py": "deleted"}),
        ("shell", {"command": ["apply_patch", PATCH]}, {"a.py": "modified", "b.py": "deleted"}),
        ("bash", {"command": "cd /w/x && cat <<'E' > a.py\ncat > b.py\nE"}, {"x/a.py": "added"}),
        ("bash", {"command": "sed -i 's/a/b/' a.py && pytest"}, {"a.py": "modified"}),
        ("bash", {"command": "ls; echo 1 >> a; rm b *.o $X"}, {"a": "modified", "b": "deleted"}),
        ("bash", {"command": "cd x; cp ../a.py lib/"}, {"x/lib/a.py": "added"}),
        ("Edit", {"file_path": "src\\a.py"}, {"src/a.py": "modified"}),
        ("bash", {"command": "cat a.py; rm -rf build"}, {}),
        ("bash", {"command": "cat > /dev/null"}, {}),
        ("Write", {"file_path": 7}, {}),
    ],
)
def test_the_files_that_a_call_wrote_unless_it_failed(tool, arguments, written):
    assert files_written(Action(tool, arguments, "ok"), "/w") == written
    for result, code in ((None, None), ("no", 1), ("Error: no such file", None)):
        assert files_written(Action(tool, arguments, result, code), "/w") == {}
