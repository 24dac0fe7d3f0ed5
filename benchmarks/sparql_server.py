"""Time a one-task SPARQL look-up on a real server: `python benchmarks/sparql_server.py`.

It is timed at rest, while made-up tasks are written to the log, and beside runaway queries too.
"""

import argparse
import random
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import httpx2

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from made_up_tasks import made_up_task, make_store
from support.server import client, started

from woodox.memory.log import Log

LOOK_UP = "SELECT ?type ?node {{ ?node wx:task <{}> ; a ?type }}"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


@contextmanager
def repeating(work: Callable[[], object]) -> Iterator[None]:
    def repeat() -> None:
        while not stop.is_set():
            work()

    stop = threading.Event()
    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def write_task(log: Log, tasks: list[str], records_a_second: int) -> None:
    began = time.monotonic()
    records = made_up_task(random.Random(), len(tasks), datetime.now(UTC))
    for record in records:
        log.append(records[0]["@id"], [record])
    tasks.append(records[0]["@id"])
    time.sleep(max(0, began + len(records) / records_a_second - time.monotonic()))


def run_away(url: str) -> None:
    with client(url) as http, suppress(httpx2.ReadTimeout):
        http.post("/sparql", data={"query": RUNAWAY}, timeout=5)


def look_up(http: httpx2.Client, task: str) -> float:
    began = time.perf_counter()
    reply = http.get("/sparql", params={"query": LOOK_UP.format(task)})
    assert reply.raise_for_status().json()["results"]["bindings"], f"{task} was not seen"
    return (time.perf_counter() - began) * 1000


def report(name: str, http: httpx2.Client, tasks: list[str], seconds: float) -> None:
    """Every other look-up is of the task that was written last."""
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        times += [look_up(http, random.choice(tasks)), look_up(http, tasks[-1])]
        time.sleep(0.02)
    cuts = statistics.quantiles(times, n=100, method="inclusive")
    print(f"| {name} | {len(times)} | {cuts[49]:.1f} | {cuts[94]:.1f} | {max(times):.0f} |")


def main(tasks: int, rate: int, runaways: int, seconds: float) -> None:
    with ExitStack() as opened:
        root = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        log = opened.enter_context(closing(make_store(root / ".woodox", tasks).open_log()))
        server, known = opened.enter_context(started(root)), log.tasks()
        while server.http.get("/sparql", params={"query": "ASK {}"}).status_code == 503:
            print("Indexing", file=sys.stderr)
        print("| Look-up | Count | Median, ms | p95, ms | Most, ms |\n" + "| --- " * 5 + "|")
        report("At rest", server.http, known, seconds)
        opened.enter_context(repeating(partial(write_task, log, known, rate)))
        report(f"While {rate} records a second are written", server.http, known, seconds)
        for _ in range(runaways):
            opened.enter_context(repeating(partial(run_away, server.url)))
        report(f"And beside {runaways} runaway queries", server.http, known, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=10_000, help="In the store at the start.")
    parser.add_argument("--rate", type=int, default=300, help="Records written a second.")
    parser.add_argument("--runaways", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=30, help="For each row.")
    main(**vars(parser.parse_args()))
