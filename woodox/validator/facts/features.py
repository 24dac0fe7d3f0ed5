"""What is measured of a claim, to tell how doubtful it is."""

import math
from itertools import pairwise

from woodox.validator.claims import Entailment
from woodox.validator.facts import words
from woodox.validator.facts.comparison import Comparison
from woodox.validator.facts.evidence import Reading

_SUREST = 1e-3


def features(comparison: Comparison, scores: Entailment | None) -> dict[str, float]:
    claim, premise, new = comparison.claim, comparison.premise, comparison.new_terms
    terms = set(claim.terms)
    size = max(len(terms), 1)
    best = comparison.closest[0] if comparison.closest else Reading("")
    near_values = [value for passage in premise for value in passage.values]
    near_words = {word for passage in premise for word in words.tokens(passage.text)}
    counted = [value for value in claim.values if not value.is_casual]
    entailed = _log_odds(scores.entailed) if scores else 0
    return {
        "unread": scores is None,
        "entailed": entailed,
        "surely_entailed": entailed > _log_odds(0.95),
        # The model was trained on prose, and says less about fields.
        "entailed_by_record": entailed * bool(comparison.evidence.flags),
        "contradicted": scores.contradicted if scores else 0,
        "terms": math.log(size),
        "new_terms": math.log1p(len(new)),
        "new_share": len(new) / size,
        # A short source leaves nothing to sum up, so new words there are new matter.
        "new_share_of_short": len(new) / max(size, len(comparison.evidence.holders) / 2),
        "apart_share": len(terms - best.keys) / size,
        "new_runs": math.log1p(sum(map(new.issuperset, pairwise(claim.terms)))),
        "missing_values": bool(comparison.missing_values),
        "far_values": not all(any(map(value.agrees_with, near_values)) for value in counted),
        "missing_names": bool(comparison.missing_names),
        "misread_flags": bool(comparison.misread_flags),
        "record": bool(comparison.evidence.flags),
        "negation": words.is_negative(claim.text) and near_words.isdisjoint(words.NEGATIONS),
        "personal": bool(words.PERSONAL.intersection(words.tokens(claim.text)) - near_words),
    }


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(bounded / (1 - bounded))
