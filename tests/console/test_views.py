"""What the server reads from the log for the view of one task."""

import json

import pytest
from support.server import serving
from support.sessions import bash, transcript
from support.shown_runs import HOSTILE_FILE, KEY
from support.tasks import CALC, CHECK, FIXED, plan, run_task, write
from support.teams import run_team

from woodox.memory.log import blob_iri
from woodox.memory.store import Store
from woodox.models.protocol import Call
from woodox.ontology.nodes import ModelCall, Snapshot, Task, ToolCall
from woodox.service.views.changes import read_changes
from woodox.service.views.evidence import read_evidence
from woodox.service.views.overview import read_overview
from woodox.service.views.prompts import read_prompt
from woodox.service.views.steps import read_step
from woodox.service.views.timeline import read_timeline
from woodox.traces.importing.importer import import_traces


@pytest.fixture(scope="module")
def server(shown):
    with serving(shown[0]) as running:
        yield running


@pytest.fixture
def view(server):
    def got(path, **query):
        return server.http.get(f"/views/{path}", params=query).raise_for_status().json()

    return got


@pytest.fixture
def opened(tmp_path):
    """The store of a run in `tmp_path`, and its log."""
    (tmp_path / "workspace").mkdir()
    log = (store := Store(tmp_path / "workspace/.woodox")).open_log(create=True)
    yield store, log
    log.close()


def merged(*timelines):
    entries = {}
    for entry in (entry for timeline in timelines for entry in timeline["entries"]):
        entries.setdefault(entry["iri"], {}).update(entry)
    return [entry for entry in entries.values() if "kind" in entry]


def test_a_timeline_read_as_it_grows_is_the_timeline_read_at_once(server, shown, opened):
    task, source, (_, log) = shown[1]["workflow"], server.service.host.log, opened
    records = sorted(record for iri in source.family(task) for record in source.history(iri))
    pieces = [{"entries": [], "cursor": 0}]
    with log.database.transaction():
        for record in records:
            log.append(record.task, [record.document])
            pieces.append(read_timeline(log, task, pieces[-1]["cursor"]))
    whole = merged(read_timeline(source, task))
    assert merged(*pieces) == whole
    first = read_timeline(source, task, limit=9)
    assert (
        first["has_more"] and merged(first, read_timeline(source, task, first["cursor"])) == whole
    )
    edits = [(entry["text"], entry["exit"]) for entry in whole if entry.get("edits")]
    assert {("parser.py", 0), ("printer.py", 0), ("docs.py", 0)} <= set(edits)
    assert read_timeline(log, task, pieces[-1]["cursor"])["entries"] == []


def test_each_prompt_is_the_one_that_was_sent_even_after_a_fold(tmp_path, opened):
    files = {f"{n}.txt": f"Page {n}. " * 200 for n in range(30)}
    script = [*(Call("read_file", {"path": name}) for name in files), "Done."]
    ran = run_task(tmp_path, files, script, check=["true"])
    prompts = [read_prompt(opened[1], call["@id"])["messages"] for call in ran.nodes("ModelCall")]
    assert ["\n".join(m["text"] for m in messages) for messages in prompts] == ran.prompts()
    assert any(message["holds_record"] for message in prompts[-1])


def test_a_prompt_that_the_log_holds_only_in_part_is_not_shown(opened):
    (_, log), text = opened, json.dumps([{"role": "user", "content": "The end."}])
    blob = blob_iri(text)
    call = ModelCall(role="do", model="m", input_tokens=1, output_tokens=1, text="", prompt=blob)
    for extends in ("urn:woodox:modelcall:gone", call.iri):
        log.append("urn:woodox:task:1", [call.changed(extends=extends).document(None)], [text])
        assert read_prompt(log, call.iri)["messages"] is None


def test_a_steps_diff_hides_secrets(view, shown):
    entries = view(f"tasks/{shown[1]['hostile']}/timeline")["entries"]
    (call,) = view(f"steps/{next(e['iri'] for e in entries if e.get('edits'))}")["calls"]
    assert call["changes"]["files"] == [HOSTILE_FILE]
    assert "+[masked:" in call["changes"]["diff"] and KEY not in json.dumps(call)


@pytest.mark.parametrize("tree", ["--output=written", "a" * 40])
def test_snapshots_that_are_not_here_give_no_diff(opened, tree):
    store, log = opened
    before, after = Snapshot(workspace_hash="b" * 40), Snapshot(workspace_hash=tree)
    task = Task(goal="", workspace="", level="L1", start_snapshot=before.iri, snapshot=after.iri)
    log.append(task.iri, [node.document(task.iri) for node in (task, before, after)])
    assert read_changes(store, log, task.iri)["diff"] is None


def test_arguments_of_any_shape_make_an_entry(opened):
    task = Task(goal="", workspace="", level="L1")
    given = ['{"path": "\\ud800"}', "[" * 100_000, '{"command": ["ls"]}', "null", '{"path": "cut']
    calls = [ToolCall(role="do", tool="t", arguments=text) for text in given]
    opened[1].append(task.iri, [node.document(task.iri) for node in (task, *calls)])
    texts = [entry["text"] for entry in read_timeline(opened[1], task.iri)["entries"][1:]]
    assert texts == ["\ufffd", "[" * 119 + "…", *given[2:]]


def test_claims_are_placed_in_the_answer_and_the_loop_is_counted(view, shown):
    task = view(f"tasks/{shown[1]['mended']}")
    said = [claim for claim in task["verdict"]["claims"] if not claim["criterion"]]
    assert [task["output"][slice(*claim["span"])] for claim in said] == [c["text"] for c in said]
    assert {"from": "check", "to": "admit", "taken": 1, "back": True} in task["graph"]["arrows"]


def test_a_withheld_answers_claims_are_placed_nowhere(tmp_path, opened):
    ran = run_task(tmp_path, CALC, ["I deleted `calc.py`."] * 9, check=["true"])
    task = read_overview(*opened, ran.result.task)
    assert task["status"] == "blocked" and task["causes"]
    assert [claim["span"] for claim in task["verdict"]["claims"]] == [None, None]
    assert [box["id"] for box in task["graph"]["boxes"] if box["state"] != "done"] == ["check"]


def test_attempts_and_nested_jobs_are_drawn(tmp_path, opened):
    def drawn(level, scripts, **settings):
        ran = run_team(
            tmp_path, CALC, scripts, "Fix double", level=level, check=[CHECK], **settings
        )
        graph = read_overview(*opened, ran.result.task)["graph"]
        names = {box["id"]: box["label"] for box in graph["boxes"]}
        ends = [box["disposition"] for box in graph["boxes"] if "goal" in box]
        return {(names[arrow["from"]], names[arrow["to"]]) for arrow in graph["arrows"]}, ends

    fix, summary = [write("calc.py", FIXED), "Done."], '{"summary": "Mended."}'
    arrows, ends = drawn("L4", {"attempt-1": ["Done."], "attempt-2": fix}, attempts=2)
    assert {("Parts", "attempt-1"), ("attempt-2", "Check")} <= arrows
    assert ends == ["passed-over", "merged"]
    opens = [plan("C1"), Call("delegate", {"goal": "Fix it", "checks": [CHECK]}), "Done.", summary]
    arrows, ends = drawn(
        "L5", {"": opens, "job-1": opens, "job-1/job-1": [plan("C1"), *fix, summary]}
    )
    assert {("Do", "job-1"), ("job-1", "job-1"), ("job-1", "Check")} <= arrows
    assert ends == ["merged", "merged"]


def test_any_node_under_any_name_gets_an_answer(server, shown, view):
    log = server.service.host.log
    nodes = (
        node for name in ("broken", "hostile", "imported") for node in log.nodes(shown[1][name])
    )
    iris = [*{node["@type"][0]: node["@id"] for node in nodes}.values()]
    for iri in iris:
        assert "calls" in view(f"steps/{iri}") and "messages" in view(f"prompts/{iri}")
    odd = ["urn:woodox:blob:zz", "nothing"]
    kinds = [each["kind"] for each in view("evidence", cited=" ".join([*iris, *odd]))["exhibits"]]
    assert kinds[-2:] == ["Missing", "Missing"] and "ToolCall" in kinds
    for path in ("tasks/%00", f"tasks/{iris[-1]}/changes", "steps/%ff", "prompts/x"):
        assert server.http.get(f"/views/{path}").status_code == 404
    assert server.http.get("/views/tasks/last/timeline?after=" + "9" * 30).is_client_error


def test_a_step_that_another_imported_run_holds_is_shown_whole(tmp_path, opened):
    store, log = opened
    first = transcript(tmp_path / "first.jsonl", bash("pytest", "2 passed"), "Done.")
    resumed = first.read_text().replace('"sessionId": "first"', '"sessionId": "second"')
    (second := tmp_path / "second.jsonl").write_text(resumed)
    import_traces(store, [first, second])
    entries = read_timeline(log, log.of_type("wx:Copy")[0]["task"])["entries"]
    assert [entry["kind"] for entry in entries] == ["message", "model", "tool", "model"]
    assert (copy := entries[2]["cause"]) == entries[1]["iri"]
    assert read_step(store, log, copy)["calls"][0]["result"] == "2 passed"
    assert read_evidence(log, [copy])["exhibits"][0]["text"] == "2 passed"
