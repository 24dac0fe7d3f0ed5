"""`woodox import`, and the other commands on what it brings in."""

import gzip
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from click.testing import CliRunner

from woodox import Runtime, UsageError
from woodox.memory.search import index as search_index
from woodox.memory.search.finding import search
from woodox.memory.store import Store
from woodox.memory.upkeep.integrity import log_problems
from woodox.serve.cli import woodox
from woodox.traces.importing import importer as importing
from woodox.traces.importing import intake, workers
from woodox.traces.importing.importer import import_traces
from woodox.traces.subjects import traces_named

KEY = "ghp_" + "q7Zr2Lm9Xc4Vb8Nt1Kp6Wd3Hs5Jf0GyAeUoT"


def chat(goal="Fix the parser.", result="Wrote it."):
    arguments = json.dumps({"path": "parser.py", "content": "pass"})
    call = {
        "id": "c",
        "type": "function",
        "function": {"name": "write_file", "arguments": arguments},
    }
    return [
        {"role": "user", "content": goal},
        {"role": "assistant", "content": "Writing.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": result},
        {"role": "assistant", "content": "Done."},
    ]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "runs").mkdir()
    for number in range(3):
        (folder / f"{number}.json").write_text(json.dumps(chat(f"Fix bug {number}.")))
    return folder


@pytest.fixture
def cli(store):
    def invoke(*arguments):
        words = [*map(str, arguments), "--store", str(store.folder)]
        return CliRunner().invoke(woodox, words, standalone_mode=False, catch_exceptions=False)

    return invoke


def records(store):
    with closing(store.open_log()) as log:
        assert log_problems(log) == []
        return [record.document for record in log.records(0, 10_000)]


def test_a_folder_is_imported_past_a_bad_file_and_sparql_counts_it(cli, folder, store):
    (folder / "cut.json").write_text(json.dumps(chat())[:20])
    done = cli("import", folder, "--json")
    summary = json.loads(done.stdout)
    assert done.return_value == 0 and "cut.json" in done.stderr
    assert (len(summary["tasks"]), summary["counts"]["model_calls"]) == (3, 6)
    with Runtime(folder, store=store.folder) as runtime:
        assert runtime.blackboard.query(
            """SELECT ?path (COUNT(*) AS ?n) WHERE {
              ?task a wx:Task ; wx:status "unverified" ; wx:summary "Done." ; wx:createdAt ?at .
              ?file wx:path ?path ; prov:wasGeneratedBy ?call .
              ?call a wx:ToolCall ; wx:task ?task ; wx:tool "write_file" ; prov:wasInformedBy ?by .
              ?by a wx:ModelCall ; wx:role "do" ; wx:model ?model ; wx:inputTokens ?tokens .
            } GROUP BY ?path"""
        ) == [{"path": "parser.py", "n": 3}]


def test_what_is_no_trace_is_refused_with_the_formats_and_makes_no_store(cli, folder, store):
    (other := folder / "other").mkdir()
    (file := other / "settings.json").write_text('{"colour": "red"}')
    for path in (file, other):
        with pytest.raises(UsageError, match="formats"):
            cli("import", path)
    with pytest.raises(UsageError, match="missing"):
        cli("import", folder, folder / "missing.json")
    assert not store.folder.exists()
    assert cli("import", file, folder / "0.json").return_value == 1
    assert records(store)


def test_an_unchanged_file_is_not_read_and_a_moved_one_adds_nothing(folder, store, monkeypatch):
    import_traces(store, [folder])
    before = records(store)
    with monkeypatch.context() as patch:
        patch.setattr(importing, "of_source", None)
        assert import_traces(store, [folder]).counts.unchanged_files == 3
    (folder / "moved.json.gz").write_bytes(gzip.compress((folder / "0.json").read_bytes()))
    assert import_traces(store, [folder]).tasks == []
    assert records(store) == before


def test_a_grown_file_adds_the_result_and_the_answer(cli, tmp_path):
    (file := tmp_path / "run.json").write_text(json.dumps(chat()[:2]))
    os.utime(file, (1e9, 1e9))
    cli("import", file)
    file.write_text(json.dumps(chat()))
    counts = json.loads(cli("import", file, "--json").stdout)["counts"]
    assert [counts[key] for key in ("new_tasks", "grown_tasks", "model_calls")] == [0, 1, 1]
    (result,) = json.loads(cli("tasks", "--json").stdout)
    assert (result["output"], result["created_at"]) == ("Done.", "2001-09-09T01:46:40Z")
    assert (result["usage"]["model_calls"], result["usage"]["tool_calls"]) == (2, 1)


def test_workers_two_imports_at_once_and_a_failed_one_give_the_same_log(
    folder, tmp_path, monkeypatch
):
    alone, shared, raced, failed = (Store(tmp_path / name) for name in "abcd")
    import_traces(alone, [folder])
    monkeypatch.setattr(workers, "_BUNDLE_BYTES", 1)
    monkeypatch.setattr(intake, "_BATCH_BYTES", 1)
    import_traces(shared, [folder], workers=1)
    with ThreadPoolExecutor(3) as pool:
        both = list(pool.map(lambda _: import_traces(raced, [folder]), range(3)))
    assert sum(each.counts.new_tasks for each in both) == 3

    def stop(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_traces(failed, [folder], stop)
    assert 0 < len(records(failed)) < len(records(alone))
    import_traces(failed, [folder])
    assert records(alone) == records(shared) == records(raced) == records(failed)


def test_tasks_go_by_when_they_ran_and_prune_by_their_age(cli, folder):
    cli("import", folder / "0.json")
    os.utime(folder / "1.json", (1e9, 1e9))
    cli("import", folder / "1.json")

    def goals():
        return [result["goal"] for result in json.loads(cli("tasks", "--json").stdout)]

    assert goals() == ["Fix bug 0.", "Fix bug 1."]
    assert "unverified (imported)" in cli("tasks").stdout
    assert json.loads(cli("why", "last", "--json").stdout)["goal"] == "Fix bug 1."
    cli("prune", "--keep-days", 30)
    assert goals() == ["Fix bug 0."]
    cli("import", folder / "1.json")
    assert len(goals()) == 2


@pytest.mark.parametrize(
    "command",
    ["resume last", "fork last --at 1", "replay last", "undo last", "steer last on", "cancel last",
     "run on --continue last"],
)  # fmt: skip
def test_an_imported_task_cannot_be_run(cli, folder, command, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    cli("import", folder)
    with pytest.raises(UsageError, match="was imported"):
        cli(*command.split())


def test_recall_takes_imported_runs_in_by_stretches(folder, store, monkeypatch):
    (folder / "3.json").write_text(json.dumps(chat(result="The zebra escaped.")))
    import_traces(store, [folder])
    monkeypatch.setattr(search_index, "_BATCH", 2)
    with closing(store.open_log()) as log:
        answers = [search(store, log, "urn:woodox:task:0", "zebra", None) for _ in range(2)]
    assert [(len(each.by_words), bool(each.remark)) for each in answers] == [(0, True), (1, False)]


def test_a_path_and_its_task_name_the_same_masked_trace(tmp_path, store):
    (file := tmp_path / "run.json").write_text(json.dumps(chat(result=f"Use {KEY}")))
    (read,) = traces_named(store, [str(file)], pytest.fail)
    assert not store.folder.exists()
    import_traces(store, [file])
    (kept,) = traces_named(store, ["last"], pytest.fail)
    for trace in (read, kept):
        assert trace.steps[1].actions[0].result == "Use [masked:imported]"
    with pytest.raises(UsageError, match="no file or folder"):
        next(traces_named(store, ["last", "gone.json"], pytest.fail))


def test_labelled_rows_that_did_the_same_are_each_a_run(tmp_path, store):
    rows = [{"messages": chat(), "resolved": n > 0, "sample": n} for n in (0, 1, 2, 2)]
    for count, added in ((2, 2), (4, 1)):
        (file := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows[:count])))
        counts = import_traces(store, [file]).counts
        assert (counts.new_tasks, counts.grown_tasks) == (added, 0)


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_refused_and_not_half_read(tmp_path, folder, store, kind):
    archive = shutil.make_archive(str(tmp_path / "all"), kind, folder)
    with pytest.raises(UsageError, match="Unpack it"):
        import_traces(store, [archive])
