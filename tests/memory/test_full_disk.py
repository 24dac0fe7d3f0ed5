"""Real limits: a small file system, and a cap on the size of a file."""

import json
import subprocess
import sys

import pytest

from woodox.memory.room import lacks_room

PRELUDE = """
import json, os, resource, subprocess, sys
from contextlib import suppress
from pathlib import Path
from woodox.errors import DiskFull
from woodox.memory.store import Store

store, TASK = Store(Path(sys.argv[1]) / "store"), "urn:woodox:task:1"
ballast, NO_LIMIT = store.folder.with_name("ballast"), resource.RLIM_INFINITY

def fill():
    if sys.argv[2] == "cap":
        return resource.setrlimit(resource.RLIMIT_FSIZE, (0, NO_LIMIT))
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))

def free():
    resource.setrlimit(resource.RLIMIT_FSIZE, (NO_LIMIT, NO_LIMIT))
    ballast.unlink(missing_ok=True)

def add(log, name):
    log.append(TASK, [{"@id": f"urn:woodox:step:{name}"}], [os.urandom(9000).hex()])

def finds_no_room(action):
    try:
        action()
    except DiskFull as error:
        return "Free some space" in str(error)

def names(log):
    return [node["@id"].rpartition(":")[2] for node in log.nodes(TASK)]
"""


@pytest.fixture(params=["tmpfs", "cap"])
def on_small_disk(request, tmp_path, has_sandbox):
    mount = []
    if request.param == "tmpfs":
        if not has_sandbox or sys.platform != "linux":
            pytest.skip("A small file system needs bubblewrap.")
        mount = ["bwrap", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", tmp_path]

    def run(code):
        command = [*mount, sys.executable, "-B", "-c", PRELUDE + code, tmp_path, request.param]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def test_a_write_with_no_room_keeps_nothing_and_the_same_log_goes_on(on_small_disk):
    code = """
log = store.open_log(create=True)
add(log, "before")
fill()
seen = [finds_no_room(lambda: add(log, "lost")), names(log)]
free()
add(log, "after")
print(json.dumps([*seen, names(log), log.database.select("PRAGMA integrity_check")]))
"""
    assert on_small_disk(code) == [True, ["before"], ["before", "after"], [["ok"]]]


@pytest.mark.parametrize("ending", ["log.close()", "pass"], ids=["closed", "crashed"])
def test_a_log_opened_on_a_full_disk_reads_and_is_shared_once_there_is_room(on_small_disk, ending):
    code = f"""
if not os.fork():
    add(log := store.open_log(create=True), "before")
    {ending}
    os._exit(0)
os.wait()
(store.folder / "log.sqlite-shm").unlink(missing_ok=True)
(store.folder / ".gitignore").unlink()
fill()
log = store.open_log()
seen = [names(log), finds_no_room(lambda: add(log, "lost"))]
free()
add(log, "after")
print(json.dumps([*seen, names(store.open_log())]))
"""
    assert on_small_disk(code) == [["before"], True, ["before", "after"]]


def test_a_store_that_found_no_room_to_begin_can_begin_later(on_small_disk):
    code = """
def write_beside():
    with store.in_use():
        (store.folder / "note").write_text("x")

fill()
seen = [finds_no_room(lambda: store.open_log(create=True)), finds_no_room(write_beside)]
free()
add(log := store.open_log(create=True), "after")
print(json.dumps([*seen, names(log)]))
"""
    assert on_small_disk(code) == [True, True, ["after"]]


def test_another_fault_is_not_taken_for_a_full_disk(store, log):
    assert not lacks_room(store.log_file)
    assert not lacks_room(store.folder / "gone" / "log.sqlite")
