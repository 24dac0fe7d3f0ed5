"""From judged claims to a decision and its risk scores."""

from collections.abc import Sequence

from woodox.ontology.nodes import Claim, ClaimVerdict, Outcome, Verdict

VERDICT_OF: dict[Outcome, ClaimVerdict] = {
    "passed": "supported",
    "failed": "contradicted",
    "unknown": "unverifiable",
}
_FACT_WEIGHT = 0.4


def decide(claims: Sequence[Claim], cycle: int, *, finished: bool = True) -> Verdict:
    """Only the criteria are judged, so there is no risk in reasoning or state to add."""
    supported = sum(claim.verdict == "supported" for claim in claims)
    facts = 1 - supported / len(claims) if claims else 1.0
    stands = finished and all(claim.verdict != "contradicted" for claim in claims)
    return Verdict(
        decision="PASS" if stands else "REWRITE",
        hri=round(_FACT_WEIGHT * facts, 4),
        fcs=round(facts, 4),
        rcs=0,
        sas=0,
        risk=round(facts, 4),
        cycle=cycle,
        claim=tuple(claim.iri for claim in claims),
    )
