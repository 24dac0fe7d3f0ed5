import csv
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.endpoint import Endpoint
from support.tasks import CALC, CHECK, FIXED, run_task, shell, woodox, write

GOAL = '=HYPERLINK("x") Fix double, 快'
GOALS = "SELECT ?goal { ?task wx:goal ?goal }"


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    script = [shell("exit 3"), write("calc.py", FIXED), "Done."]
    check = CHECK.replace("python", sys.executable)
    return run_task(tmp_path_factory.mktemp("history"), CALC, script, GOAL, check=[check], yes=True)


@pytest.fixture
def ask(ran):
    return lambda *arguments, **options: woodox(*arguments, cwd=ran.workspace, **options)


def test_tasks(ran, ask):
    header, row = ask("tasks").stdout.splitlines()
    assert header.split() == ["task", "began", "status", "level", "summary"]
    assert row.startswith(ran.result.task.rpartition(":")[2])


def test_show_takes_an_iri_a_prefix_or_last(ran, ask):
    for name in (ran.result.task, ran.result.task.rpartition(":")[2][:6].lower(), "last"):
        assert json.loads(ask("show", name).stdout)["@id"] == ran.result.task
    assert len(json.loads(ask("show", "last", "--depth", "1").stdout)["@graph"]) > 10


def test_why_leads_from_the_claim_to_the_run(ran, ask):
    proof = json.loads(ask("why", "last", "--json").stdout)
    (evidence,) = proof["claims"][0]["evidence"]
    assert evidence["workspace_hash"] == proof["workspace_hash"]
    assert evidence["sources"][0]["exit_code"] == 0
    assert evidence["iri"] in ask("why", "last").stdout


def test_query_formats(ask):
    results = json.loads(ask("query", GOALS, "--json").stdout)
    assert results["results"]["bindings"] == [{"goal": {"type": "literal", "value": GOAL}}]
    assert ask("query", GOALS).stdout == f"goal\n{GOAL}\n"
    assert ask("query", GOALS, "--format", "tsv").stdout.startswith('?goal\n"=HYPERLINK(\\"x')
    assert (
        "wx:goal" in ask("query", "CONSTRUCT WHERE { ?t wx:goal ?g }", "--format", "turtle").stdout
    )
    assert ask("query", "ASK { ?t a wx:Task }").stdout == "true\n"


def test_csv_keeps_a_formula_as_text_and_a_number_as_a_number(ask):
    done = ask("query", "SELECT ?goal (-1 AS ?n) { ?task wx:goal ?goal }", "--format", "CSV")
    assert list(csv.reader(io.StringIO(done.stdout))) == [["goal", "n"], [f"'{GOAL}", "-1"]]


def test_a_query_file_as_windows_saves_it(ask, tmp_path):
    (tmp_path / "q.rq").write_bytes(f"# Goals\r\n{GOALS}\r\n".encode("utf-16"))
    assert GOAL in ask("query", f"@{tmp_path}/q.rq").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["recent-tasks"], ["completed", "L1"]),
        (["failing-tools"], ["run", "do", "1"]),
        (["tokens-by-role"], ["do", "scripted", "3"]),
        (
            ["who-changed", "--set", "path=calc.py"],
            ["calc.py", "modified", "write_file", "scripted"],
        ),
    ],
)
def test_saved_queries(ask, arguments, words):
    _, row = ask("query", *arguments).stdout.splitlines()
    assert set(words) <= set(row.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["query", "SELECT WHERE"], "not valid SPARQL"),
        (["query", "DELETE WHERE { ?s ?p ?o }"], "read-only"),
        (["query", "@nowhere.rq"], "Cannot read"),
        (["query", GOALS, "--format", "xml"], "no format"),
        (["query", GOALS, "--format", "turtle"], "CONSTRUCT"),
        (["show", "urn:woodox:claim:NONE"], "no node"),
        (["why", "ZZ"], "no task"),
    ],
)
def test_bad_input(ask, arguments, words):
    done = ask(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr


def test_a_query_has_a_time_limit(ask):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
    done = ask("query", endless, "--query-timeout", "0.2")
    assert done.returncode == 1
    assert "time limit of 0.2 s" in done.stderr


def test_reading_where_there_is_no_store_leaves_none(tmp_path):
    assert json.loads(woodox("tasks", "--json", cwd=tmp_path).stdout) == []
    assert woodox("query", GOALS, cwd=tmp_path).stdout == "goal\n"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments", [["tasks"], ["query", GOALS], ["run", "Fix"], ["why", "last"]]
)
def test_a_store_from_a_newer_version_is_refused_and_left_alone(tmp_path, arguments):
    (tmp_path / ".woodox").mkdir()
    with closing(sqlite3.connect(log := tmp_path / ".woodox/log.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    before = log.read_bytes()
    done = woodox(*arguments, cwd=tmp_path)
    assert (done.returncode, log.read_bytes()) == (2, before)
    assert "Upgrade Woodox" in done.stderr


def test_doctor(tmp_path):
    with Endpoint(["OK"]) as endpoint:
        well = woodox("doctor", "--base-url", endpoint.url, "--json", cwd=tmp_path)
        unwell = woodox("doctor", "--base-url", endpoint.url, cwd=tmp_path)
    assert json.loads(well.stdout)["checks"][-1]["detail"] == "stand-in answers."
    assert (well.returncode, unwell.returncode) == (0, 1)
    assert "error   model" in unwell.stdout


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, woodox.serve.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"langgraph", "openai", "pydantic", "pyshacl", "rich", "torch"} & set(loaded)
