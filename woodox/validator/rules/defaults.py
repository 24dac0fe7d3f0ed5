"""The rules of a store to which nobody has added any."""

from woodox.validator.facts.risk import HIGH_RISK
from woodox.validator.rules.rule import LOWEST_PRIORITY
from woodox.validator.rules.syntax import parse_rule

HIGH_RISK_RULE = "high-risk"

DEFAULT_RULES = (
    parse_rule(
        "IF contradicted gt 0 THEN AT LEAST REWRITE",
        id="contradicted-claim",
        priority=100,
        reason="A claim is contradicted.",
    ),
    parse_rule(
        f"IF has_evidence eq true AND proven eq false AND risk ge {HIGH_RISK} "
        "THEN AT LEAST REWRITE",
        id=HIGH_RISK_RULE,
        priority=100,
        reason="The answer probably says something that its evidence does not support.",
    ),
    # Level with `proven-work`, which it would otherwise set aside.
    parse_rule(
        "IF unverified_urls gt 0 THEN ADD 0.3 TO rcs",
        id="unverified-url",
        priority=LOWEST_PRIORITY,
        reason="No source confirms a URL in the answer.",
    ),
    parse_rule(
        "IF proven eq true AND strict eq false AND contradicted eq 0 AND rcs eq 0 AND sas eq 0 "
        "THEN PASS",
        id="proven-work",
        priority=LOWEST_PRIORITY,
        reason="The work is proven, and nothing in the answer is contradicted.",
    ),
)
