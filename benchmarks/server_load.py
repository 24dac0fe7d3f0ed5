"""A server under load: tasks at once on a slow endpoint, two event streams each, and SPARQL.

python -m benchmarks.server_load [TASKS] [--kill] [--shared]

`--kill` sends SIGKILL in mid-flight and starts the server again. With `--shared` all tasks work in
one folder. The endpoint is scripted, so this measures the server and no model.
"""

import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import cycle
from pathlib import Path

from tests.support.endpoint import Endpoint, Say, Seen, call
from tests.support.server import TOKEN, Process, bearer, started
from woodox.memory.store import Store

STREAMS_A_TASK = 2
PATIENCE = 900
LOOK_UP = "SELECT ?status ?goal WHERE {{ <{}> wx:status ?status ; wx:goal ?goal }}"


class Agent:
    """Runs one command that must not run twice, writes the file asked for, and answers."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.begun: set[str] = set()
        self.acted: set[str] = set()

    def __call__(self, request: Seen) -> Say | str:
        messages = request.body["messages"]
        self.begun.add(name := re.search(r"job-\d+", json.dumps(messages))[0])
        made = [c["function"]["name"] for m in messages for c in m.get("tool_calls") or ()]
        if made == ["run"]:
            self.acted.add(name)
        time.sleep(self._seconds)
        if not made:
            return call("run", command=f"echo ran >> {name}.effects")
        if "write_file" not in made or "outcome unknown" in messages[-1]["content"]:
            return call("write_file", path=f"{name}.txt", content="done\n")
        return "Done."


def events(url: str, task: str, after: str = "") -> Iterator[tuple[str, str]]:
    """The id and kind of each. A plain client, so that the load is the server's."""
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=PATIENCE)) as connection:
        headers = bearer(TOKEN) | {"Last-Event-ID": after}
        connection.request("GET", f"/tasks/{task}/events", headers=headers)
        for line in connection.getresponse():
            name, _, value = line.decode().partition(": ")
            if name == "id":
                after = value.strip()
            elif name == "data" and value.endswith("\n"):
                yield after, json.loads(value)["kind"]


def follow(url: str, task: str) -> list[tuple[str, str]]:
    """To the end, connecting again as a browser would."""
    heard: list[tuple[str, str]] = []
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError, HTTPException):
            for event in events(url, task, heard[-1][0] if heard else ""):
                heard.append(event)
        if heard and heard[-1][1] == "end":
            break
        time.sleep(0.5)
    return heard


def look_ups(server: Process, tasks: list[str], is_over: Callable[[], bool]) -> list[float]:
    """The milliseconds of each. One that finds no task counts as endless."""
    times = []
    for task in cycle(tasks):
        began = time.perf_counter()
        reply = server.http.get("/sparql", params={"query": LOOK_UP.format(task)})
        is_found = reply.is_success and reply.json()["results"]["bindings"]
        times.append(1000 * (time.perf_counter() - began) if is_found else math.inf)
        if is_over():
            break
        time.sleep(0.05)
    return sorted(times)


def faults_in_store(root: Path, tasks: list[str]) -> Iterator[str]:
    with closing(Store(root / ".woodox").open_log()) as log:
        if sorted(log.tasks()) != sorted(tasks):
            yield f"{len(tasks)} tasks were accepted, and the store has {len(log.tasks())}"
        for task in tasks:
            statuses = [r.document.get("status", "running") for r in log.history(task)]
            ends = [each for each in statuses if each != "running"]
            if ends != ["completed"]:
                yield f"{task} ended as {ends}: {log.node(task)['reason']}"
    for file in root.rglob("*.effects"):
        if len(file.read_text().split()) > 1:
            yield f"the command behind {file.name} ran twice"
    fsck = [sys.executable, "-m", "woodox", "fsck", "--store", root / ".woodox"]
    if subprocess.run(fsck, capture_output=True).returncode:
        yield "fsck is not clean"


def under_load(
    server: Process, root: Path, agent: Agent, count: int, *, kill: bool, shared: bool
) -> list[str]:
    """Prints the figures, and returns the faults."""

    def submit(number: int) -> str:
        (root / (folder := "." if shared else f"{number}")).mkdir(exist_ok=True)
        name = f"job-{number}"
        order = {"goal": f"Write {name}.txt", "checks": [f"test -s {name}.txt"], "level": "L1"}
        headers = {"Idempotency-Key": name}
        reply = server.http.post("/tasks", json=order | {"workspace": folder}, headers=headers)
        return str(reply.raise_for_status().json()["task"])

    faults, began = [], time.monotonic()
    with ThreadPoolExecutor(count * STREAMS_A_TASK) as threads:
        tasks = list(threads.map(submit, range(count)))
        print(f"{count} tasks accepted in {time.monotonic() - began:.1f} s")
        streams = [threads.submit(follow, server.url, task) for task in tasks * STREAMS_A_TASK]
        if kill:
            while 2 * len(agent.acted) < count and not all(stream.done() for stream in streams):
                time.sleep(0.01)
            server.kill()
            print(f"Killed at {time.monotonic() - began:.1f} s, with {len(agent.begun)} begun")
            server.start()
            if list(map(submit, range(count))) != tasks:
                faults.append("a repeated submission made another task")
        times = look_ups(server, tasks, lambda: all(stream.done() for stream in streams))
    print(f"All ended after {time.monotonic() - began:.1f} s")
    median, slow = (times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95))
    print(
        f"{len(times)} look-ups: median {median:.0f} ms, p95 {slow:.0f} ms, max {times[-1]:.0f} ms"
    )
    faults += ["a look-up did not find its task"] * (times[-1] == math.inf)
    replays = [list(events(server.url, task)) for task in tasks] * STREAMS_A_TASK
    whole = Counter(s.result() == replay for s, replay in zip(streams, replays, strict=True))
    print(f"{whole[True]} of {len(streams)} streams had each event once")
    faults += ["a stream had a gap or a repeat"] * bool(whole[False])
    return [*faults, *faults_in_store(root, tasks)]


def measure(
    count: int, *flags: str, kill: bool, shared: bool = False, seconds: float = 1
) -> list[str]:
    with tempfile.TemporaryDirectory() as name, Endpoint(agent := Agent(seconds)) as endpoint:
        (root := Path(name, "root")).mkdir()
        config = {"WOODOX_CONFIG_DIR": str(Path(name, "config"))}
        with started(root, "--base-url", endpoint.url, "--yes", *flags, env=config) as server:
            faults = under_load(server, root, agent, count, kill=kill, shared=shared)
    print(f"{len(endpoint.requests)} model calls, {len(faults)} faults")
    return faults


if __name__ == "__main__":
    wanted = next((int(word) for word in sys.argv[1:] if word.isdigit()), 100)
    found = measure(wanted, kill="--kill" in sys.argv, shared="--shared" in sys.argv)
    sys.exit("\n".join(found) or 0)
