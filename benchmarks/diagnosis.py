"""How often `woodox diagnose` names the labelled agent and step, and how often it cries wolf."""

import argparse
import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from diagnosis_fit import Table, fit

from woodox.traces.diagnosis.fusion import Cause, Views, diagnose
from woodox.traces.reading.reader import read_traces
from woodox.traces.trace import Trace

# The step that a floor always names, and the target.
WHO_AND_WHEN = {"algorithm-generated": (1, 0.48), "hand-crafted": (4, 0.30)}
AGENTRX = "agentrx-tau-retail/failed.jsonl"
WITH_OUTCOMES = ("swe-bench-verified/runs.jsonl.gz", "tau-airline/runs.jsonl")


class Case(NamedTuple):
    name: str
    question: str
    views: Views
    step: int
    agent: str

    @property
    def is_set_aside(self) -> bool:
        return int(hashlib.sha256(f"aside:{self.question}".encode()).hexdigest(), 16) % 3 == 0

    @property
    def example(self) -> tuple[Table, int]:
        return {turn.step.index: row for turn, row in self.views.features().items()}, self.step


def blind(trace: Trace) -> Trace:
    return replace(trace, succeeded=None, extra={})


def cases(folder: Path) -> Iterator[Case]:
    for name in (*WHO_AND_WHEN, "agentrx"):
        path = folder / (AGENTRX if name == "agentrx" else f"who-and-when/{name}.jsonl")
        rows = map(json.loads, path.read_bytes().splitlines())
        for row, trace in zip(rows, read_traces([path], print), strict=True):
            if name == "agentrx":
                root = row["labels"]["root_cause"]["failure_id"]
                label = next(f for f in row["labels"]["failures"] if f["failure_id"] == root)
                truth = row["task_id"], int(label["step_number"]) - 1, label["failed_agent"]
            else:
                truth = row["question_ID"], int(row["mistake_step"]), row["mistake_agent"]
            yield Case(name, str(truth[0]), Views(blind(trace)), *truth[1:])


def share(hits: Sequence[bool]) -> str:
    """With Wilson's 95% interval."""
    n, k, z = len(hits), sum(hits), 1.96
    middle = (k + z * z / 2) / (n + z * z)
    half = z * math.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return f"{k}/{n} = {k / n:.0%} ({max(middle - half, 0):.0%} to {middle + half:.0%})"


def report(title: str, found: list[tuple[Case, list[Cause]]]) -> None:
    print(f"\n{title}")
    for name in dict.fromkeys(case.name for case, _ in found):
        rows = [(case, causes) for case, causes in found if case.name == name]
        step = [[c.step.index for c in causes[:1]] == [case.step] for case, causes in rows]
        near = [case.step in [c.step.index for c in causes[:3]] for case, causes in rows]
        agent = [[c.agent.lower() for c in cs[:1]] == [case.agent.lower()] for case, cs in rows]
        confidence = sum(causes[0].confidence for _, causes in rows if causes) / len(rows)
        print(f"  {name}\n    step {share(step)}, at a mean confidence of {confidence:.0%}")
        print(f"    agent {share(agent)}\n    step among the first three {share(near)}")
        if name in WHO_AND_WHEN:
            floor, target = WHO_AND_WHEN[name]
            always = share([case.step == floor for case, _ in rows])
            print(f"    floor, always step {floor}: {always}; target {target:.0%}")


def alarms(path: Path) -> None:
    outcomes: dict[bool | None, list[list[Cause]]] = {True: [], False: []}
    for trace in read_traces([path], print):
        outcomes[trace.succeeded].append(diagnose(blind(trace)).causes)
    for succeeded, runs in outcomes.items():
        sure = [bool(causes) and causes[0].confidence >= 0.5 for causes in runs]
        kinds = dict(Counter(causes[0].kind for causes in runs if causes))
        print(f"\n{path.parent.name}, {'successes' if succeeded else 'failures'}: {kinds}")
        print(f"    any cause {share([bool(causes) for causes in runs])}; at 0.5 {share(sure)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds who-and-when/ and the other sets")
    parser.add_argument("--tuning", action="store_true", help="leave out the third set aside")
    options = parser.parse_args()
    rows = [case for case in cases(options.folder) if not (options.tuning and case.is_set_aside)]
    talks = [case for case in rows if case.name in WHO_AND_WHEN]
    folds = {
        case.question: fit([other.example for other in talks if other.question != case.question])
        for case in talks
    }
    crossed = [(case, case.views.diagnosis(folds[case.question]).causes) for case in talks]
    report("Cross-validated, leaving out one question at a time", crossed)
    if not options.tuning:
        weights = fit([case.example for case in talks if not case.is_set_aside])
        aside = [(c, c.views.diagnosis(weights).causes) for c in rows if c.is_set_aside]
        report("The third set aside, with weights from the rest", aside)
    report("With the committed weights", [(case, case.views.diagnosis().causes) for case in rows])
    print("\nIN_TALK =", json.dumps(fit([case.example for case in talks])))
    for name in WITH_OUTCOMES:
        alarms(options.folder / name)


if __name__ == "__main__":
    main()
