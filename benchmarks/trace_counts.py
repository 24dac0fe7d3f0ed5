"""Do the readers find the model calls and tool calls that a collection of traces lists?

    python benchmarks/trace_counts.py FOLDER

FOLDER holds the traces, and `expected.json`: {path: {"model_calls": N, "tool_calls": N}}.
"""

import argparse
import json
import sys
import time
from pathlib import Path

from woodox.traces.reading.reader import read_traces

ROUNDS = 20


def counts_of(path: Path) -> dict[str, int]:
    steps = [step for trace in read_traces([path], print) for step in trace.steps]
    return {
        "tool_calls": sum(len(step.actions) for step in steps),
        "model_calls": sum(step.role == "model" for step in steps),
    }


def megabytes_a_second(folder: Path) -> float:
    files = [file for file in folder.rglob("*") if file.is_file()]
    began = time.process_time()
    for _ in range(ROUNDS):
        for _ in read_traces([folder], lambda problem: None):
            pass
    return ROUNDS * sum(file.stat().st_size for file in files) / 1e6 / (time.process_time() - began)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    expected = json.loads((folder / "expected.json").read_text())
    wrong = 0
    for name, counts in expected.items():
        if (found := counts_of(folder / name)) != counts:
            wrong += 1
            print(f"{name}: expected {counts}, found {found}")
    print(f"{len(expected) - wrong} of {len(expected)} traces have the expected counts.")
    for group in sorted({name.partition("/")[0] for name in expected} | {"."}):
        print(f"{group:16}{megabytes_a_second(folder / group):5.0f} MB per second of CPU time")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
