"""How large a long task's report is, and how soon it is written, opened and compared.

A script stands in for the model. A short task is beside the long one.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from console import FLAGS, SMALL, WATCH, opening, prepared
from woodox.memory.store import Store
from woodox.service.views.comparison import read_comparison


def measure(root: Path, file: Path, program: str) -> dict[str, float]:
    store = Store(root / ".woodox")
    began = time.perf_counter()
    command = ["woodox", "report", "last", "--store", str(store.folder), "-o", str(file)]
    subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
    written = time.perf_counter()
    with closing(store.open_log()) as log:
        read_comparison(log, task := log.last_task() or "", task)
    compared = time.perf_counter()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=FLAGS).new_page()
        page.add_init_script(WATCH)
        opened = [opening(page, f"{file.as_uri()}#/?tab=timeline") for _ in range(5)]
    return {
        "the file, MB": file.stat().st_size / 1e6,
        "writing it, s": written - began,
        "opening its timeline, median s": statistics.median(opened) / 1000,
        "aligning the task with itself, s": compared - written,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--keep", type=Path, help="A folder in which the stores are made once.")
    asked = parser.parse_args()
    program = shutil.which("chromium") or sys.exit("Chromium is not installed.")
    with tempfile.TemporaryDirectory() as temporary:
        folder, sizes = Path(asked.keep or temporary).resolve(), (SMALL, asked.steps)
        roots = [prepared(folder, "steps", size)[0] for size in sizes]
        small, large = (measure(root, Path(temporary, "report.html"), program) for root in roots)
    print(f"{'steps':<34}", *(f"{size:>8,}" for size in sizes))
    for name, base in small.items():
        print(f"{name:<34} {base:8.2f} {large[name]:8.2f}")


if __name__ == "__main__":
    main()
