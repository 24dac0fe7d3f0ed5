"""Fits woodox/agents/triage/weights.tsv to the model-labelled goals in supervisor_training.jsonl.

python benchmarks/supervisor_fit.py [--cross-validate]

Cross-validation writes nothing. It reads each batch of goals, as the supervisor would with no
model to ask, with weights that were fitted without that batch.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

from woodox.agents.triage import wording
from woodox.agents.triage.features import features_of
from woodox.agents.triage.reading import read
from woodox.agents.triage.words import Words

TRAINING = Path(__file__).with_name("supervisor_training.jsonl")
WEIGHTS = Path(wording.__file__).with_name("weights.tsv")
FEWEST_GOALS = 3
RIDGE = 0.25
FOLDS = 5
STEPS, RATE, MOMENTUM = 200, 2.0, 0.93


def training_goals() -> list[dict]:
    goals = map(json.loads, TRAINING.read_text("utf-8").splitlines())
    return [goal | {"features": features_of(Words.of(goal["goal"]))} for goal in goals]


def common_features(goals: list[dict]) -> list[str]:
    counts = Counter(name for goal in goals for name in goal["features"])
    return sorted(name for name, count in counts.items() if count >= FEWEST_GOALS)


def fit(goals: list[dict]) -> dict[str, str]:
    """Two softmax regressions, for the level and the kind, by gradient descent with momentum."""
    names = common_features(goals)
    column = {name: n for n, name in enumerate(names)}
    table = np.zeros((len(goals), len(names)), np.float32)
    for row, goal in zip(table, goals, strict=True):
        for name in goal["features"].keys() & column.keys():
            row[column[name]] = goal["features"][name].value
    truth = np.float32([[c in (g["level"], g["kind"]) for c in wording.COLUMNS] for g in goals])
    weights = speed = np.zeros((len(names), len(wording.COLUMNS)), np.float32)
    for _ in range(STEPS):
        halves = np.hsplit(np.exp(table @ weights), [len(wording.LEVELS)])
        chances = np.hstack([odds / odds.sum(1, keepdims=True) for odds in halves])
        slope = (table.T @ (chances - truth) + RIDGE * weights) / len(goals)
        speed = MOMENTUM * speed - RATE * slope
        weights = weights + speed
    units = np.rint(weights / wording.UNIT).astype(int)
    return {name: " ".join(map(str, row)) for name, row in zip(names, units, strict=True)}


def folds(goals: list[dict]) -> Iterator[tuple[dict[str, str], list[dict]]]:
    """Weights, each time with the goals that they have not seen."""
    batches = sorted({goal["batch"] for goal in goals})
    for unseen in (batches[n::FOLDS] for n in range(FOLDS)):
        seen = [goal for goal in goals if goal["batch"] not in unseen]
        yield fit(seen), [goal for goal in goals if goal["batch"] in unseen]


def cross_validate(goals: list[dict]) -> str:
    from supervisor import PROJECT, Goal, Reading, report

    readings = []
    for weights, unseen in folds(goals):
        with patch.object(wording, "weights", weights.copy):
            for goal in unseen:
                kind, _, ruling = read(goal["goal"], list(PROJECT))
                how = f"Classified by {ruling.by}"
                readings.append(Reading(Goal(**goal), kind, ruling.level, how))
    return report(readings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cross-validate", action="store_true")
    if parser.parse_args().cross_validate:
        print(cross_validate(training_goals()))
        return
    rows = fit(training_goals())
    WEIGHTS.write_text("".join(f"{name}\t{row}\n" for name, row in rows.items()), "utf-8")
    print(f"{len(rows)} features, {WEIGHTS.stat().st_size} bytes")


if __name__ == "__main__":
    main()
