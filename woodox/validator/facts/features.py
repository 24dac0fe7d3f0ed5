"""What is measured of a claim, to tell how doubtful it is."""

import math

from woodox.validator.claims import Entailment
from woodox.validator.facts import words
from woodox.validator.facts.comparison import Comparison

_SUREST = 1e-3


def features(comparison: Comparison, scores: Entailment | None) -> dict[str, float]:
    claim, premise, new = comparison.claim, comparison.premise, comparison.new_terms
    terms = set(claim.terms)
    size = max(len(terms), 1)
    near_values = [value for passage in premise for value in passage.values]
    near_words = {word for passage in premise for word in words.tokens(passage.text)}
    counted = [v for v in claim.values if not (v.is_casual or v in comparison.workings)]
    entailed = _log_odds(scores.entailed) if scores else 0
    unproven = 1 - scores.entailed if scores else 0.5
    is_record = any(field.flag for field in comparison.evidence.fields)
    return {
        "unread": scores is None,
        "entailed": entailed,
        # The model was trained on prose, and says less about fields.
        "entailed_by_record": entailed * is_record,
        "contradicted": _log_odds(scores.contradicted) if scores else 0,
        # The model cannot entail from words that the evidence holds and its premise left out.
        "unseen_terms": math.log1p(len(terms.difference(new, *(each.keys for each in premise)))),
        "terms": math.log(size),
        "new_terms": math.log1p(len(new)),
        # A short source leaves nothing to sum up, so new words there are new matter.
        "new_share_of_short": unproven * len(new) / max(size, len(comparison.evidence.holders) / 2),
        "missing_values": bool(comparison.missing_values),
        "far_values": not all(any(map(value.agrees_with, near_values)) for value in counted),
        "missing_names": bool(comparison.missing_names),
        "misread": bool(comparison.misread),
        "record": is_record,
        "negation": words.is_negative(claim.text) and near_words.isdisjoint(words.NEGATIONS),
        "personal": bool(words.PERSONAL.intersection(words.tokens(claim.text)) - near_words),
    }


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, _SUREST), 1 - _SUREST)
    return math.log(bounded / (1 - bounded))
