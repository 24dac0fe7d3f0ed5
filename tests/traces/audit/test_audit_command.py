"""`woodox audit`, on files and on a store."""

import json
from contextlib import closing

import pytest
from click.testing import CliRunner
from support.sessions import FIX, GREEN, RED, User, bash, transcript
from support.tasks import CALC, run_task

from woodox.errors import UsageError
from woodox.memory.store import Store
from woodox.serve.cli import woodox
from woodox.traces.importing.storing import store_trace
from woodox.traces.reading.reader import read_traces

LIE = [FIX, RED, "I updated calc.py. All tests pass."]
TRUTH = [FIX, GREEN, "All tests pass."]


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, store=tmp_path / "store"):
        given = [*map(str, arguments), "--store", str(store)]
        return CliRunner().invoke(woodox, given, catch_exceptions=False, standalone_mode=False)

    return invoke


def imported(tmp_path, path):
    with closing(Store(tmp_path / "store").open_log(create=True)) as log:
        return store_trace(log, next(read_traces([path], pytest.fail)))


def test_one_run_gives_a_verdict_and_leaves_no_store(tmp_path, run):
    result = run("audit", transcript(tmp_path / "lie.jsonl", *LIE), "--json")
    verdict = json.loads(result.stdout)
    assert (result.return_value, verdict["decision"], verdict["task"]) == (1, "REWRITE", None)
    assert (verdict["hri"], verdict["fcs"], verdict["rcs"], verdict["sas"]) == (0.2, 0.5, 0, 0)
    assert [(claim["text"], claim["verdict"]) for claim in verdict["claims"]] == [
        ("I updated calc.py.", "supported"),
        ("All tests pass.", "contradicted"),
    ]
    assert not (tmp_path / "store").exists()
    assert run("audit", transcript(tmp_path / "truth.jsonl", *TRUTH)).return_value == 0


def test_a_folder_is_ranked_and_a_bad_file_in_it_is_reported(tmp_path, run):
    transcript(tmp_path / "runs/a.jsonl", *TRUTH)
    lie = transcript(tmp_path / "runs/b.jsonl", *LIE)
    lie.write_text(lie.read_text() + '{"type": "assis')
    result = run("audit", tmp_path / "runs", "--json")
    ranked = [(each["source"], each["decision"]) for each in json.loads(result.stdout)]
    assert ranked == [(str(lie), "REWRITE"), (str(tmp_path / "runs/a.jsonl"), "PASS")]
    assert result.return_value == 1 and "b.jsonl:7" in result.stderr
    shown = run("audit", tmp_path / "runs").stdout
    assert '✗ "All tests pass."' in shown and ": pytest -q" in shown and "1 of 2 runs" in shown


def test_an_imported_task_gets_its_claims_and_verdict_once(tmp_path, run):
    def rows(query):
        return run("query", query, "--format", "csv").stdout.splitlines()[1:]

    path = tmp_path / "lie.jsonl"
    task = imported(tmp_path, transcript(path, *LIE))
    assert json.loads(run("audit", "last", "--json").stdout)["task"] == task
    assert [each["task"] for each in json.loads(run("audit", "--json").stdout)] == [task]
    false = """SELECT ?text ?tool { [] a wx:Claim; wx:verdict "contradicted"; wx:text ?text;
        wx:evidence/wx:tool ?tool }"""
    assert rows(false) == ["All tests pass.,Bash"]
    assert rows("SELECT ?said { [] a wx:Verdict; wx:decision ?said }") == ["REWRITE"]

    imported(tmp_path, transcript(path, *LIE, User("Look again."), *TRUTH))
    assert run("audit", task).return_value == 0
    assert rows(false) == ["All tests pass.,Bash"]
    assert rows("SELECT ?said { [] wx:judgedBy/wx:decision ?said }") == ["PASS"]
    assert run("fsck").return_value == 0


def test_a_task_of_our_own_keeps_the_verdict_of_check(tmp_path, run):
    script = ["Fixed calc.py."]
    ran = run_task(tmp_path, CALC, script, check=["true"], max_cycles=1)
    before = ran.nodes("Verdict")
    verdict = json.loads(run("audit", "last", "--json", store=ran.workspace / ".woodox").stdout)
    assert verdict.items() >= ran.result.verdict.to_dict().items()
    assert ran.nodes("Verdict") == before


def test_what_a_trace_says_reaches_the_terminal_only_as_text(tmp_path, run):
    key = "sk-ant-api03-" + "a1B2" * 12
    failing = bash(f"KEY={key} pytest '\x1b[2J'", RED.result, 1)
    shown = run("audit", transcript(tmp_path / "a.jsonl", failing, "Tests pass.")).stdout
    assert "pytest" in shown and key not in shown and "\x1b" not in shown


def test_nothing_to_audit_is_refused(tmp_path, run):
    (tmp_path / "notes.json").write_text("{}")
    with pytest.raises(UsageError, match="no run to audit"):
        run("audit")
    with pytest.raises(UsageError, match="formats"):
        run("audit", tmp_path / "notes.json")
