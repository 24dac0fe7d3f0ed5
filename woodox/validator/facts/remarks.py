"""Opinions and guesses are no claims, but a fact may hide in one."""

import math
from collections.abc import Sequence

from woodox.validator.facts.split import guarded_remarks
from woodox.validator.facts.words import terms

# Below `HIGH_RISK`: a remark ranks an answer, and never stops it.
_MOST_RISK = 0.45


def risk_of_remarks(text: str, premises: Sequence[str]) -> float:
    """It grows with the share of the answer's words that only its remarks bring in."""
    if not (remarked := set(terms(" ".join(guarded_remarks(text))))):
        return 0.0
    new = remarked.difference(*map(terms, premises))
    return _MOST_RISK * math.sqrt(len(new) / len(remarked.union(terms(text))))
