"""Fits the numbers in woodox/validator/facts/risk.py on the tuning half, and prints them."""

import math
from typing import NamedTuple

import torch
from claims import product
from claims_data import SETS, Cached, arguments, read_rows
from torch.nn import functional

from woodox.models.entailment import open_entailer
from woodox.validator.claims import Entailer, Entailment, Source
from woodox.validator.facts import risk
from woodox.validator.facts.comparison import compare
from woodox.validator.facts.features import features
from woodox.validator.facts.split import split_claims
from woodox.validator.rules.defaults import DEFAULT_RULES

# Long answers are where false alarms arise. The rows of bbmistake are reasoning, not facts.
SET_WEIGHTS = {name: 1.0 for name in SETS if name != "bbmistake"} | {"ragtruth": 2.0}
LONG_SETS = ("summedits", "wice", "uhgeval")
# The same weights serve where there is no model, so each row also counts a little without one.
UNREAD_WEIGHT = 0.1
RIDGE = 0.5
# Under the target of 0.2 by more than a sample of this size can err.
FALSE_ALARMS = 0.14


class Example(NamedTuple):
    weight: float
    hallucinated: bool
    claims: list[dict[str, float]]


def examples_of(row: dict, weight: float, entailer: Entailer) -> list[Example]:
    """None if exact means settle the answer, for then no weight matters."""
    sources = [Source(str(n), text) for n, text in enumerate(row["evidence"])]
    compared = compare(split_claims(row["text"]), sources, row.get("question") or "")
    unsettled = [c for c in compared if c.needs_model]
    if not unsettled or any(c.clash for c in compared):
        return []
    read = [features(c, Entailment(*entailer.entail([c.pair])[0])) for c in unsettled]
    unread = [features(c, None) for c in unsettled]
    label = row["hallucinated"]
    return [Example(weight, label, read), Example(weight * UNREAD_WEIGHT, label, unread)]


def fit(examples: list[Example]) -> list[float]:
    """The bias, the weight of length, and those of the features."""
    table = torch.tensor([list(c.values()) for each in examples for c in each.claims]).double()
    counts = torch.tensor([len(each.claims) for each in examples])
    owners = torch.arange(len(examples)).repeat_interleave(counts)
    labels = torch.tensor([each.hallucinated for each in examples]).double()
    shares = torch.tensor([each.weight for each in examples]).double()
    fitted = torch.zeros(2 + table.shape[1], dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([fitted], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        odds = torch.zeros_like(labels).index_add(0, owners, (fitted[0] + table @ fitted[2:]).exp())
        misfit = functional.binary_cross_entropy_with_logits(
            odds.log() + fitted[1] * counts.log(), labels, shares, reduction="sum"
        )
        total = misfit + RIDGE / 2 * fitted[2:].square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return [round(each, 2) for each in fitted.tolist()]


def threshold(faithful: list[dict], entailer: Entailer) -> float:
    """Answers that the other rules stop use up the allowance of false alarms first."""
    rules = [rule for rule in DEFAULT_RULES if rule.id != "high-risk"]
    found = [product(row, entailer, rules) for row in faithful]
    risks = sorted(each.signals.risk if each.ruling.decision == "PASS" else 1 for each in found)
    return risks[math.ceil(len(risks) * (1 - FALSE_ALARMS))]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--long-rows", type=int, default=100, help=f"from each of {LONG_SETS}")
    options = parser.parse_args()
    entailer = Cached("default", lambda: open_entailer(None, None, print), options.cache)
    rows = {name: read_rows(options.folder, name, held_out=False) for name in SET_WEIGHTS}
    rows |= {name: rows[name][: options.long_rows] for name in LONG_SETS}
    examples = [
        example
        for name, weight in SET_WEIGHTS.items()
        for row in rows[name]
        for example in examples_of(row, weight, entailer)
    ]
    risk.BIAS, risk.PER_LOG_CLAIMS, *weights = fit(examples)
    risk.WEIGHTS = dict(zip(examples[0].claims[0], weights, strict=True))
    faithful = [row for row in rows["ragtruth"] if not row["hallucinated"]]
    print(f"HIGH_RISK = {threshold(faithful, entailer):.2f}")
    for name in ("BIAS", "PER_LOG_CLAIMS", "WEIGHTS"):
        print(name, "=", getattr(risk, name))


if __name__ == "__main__":
    main()
