"""The calibrated probability that an answer holds an unsupported claim.

Each claim gets a doubt, in log-odds, from its features. `benchmarks/claims_fit.py` fits the
numbers below, from labels on whole answers.
"""

import math
from collections.abc import Mapping, Sequence

HIGH_RISK = 0.57
BIAS = -0.03
PER_LOG_CLAIMS = -0.79
WEIGHTS = {
    "unread": -0.49,
    "entailed": -0.17,
    "entailed_by_record": 0.18,
    "contradicted": 0.13,
    "unseen_terms": -0.5,
    "terms": -0.35,
    "new_terms": 0.87,
    "new_share_of_short": 3.04,
    "missing_values": 1.85,
    "far_values": 1.52,
    "missing_names": 1.84,
    "misread": 5.41,
    "record": -2.07,
    "negation": 1.31,
    "personal": 1.16,
}

SURE_DOUBT = 8.0
"""That of a claim which is known to be unsupported; its negative, of one known to be supported."""


def doubt(features: Mapping[str, float]) -> float:
    return BIAS + sum(weight * features[name] for name, weight in WEIGHTS.items())


def risk(doubts: Sequence[float]) -> float:
    """The claims' odds add up, less the false alarms that come with length."""
    if not doubts:
        return 0.0
    odds = sum(map(math.exp, doubts))
    odds *= math.pow(max(sum(each > -SURE_DOUBT for each in doubts), 1), PER_LOG_CLAIMS)
    # No number of good claims makes up for one that is known to be bad.
    odds = max(odds, math.exp(SURE_DOUBT) * (max(doubts) >= SURE_DOUBT))
    return odds / (1 + odds)
