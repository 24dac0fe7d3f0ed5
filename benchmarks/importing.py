"""The speed and memory of `woodox import`, beside a bare JSON parse of the same files.

python benchmarks/importing.py FOLDER [--megabytes 1000]

The corpus is copies of the traces in FOLDER. Each copy has ids and long texts of its own, so
nothing is saved by meeting a run or a blob again.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

MARK = "c0b7c0b7"
_ID = re.compile(r"(?:^|_)ids?$|(?:Id|ID)s?$|[uU]uid$")
_WORD = re.compile(r"(?<= )[a-z]{3,}(?= )")


def marked(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: marked(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [marked(item, name) for item in value]
    if not isinstance(value, str) or not value:
        return value
    if _ID.search(name):
        return value + MARK
    if len(value) < 200:
        return value
    word = _WORD.search(value, len(value) // 2) or _WORD.search(value)
    place = word.end() if word else len(value) if value[-1] not in "]}" else None
    return value if place is None else value[:place] + MARK + value[place:]


def parsed(file: Path) -> list[Any]:
    with file.open("rb") as stream:
        return (
            [json.loads(line) for line in stream] if ".jsonl" in file.name else [json.load(stream)]
        )


def make_corpus(data: Path, corpus: Path, size: int) -> int:
    templates = {
        file.relative_to(data): "".join(
            json.dumps(marked(record), ensure_ascii=False, separators=(",", ":")) + "\n"
            for record in parsed(file)
        ).encode()
        for file in sorted(data.rglob("*"))
        if file.suffix in (".json", ".jsonl", ".traj") and file.name != "expected.json"
    }
    if not templates:
        sys.exit(f"{data} holds no .json, .jsonl or .traj file.")
    copies = max(1, round(size / sum(map(len, templates.values()))))
    for copy in range(copies):
        for name, template in templates.items():
            (file := corpus / str(copy) / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(template.replace(MARK.encode(), b"%08x" % copy))
    return copies * sum(map(len, templates.values()))


def tree_kilobytes(process: int) -> int:
    """What a process and all below it hold now. It needs Linux."""
    try:
        found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [int(child) for each in lists for child in each.read_text().split()]
    except OSError:
        return 0
    return (int(found[1]) if found else 0) + sum(map(tree_kilobytes, children))


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_import(corpus: Path, store: Path) -> tuple[dict[str, Any], float, float, float]:
    """Its summary, seconds, seconds of CPU, and the peak megabytes of all its processes."""
    command = [sys.executable, "-m", "woodox", "import", corpus, "--store", store, "--json"]
    began, cpu, peak = time.perf_counter(), cpu_seconds(), 0
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                peak = max(peak, tree_kilobytes(process.pid))
                time.sleep(0.05)
        seconds = time.perf_counter() - began
        output.seek(0)
        if process.returncode:
            sys.exit(f"The import failed: {output.read().decode()}")
        return json.load(output), seconds, cpu_seconds() - cpu, peak / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus, store = Path(folder, "corpus"), Path(folder, "store")
        megabytes = make_corpus(arguments.folder, corpus, arguments.megabytes * 10**6) / 1e6
        began = time.perf_counter()
        for file in filter(Path.is_file, corpus.rglob("*")):
            parsed(file)
        bare = time.perf_counter() - began
        summary, seconds, cpu, peak = run_import(corpus, store)
        _, again, _, _ = run_import(corpus, store)
        log = (store / "log.sqlite").stat().st_size / 1e6
    print(f"Corpus: {megabytes:,.0f} MB, {len(summary['tasks']):,} tasks, {summary['counts']}")
    print(f"Import: {seconds:.1f} s, {megabytes / seconds:.1f} MB/s, {peak:.0f} MB of memory")
    print(f"CPU: {cpu:.1f} s, {megabytes / cpu:.1f} MB/s")
    print(f"Bare JSON parse: {bare:.1f} s, so the import takes {seconds / bare:.1f} times as long")
    print(f"Importing again: {again:.1f} s. The log: {log:,.0f} MB")


if __name__ == "__main__":
    main()
