"""Thumbs up or down, and that nothing else is upset by them."""

import json
from contextlib import closing

import pytest
from support.guarded import FACT, guarded, problem
from support.tasks import run_task, woodox

from woodox import Runtime
from woodox.memory.store import Store
from woodox.memory.upkeep.fsck import check_store
from woodox.memory.upkeep.removal import remove_tasks
from woodox.models.protocol import Call
from woodox.models.scripted import ScriptedModel
from woodox.service.feedback import give_feedback
from woodox.traces.export.writing import FORMATS, export
from woodox.traces.importing.importer import import_traces


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    ran = run_task(folder, {}, ["Hello!"], "Say hello", level="L0", entailment_model="none")
    with guarded(ran.workspace) as made:
        made.task = ran.result.task
        yield made


@pytest.mark.parametrize(
    ("body", "rating"),
    [
        ({"rating": "up"}, "up"),
        ({"thumbs": "DOWN"}, "down"),
        ({"vote": "thumbs_up"}, "up"),
        ({"feedback": "thumbs-down"}, "down"),
        ({"thumbs": "👍️"}, "up"),
        ({"score": -1}, "down"),
        ({"up": False}, "down"),
    ],
)
def test_a_task_is_rated_in_any_spelling(team, body, rating):
    path = f"/tasks/{team.task.rpartition(':')[2]}/feedback"
    node = team.node(team.server.http.post(path, json=body | {"comment": "Why"}).json()["feedback"])
    assert [node[key] for key in ("rating", "text", "by")] == [rating, "Why", "owner"]
    assert (node["task"], node["wasDerivedFrom"]) == (team.task, [team.node(team.task)["judgedBy"]])


def test_an_answer_and_a_verdict_are_rated(team):
    team.says(FACT)
    answer, http = team.run("When?")["answer"], team.server.http
    verdict = team.node(answer)["judgedBy"]
    for path, sources in (
        (f"/answers/{answer}", [answer, verdict]),
        (f"/verdicts/{verdict.rpartition(':')[2]}", [verdict]),
    ):
        given = http.post(f"{path}/feedback", json={"rating": "down"}).json()
        assert team.node(given["feedback"])["wasDerivedFrom"] == sources


def test_bad_feedback_is_refused(team):
    http = team.server.http
    assert "up or down" in problem(http.post("/tasks/last/feedback", json={"rating": 3}), 400)
    problem(http.post("/tasks/last/feedback", json={"rating": "up", "text": "x" * 20_001}), 413)
    for path in ("/tasks/ZZZ", "/answers/ZZZ", f"/verdicts/{team.task}"):
        problem(http.post(f"{path}/feedback", json={"rating": "up"}), 404)


def test_the_command(team):
    store = "--store", team.server.service.host.store.folder
    given = json.loads(woodox("feedback", "last", "down", "Rude", "--json", *store).stdout)
    assert (given["about"], team.node(given["feedback"])["text"]) == (team.task, "Rude")


def test_a_rated_task_resumes_forks_travels_and_goes(tmp_path):
    look = Call("read_file", {"path": "a.txt"})
    ran = run_task(tmp_path, {"a.txt": FACT}, [look], "When did the bridge open?", max_steps=1)
    task, file = ran.result.task, tmp_path / "task.jsonld"
    home, away = Store(ran.workspace / ".woodox"), Store(tmp_path / "away")
    with closing(home.open_log()) as log, closing(away.open_log(create=True)) as copy:
        give_feedback(log, task, "down", "Slow")
        file.write_text(export(log, task, "jsonld"))
        import_traces(away, [file])
        give_feedback(copy, task, "up", "Imported")

        assert ran.resume([FACT], max_steps=5).status == "completed"
        with Runtime(ran.workspace, model=ScriptedModel([FACT])) as runtime:
            fork = runtime.fork(task, 1, workspace=tmp_path / "branch", max_steps=5)
        assert log.of_type("wx:Feedback", fork.task) == []
        assert all("Slow" in export(log, task, form) for form in FORMATS)
        file.write_text(export(log, task, "jsonld"))
        import_traces(away, [file])
        assert copy.node(task)["status"] == "completed"
        assert [node["text"] for node in copy.of_type("wx:Feedback", task)] == ["Slow", "Imported"]
        assert check_store(away).problems == []

        remove_tasks(away, copy, [task])
        assert copy.of_type("wx:Feedback") == []
        assert check_store(home).problems == []
