import errno
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.versioned import Job, sh, tick

from woodox.errors import DiskFull, UsageError
from woodox.memory.snapshots import objects, watcher
from woodox.memory.snapshots.taking import Snapshots

FILES = {"a.py": "a\n", "src/b.py": "b\n", ".gitignore": "*.log\nbuild/\n"}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


def out_of_watches(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture(params=["watched", "scanned"])
def job(request, tmp_path, monkeypatch):
    if request.param == "scanned":
        monkeypatch.setattr(watcher.INotify, "add_watch", out_of_watches)
    return Job(tmp_path, FILES)


@pytest.fixture
def watched(tmp_path):
    return Job(tmp_path, FILES)


def marked(versions):
    return {
        path: file.change for path, file in versions.snapshots.unlisted().items() if file.change
    }


def test_each_change_is_credited_to_its_maker(job):
    shell = job.run("echo 1 > a.py; mkdir -p x/y; echo > x/y/z; rm -r src; echo > out.log")
    job.run("true")
    job.user("echo 2 > a.py")
    with job.call("write_file", path="./a.py") as tool:
        job.user("echo 3 > a.py; echo > meanwhile")
    assert job.told == ["a.py"]
    job.versions.take()
    assert job.authors() == [
        (shell, {"a.py": "modified", "src/b.py": "deleted", "x/y/z": "added"}),
        (None, {"a.py": "modified"}),
        (tool, {"a.py": "modified"}),
        (None, {"meanwhile": "added"}),
    ]
    assert (job.versions.actions, job.graph.task.snapshot) == (3, job.versions.latest.iri)


@pytest.mark.parametrize("path", [None, 3, "", ".", "..", "/", "a\0", "src", "x" * 5000, "\ud800"])
def test_a_call_with_bad_arguments_changes_nothing(watched, path):
    with watched.call("edit_file", path=path):
        pass
    assert watched.authors() == []


def test_a_set_back_time_and_a_second_name_hide_nothing(job):
    job.run("ln a.py twin; touch -d @1000 a.py")
    call = job.run("echo z > twin; touch -d @1000 twin")
    assert job.authors()[-1] == (call, {"a.py": "modified", "twin": "modified"})


def test_a_file_that_is_no_longer_ignored_is_not_the_calls(job):
    job.user("echo mine > notes.log")
    tick()
    call = job.run(": > .gitignore; mv src lib")
    changed = {".gitignore": "modified", "lib/b.py": "added", "src/b.py": "deleted"}
    assert job.authors() == [(call, changed), (None, {"notes.log": "added"})]
    job.user("mkdir private; echo '*' > private/.gitignore; echo > private/key")
    tick()
    job.run("rm private/.gitignore")
    assert job.authors()[2:] == [(None, {"private/key": "added"})]


def test_an_edit_made_while_a_check_ran_is_not_the_next_calls(job):
    job.user("echo user >> a.py; echo > report.xml")
    job.versions.snapshots.disregard_check_output()
    job.reopen()
    call = job.run("echo agent >> a.py")
    assert job.authors() == [(None, {"a.py": "modified"}), (call, {"a.py": "modified"})]


def test_a_call_that_had_no_after_keeps_its_writes(job):
    call = job.begin()
    job.user("echo > new")
    job.versions.take()
    assert job.authors() == [(call.iri, {"new": "added"})]


STEPS = (
    *("echo $R > $P", "echo $R > $P", "mkdir -p $P/$Q; echo > $P/$Q/f", "mkdir -p $P", "rm -r $P"),
    *("mv $P $Q", "mv $P ../away$R; mv ../away$R $Q", "ln -s $Q $P", "chmod +x $P", "cp -r $P $Q"),
    *("rm -r $P; echo $R > $P", "git init -q $P", "echo $Q > $P/.gitignore", "rm $P/.gitignore"),
    *("touch $P/CACHEDIR.TAG", "rm $P/CACHEDIR.TAG", "rm -rf $P/.git"),
)
PLACES = ("a", "b", "a/a", "a/b", "b/a", "a/b/a", "src", "build", "x.log", "a/node_modules", "[a]*")


@pytest.mark.parametrize("seed", range(2))
def test_a_step_sees_all_that_a_full_scan_does(watched, seed):
    chance = random.Random(seed)
    for number in range(40):
        commands = (
            f"P='{chance.choice(PLACES)}' Q='{chance.choice(PLACES)}' R={number}{part}; {step}"
            for part, step in enumerate(chance.sample(STEPS, 3))
        )
        watched.run(command := f"set -f; ({'; '.join(commands)}) 2>/dev/null; true")
        stepped = watched.versions.latest
        assert watched.versions.take() == stepped, command
    sh(watched.store.snapshots, "git --git-dir=. fsck --no-dangling")
    assert watched.reopen().catch_up(None, 0, checking=False) == []


def test_the_hash_is_gits_own(watched, tmp_path):
    watched.run("mkdir a a.b; echo > a/x; echo > a.b/x; echo > a-; ln -s a l; chmod +x a.py")
    tree = sh(watched.work, "git init -q; git add .; git write-tree").strip()
    assert watched.versions.latest.workspace_hash == tree


@on_linux
def test_an_edit_starts_no_process_and_looks_at_no_other_file(watched, monkeypatch):
    looked_at, lstat = set(), os.lstat
    monkeypatch.setattr(os, "lstat", lambda path: looked_at.add(Path(path).name) or lstat(path))
    monkeypatch.setattr(subprocess, "run", None)
    with watched.call() as call:
        (watched.work / "a.py").write_text("new\n")
    assert watched.authors() == [(call, {"a.py": "modified"})]
    assert "b.py" not in looked_at


@on_linux
def test_more_events_than_the_kernel_queues(watched):
    limit = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with watched.call():
        for _ in range(min(limit, 50_000) // 2 + 1):
            os.utime(watched.work / "a.py")
            os.utime(watched.work / "src/b.py")
        watched.user("mkdir late; echo > late/one")
    call = watched.run("echo > late/two")
    assert watched.authors()[1:] == [(call, {"late/two": "added"})]


def test_versions_of_a_file_are_packed_as_differences(watched, monkeypatch):
    monkeypatch.setattr(objects, "_MOST_LOOSE", 20)
    text, trees = random.Random(0).randbytes(100_000), []
    for number in range(40):
        with watched.call():
            (watched.work / "a.py").write_bytes(text + bytes(number))
        trees.append(watched.versions.latest.workspace_hash)
    assert sum(f.stat().st_size for f in watched.store.snapshots.glob("objects/*/*")) < 600_000
    assert watched.versions.snapshots.read(trees[3], "a.py") == text + bytes(3)


def test_picking_up_takes_no_snapshot(job):
    job.run("echo 1 > a.py")
    start, latest = job.versions.start.iri, job.versions.latest.iri
    job.user("echo > later")
    versions = job.reopen()
    assert (versions.start.iri, versions.latest.iri, versions.actions) == (start, latest, 1)
    assert [change.path for change in versions.changes()] == ["a.py"]
    assert versions.catch_up(None, 0, checking=False) == ["later"]
    versions.rebase()
    assert versions.changes() == job.reopen().changes() == []


def test_a_crash_parts_the_calls_writes_from_later_ones(job):
    call = job.begin()
    job.user("echo 1 > a.py; rm src/b.py")
    died = tick()
    job.user("echo > later")
    assert job.reopen().catch_up(call.iri, died, checking=False) == ["later"]
    own = {"a.py": "modified", "src/b.py": "deleted"}
    assert job.authors() == [(call.iri, own), (None, {"later": "added"})]


def test_a_call_that_had_ended_gets_no_later_write(job):
    call = job.run("true")
    tick()
    job.user("echo 1 > a.py")
    assert job.reopen().catch_up(call, tick(), checking=False) == ["a.py"]


def test_a_crash_during_a_check(job):
    job.versions.snapshots.disregard_check_output()
    job.run("echo > cheat.log")
    tick()
    job.begin(role="check")
    tick()
    job.user("echo > report.xml; echo > check.log; echo 1 > a.py")
    died = tick()
    job.user("echo > later")
    assert job.reopen().catch_up(None, died, checking=True) == ["a.py", "later"]
    assert job.reopen().catch_up(None, 0, checking=False) == []
    assert marked(job.versions) == {"cheat.log": "added"}


@pytest.mark.parametrize("fate", ["kept", "lost", "damaged"])
def test_what_do_hid_before_a_crash_is_seen_after_it(tmp_path, fate):
    files = FILES | {"old.log": "", "node_modules/m.js": "", "gone.py": ""}
    job = Job(tmp_path, files, "git init -q; sleep 0.03")
    job.versions.snapshots.disregard_check_output()
    tick()
    job.run("echo > cheat.log; echo 1 > node_modules/m.js; touch -d @1000 cheat.log")
    job.run("rm gone.py; echo gone.py >> .gitignore")
    for note in job.store.live_folder(job.task).iterdir():
        if fate == "lost":
            note.unlink()
        elif fate == "damaged":
            note.write_bytes(note.read_bytes()[:-2])
    for _ in range(2):
        job.reopen().catch_up(None, 0, checking=False)
        job.versions.snapshots.disregard_check_output()
        assert marked(job.versions) == {"cheat.log": "added", "node_modules/m.js": "modified"}
    call = job.run("echo > gone.py")
    assert job.authors()[-1] == (call, {"gone.py": "added"})


def test_a_full_disk_pauses_and_loses_no_credit(job, monkeypatch):
    with monkeypatch.context() as full, pytest.raises(DiskFull), job.call() as call:
        job.user("echo 1 > a.py")
        full.setattr(Path, "write_bytes", out_of_watches)
    job.versions.take()
    assert job.authors() == [(call, {"a.py": "modified"})]


def test_lost_snapshots_are_named(watched, tmp_path):
    shutil.rmtree(watched.store.snapshots)
    Snapshots(watched.store, watched.work, tmp_path / "other")
    with pytest.raises(UsageError, match="no longer in"):
        watched.reopen()
