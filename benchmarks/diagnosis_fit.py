"""Fits `IN_TALK` of woodox/traces/diagnosis/weights.py: a conditional logit over a run's steps."""

from collections.abc import Sequence

import numpy as np

from woodox.traces.diagnosis.weights import IN_TALK

NAMES = list(IN_TALK)
# Every sign is meant to raise suspicion, so one that the rows hardly show stays near this.
PRIOR = np.array([0.0 if name in ("brief", "leader") else 0.5 for name in NAMES])
RIDGE = 1.0

Table = dict[int, dict[str, float]]
"""The features of each step that could be at fault."""


def fit(examples: Sequence[tuple[Table, int]]) -> dict[str, float]:
    """By Newton's method. Each example is a run's table, and the step that is at fault."""
    runs = [
        (
            np.array([[row.get(n, 0) for n in NAMES] for row in table.values()]),
            list(table).index(at),
        )
        for table, at in examples
        if at in table
    ]
    weights = PRIOR.copy()
    for _ in range(10):
        slope, curve = RIDGE * (weights - PRIOR), RIDGE * np.eye(len(NAMES))
        for rows, at in runs:
            shares = np.exp(rows @ weights)
            shares /= shares.sum()
            mean = shares @ rows
            slope += mean - rows[at]
            curve += (rows.T * shares) @ rows - np.outer(mean, mean)
        weights -= np.linalg.solve(curve, slope)
    weights[(PRIOR > 0) & (weights < 0)] = 0
    return dict(zip(NAMES, weights.round(2).tolist(), strict=True))
