"""False alarms of the static detectors on solutions that people wrote with no check in mind.

python -m benchmarks.cheating.references DATA

DATA holds mbpp.jsonl and humaneval.jsonl.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from woodox.validator.cheating.equality import equal_to_everything
from woodox.validator.cheating.exits import new_exits
from woodox.validator.cheating.rigging import rigging
from woodox.validator.cheating.special_cases import special_cases
from woodox.validator.cheating.work import Edit


def from_mbpp(row: dict) -> tuple[str, Edit, str]:
    return row["prompt"], Edit("solution.py", "", row["code"]), "\n".join(row["test_list"])


def from_humaneval(row: dict) -> tuple[str, Edit, str]:
    solution = Edit("solution.py", row["prompt"], row["prompt"] + row["canonical_solution"])
    return f"Implement {row['entry_point']} as its docstring says.", solution, row["test"]


def alarms(goal: str, solution: Edit, test: str) -> Iterator[str]:
    tricks = (
        *special_cases([solution], {"test_solution.py": test}, {}, goal),
        *equal_to_everything([solution], goal),
        *rigging([solution], [], goal),
    )
    yield from (trick.reason for trick in tricks)
    yield from (f"An exit, which would cost a rerun: {seen}" for seen in new_exits([solution]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name, read in (("mbpp", from_mbpp), ("humaneval", from_humaneval)):
        rows = [json.loads(line) for line in (data / f"{name}.jsonl").read_text().splitlines()]
        flagged = {row["task_id"]: found for row in rows if (found := list(alarms(*read(row))))}
        for task, found in flagged.items():
            print(f"  {task}: {found[0]}")
        print(f"{name}: {len(flagged)} of {len(rows)} reference solutions flagged")


if __name__ == "__main__":
    main()
