"""Fits the numbers in woodox/validator/facts/risk.py on the tuning half, and prints them."""

import math
from typing import NamedTuple

import torch
from claims_data import SETS, Cached, arguments, read_rows
from torch.nn import functional

from woodox.models.entailment import open_entailer
from woodox.validator.claims import Entailer, Entailment, Source
from woodox.validator.facts.comparison import compare
from woodox.validator.facts.features import features
from woodox.validator.facts.split import split_claims

# Long answers are where false alarms arise. The rows of bbmistake are reasoning, not facts.
SET_WEIGHTS = {name: 1.0 for name in SETS if name != "bbmistake"} | {"ragtruth": 2.0}
RIDGE = 1.0
FALSE_ALARMS = 0.17


class Example(NamedTuple):
    set_name: str
    hallucinated: bool
    claims: list[dict[str, float]]


def example(set_name: str, row: dict, entailer: Entailer | None) -> Example:
    """It has no claims if exact means settle the answer, for then no weight matters."""
    sources = [Source(str(n), text) for n, text in enumerate(row["evidence"])]
    compared = compare(split_claims(row["text"]), sources, row.get("question") or "")
    unsettled = [] if any(c.clash for c in compared) else [c for c in compared if c.needs_model]
    claims = [
        features(c, entailer and Entailment(*entailer.entail([c.pair])[0])) for c in unsettled
    ]
    return Example(set_name, row["hallucinated"], claims)


def fit(examples: list[Example]) -> tuple[list[float], list[float]]:
    """The bias, the weight of length and those of the features; then each example's risk."""
    table = torch.tensor([list(c.values()) for each in examples for c in each.claims]).double()
    counts = torch.tensor([len(each.claims) for each in examples])
    owners = torch.arange(len(examples)).repeat_interleave(counts)
    labels = torch.tensor([each.hallucinated for each in examples]).double()
    shares = torch.tensor([SET_WEIGHTS[each.set_name] for each in examples]).double()
    fitted = torch.zeros(2 + table.shape[1], dtype=torch.double, requires_grad=True)
    optimizer = torch.optim.LBFGS([fitted], max_iter=500, line_search_fn="strong_wolfe")

    def log_odds() -> torch.Tensor:
        hazards = functional.softplus(fitted[0] + table @ fitted[2:])
        totals = torch.zeros_like(labels).index_add(0, owners, hazards)
        return totals.clamp(1e-9, 50).expm1().log() + fitted[1] * counts.log()

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        misfit = functional.binary_cross_entropy_with_logits(
            log_odds(), labels, shares, reduction="sum"
        )
        total = misfit + RIDGE / 2 * fitted[2:].square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return fitted.tolist(), log_odds().sigmoid().tolist()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--model-rows", type=int, default=50, help="the rest fit on words alone")
    options = parser.parse_args()
    entailer = Cached("default", lambda: open_entailer(None, None, print), options.cache)
    every = [
        example(name, row, entailer if number < options.model_rows else None)
        for name in SET_WEIGHTS
        for number, row in enumerate(read_rows(options.folder, name, held_out=False))
    ]
    examples = [each for each in every if each.claims]
    (bias, per_log_claims, *weights), risks = fit(examples)
    faithful = sorted(
        risk
        for each, risk in zip(examples, risks, strict=True)
        if each.set_name == "ragtruth" and not each.hallucinated
    )
    print(f"HIGH_RISK = {faithful[math.ceil(len(faithful) * (1 - FALSE_ALARMS))]:.2f}")
    print(f"BIAS = {bias:.2f}\nPER_LOG_CLAIMS = {per_log_claims:.2f}")
    names = examples[0].claims[0]
    print(
        "WEIGHTS =", {name: round(weight, 2) for name, weight in zip(names, weights, strict=True)}
    )


if __name__ == "__main__":
    main()
