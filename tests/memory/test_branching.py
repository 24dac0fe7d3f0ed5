import os
import shutil

import pytest
from support.versioned import Job, sh, state, tick

from woodox.agents.versions import Versions
from woodox.errors import UsageError, WoodoxError
from woodox.memory.snapshots import branching
from woodox.memory.snapshots.branching import lay_out_snapshot, prune_snapshots
from woodox.memory.snapshots.taking import MAX_FILE_BYTES
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Task

FILES = {"a.py": "a\n", ".gitignore": ".env\ndata/\n", ".env": "KEY=1", "node_modules/m/i.js": "m"}
COMMIT = "git init -q; git add a.py .gitignore; git commit -qm Start"


def fork(job, folder):
    return lay_out_snapshot(job.store, job.versions.latest.workspace_hash, job.work, folder)


def test_a_fork_holds_the_snapshot_and_what_a_run_needs(tmp_path):
    job = Job(tmp_path, FILES, f"mkdir empty; ln -s a.py link; chmod +x a.py; {COMMIT}")
    then, tree = state(job.work), job.versions.start.workspace_hash
    job.run("echo 2 > a.py; mkdir later __pycache__; touch later/x later/.env __pycache__/a.pyc")
    assert lay_out_snapshot(job.store, tree, job.work, tmp_path / "fork") == []
    assert state(tmp_path / "fork") == then
    status = sh(tmp_path / "fork", "git status --porcelain; git log --format=%s; git remote")
    assert status == "?? link\n?? node_modules/\nStart\n"


def test_nothing_in_a_fork_leads_back_to_its_source(tmp_path):
    work, folder = tmp_path / "work", tmp_path / "fork"
    environment = {
        ".venv/bin/pip": f"#!{work}/.venv/bin/python\n",
        ".venv/lib/app.pth": f"{work}\n{work}-other\n",
    }
    job = Job(tmp_path, FILES | environment, f"ln -s {work}/a.py node_modules/own; {COMMIT}")
    before = state(work), state(work / ".git")
    fork(job, folder)
    assert (folder / ".venv/bin/pip").read_text() == f"#!{folder}/.venv/bin/python\n"
    assert (folder / ".venv/lib/app.pth").read_text() == f"{folder}\n{work}-other\n"
    sh(folder, "for f in .env node_modules/own node_modules/m/i.js; do echo x >> $f; done")
    sh(folder, "git commit -qam More; git gc -q")
    assert (state(work), state(work / ".git")) == before


def test_the_history_of_a_git_worktree_comes_along(tmp_path):
    job = Job(tmp_path, {"a.py": "a", ".gitignore": ""}, COMMIT)
    sh(job.work, "git worktree add -q -b side ../linked")
    tree = job.versions.start.workspace_hash
    lay_out_snapshot(job.store, tree, tmp_path / "linked", tmp_path / "fork")
    assert sh(tmp_path / "fork", "git status --porcelain --branch") == "## side\n"


def test_large_ignored_folders_and_a_source_that_is_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(branching, "_MOST_IGNORED_BYTES", 10)
    job = Job(tmp_path, FILES | {"data/big": "x" * 11, "huge": ""})
    with job.call():
        os.truncate(job.work / "huge", MAX_FILE_BYTES + 1)
    assert fork(job, tmp_path / "one") == ["data"]
    assert (tmp_path / "one/huge").stat().st_size > MAX_FILE_BYTES
    shutil.rmtree(job.work)
    assert fork(job, tmp_path / "two") == ["huge"]
    assert sorted(state(tmp_path / "two")) == [".gitignore", "a.py"]


def test_a_fork_picks_up_and_still_sees_what_do_hid(tmp_path):
    job = Job(tmp_path, FILES, f"{COMMIT}; truncate -s 21M huge; sleep 0.03")
    tick()
    job.run("echo 2 > a.py; echo cheat > .env; touch -d @1000 .env")
    fork(job, tmp_path / "fork")
    graph = TaskGraph(job.log, Task(goal="Edit", workspace=str(tmp_path / "fork"), level="L1"))
    start, latest = (
        graph.add(node.changed(iri=f"{node.iri}F"))
        for node in (job.versions.start, job.versions.latest)
    )
    graph.amend_task(start_snapshot=start.iri, snapshot=latest.iri)
    versions = Versions(graph, job.store, tmp_path / "scratch2")
    assert versions.changes() == job.versions.changes()
    assert versions.catch_up(None, 0, checking=False) == []
    assert [path for path, file in versions.snapshots.unlisted().items() if file.change] == [".env"]


def test_a_bad_folder_or_snapshot_is_refused(tmp_path):
    job = Job(tmp_path, FILES)
    before = state(job.work)
    for folder in (job.work, job.work / "a.py"):
        with pytest.raises(UsageError, match="new"):
            fork(job, folder)
    with pytest.raises(UsageError, match="no longer"):
        lay_out_snapshot(job.store, "1" * 40, job.work, job.work / "fork")
    assert state(job.work) == before


def test_pruning_deletes_all_but_what_is_kept(tmp_path):
    job = Job(tmp_path, FILES)
    job.run("echo secret > a.py")
    snapshots, start, latest = job.versions.snapshots, job.versions.start, job.versions.latest
    prune_snapshots(job.store, [start.workspace_hash, latest.workspace_hash])
    for _ in range(2):
        prune_snapshots(job.store, [start.workspace_hash, "1" * 40])
    assert snapshots.read(start.workspace_hash, "a.py") == b"a\n"
    with pytest.raises(WoodoxError):
        snapshots.read(latest.workspace_hash, "a.py")
    everything = "cat-file", "--batch-all-objects", "--batch"
    assert b"secret" not in snapshots.git.run(*everything)
    prune_snapshots(job.store, [])
    assert snapshots.git.run(*everything) == b""
