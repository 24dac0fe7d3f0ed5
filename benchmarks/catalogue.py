"""How long a list of tasks and the dashboard's figures take, in a store of many tasks."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from made_up_tasks import make_store

from woodox.memory.catalogue.finding import Filters
from woodox.memory.store import Store
from woodox.service.catalogue.catalogue import Catalogue
from woodox.service.host import Host

FILTERS = {
    "all": Filters(),
    "status": Filters(status=["blocked"]),
    "no match": Filters(submitted_by=["nobody"]),
    "four filters": Filters("", ["completed"], ["L1", "L2"], ["own"], ["PASS"]),
    "awaiting": Filters(awaiting=True),
    "caught": Filters(caught=True),
    "a rare word": Filters(q="m996"),
    "Chinese": Filters(q="登录"),
    "words in every task": Filters(q="done module"),
    "one letter": Filters(q="m"),
    "the start of most ids": Filters(q="01"),
}


def report(name: str, work: Callable[[], object], times: int = 7) -> None:
    wall, processor = [], []
    for _ in range(times):
        began = time.perf_counter(), time.process_time()
        work()
        wall.append(time.perf_counter() - began[0])
        processor.append(time.process_time() - began[1])
    medians = (f"{1000 * statistics.median(each):>9,.1f}" for each in (wall, processor))
    print(f"{name:<36}", *medians)


def measure(store: Store, folder: str) -> None:
    with store.without_indexes():
        host = Host.open([folder], store.folder)
    with closing(host.log), closing(Catalogue(host)) as catalogue:
        print(f"{'':<36} {'wall ms':>9} {'CPU ms':>9}")
        report("first build", catalogue.rows, 1)
        total = catalogue.rows().total
        for name, filters in FILTERS.items():
            report(f"100 rows: {name}", partial(catalogue.rows, filters))
        report("100 rows: the last, by offset", partial(catalogue.rows, offset=max(total - 100, 0)))
        report("100 whole results", catalogue.results)
        for days in (1, 7, 30, None):
            report(f"stats, days={days}", partial(catalogue.stats, days))
        print(f"{total:,} tasks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=100_000)
    parser.add_argument("--store", type=Path, help="Use this store, and make no tasks.")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, ".woodox")
        measure(Store(asked.store) if asked.store else make_store(made, asked.tasks), folder)


if __name__ == "__main__":
    main()
