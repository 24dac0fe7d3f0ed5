"""The calibrated probability that an answer holds an unsupported claim.

Each claim gets a doubt, in log-odds, from its features. `benchmarks/claims_fit.py` fits the
numbers below, from labels on whole answers.
"""

import math
from collections.abc import Mapping, Sequence

HIGH_RISK = 0.58
BIAS = -0.45
PER_LOG_CLAIMS = -1.33
WEIGHTS = {
    "unread": -0.14,
    "entailed": -0.12,
    "surely_entailed": -0.71,
    "entailed_by_record": 0.26,
    "contradicted": 0.68,
    "terms": -0.46,
    "new_terms": 0.37,
    "new_share": -0.83,
    "new_share_of_short": 3.14,
    "apart_share": 0.75,
    "new_runs": 0.29,
    "missing_values": 2.33,
    "far_values": 0.98,
    "missing_names": 1.6,
    "misread_flags": 3.33,
    "record": -1.36,
    "negation": 1.05,
    "personal": 1.36,
}

SURE_DOUBT = 8.0
"""That of a claim which is known to be unsupported; its negative, of one known to be supported."""


def doubt(features: Mapping[str, float]) -> float:
    return BIAS + sum(weight * features[name] for name, weight in WEIGHTS.items())


def risk(doubts: Sequence[float]) -> float:
    """The chance that any claim is unsupported, less the false alarms that add up with length."""
    if not doubts:
        return 0.0
    odds = math.expm1(min(sum(math.log1p(math.exp(each)) for each in doubts), 50))
    odds *= math.pow(max(sum(each > -SURE_DOUBT for each in doubts), 1), PER_LOG_CLAIMS)
    # No number of good claims makes up for one that is known to be bad.
    odds = max(odds, math.exp(SURE_DOUBT) * (max(doubts) >= SURE_DOUBT))
    return odds / (1 + odds)
