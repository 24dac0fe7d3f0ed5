"""An assessment as nodes: its claims, and the verdict over them."""

from collections.abc import Sequence

from woodox.memory.log import BLOB, blob_iri
from woodox.ontology.nodes import Claim, Verdict
from woodox.text import inert
from woodox.validator.assess import Assessment
from woodox.validator.rules.defaults import DEFAULT_RULES, HIGH_RISK_RULE

WITHHELD = "The answer was withheld, because it did not pass verification."
REWORDINGS = 3

_CORRECT_IT = "Correct this sentence of your answer, or leave it out."
_BACK_IT = "Find evidence for this sentence of your answer, or leave it out."
_KEEP_TO_IT = "Say only what the evidence shows, or leave this sentence out."


def as_nodes(
    assessment: Assessment, cycle: int = 1, criteria: Sequence[Claim] = ()
) -> tuple[list[Claim], Verdict, list[str]]:
    """The answer's claims, a verdict on them and the `criteria`, and the blobs that they name."""
    ruling, signals = assessment.ruling, assessment.signals
    # A sentence that nothing settles is marked. It goes back only if there is evidence to keep to.
    strays = signals.has_evidence and any(rule.id == HIGH_RISK_RULE for rule in ruling.fired)
    unsettled = _BACK_IT if signals.strict else _KEEP_TO_IT if strays else None
    advice = {"contradicted": _CORRECT_IT, "unverifiable": unsettled}
    claims = [
        Claim(
            text=text,
            verdict=verdict,
            reason=reason,
            evidence=evidence,
            feedback=advice.get(verdict),
            start=start,
            end=end,
        )
        for text, (start, end), verdict, reason, evidence in assessment.claims
    ]
    users_rules = [rule for rule in ruling.fired if rule not in DEFAULT_RULES]
    objections = [rule.description for rule in users_rules if ruling.decision != "PASS"]
    signals_text = inert(signals.model_dump_json())
    verdict_node = Verdict(
        decision=ruling.decision,
        hri=ruling.hri,
        fcs=ruling.fcs,
        rcs=ruling.rcs,
        sas=ruling.sas,
        risk=signals.risk,
        cycle=cycle,
        claim=tuple(claim.iri for claim in (*criteria, *claims)),
        finding=(*assessment.findings, *objections),
        note=tuple(assessment.down),
        rule=tuple(rule.id for rule in ruling.fired),
        signals=blob_iri(signals_text),
    )
    cited = {iri for claim in claims for iri in claim.evidence if iri.startswith(BLOB)}
    blobs = [source.text for source in assessment.sources if source.iri in cited]
    return claims, verdict_node, [signals_text, *blobs]


def needs_rewording(verdict: Verdict, claims: Sequence[Claim]) -> bool:
    """The answer is at fault, in a way that a new one could mend, and the work is not."""
    work_fails = any(claim.criterion and claim.verdict == "contradicted" for claim in claims)
    is_at_fault = verdict.finding or any(c.feedback for c in claims if c.criterion is None)
    return verdict.decision == "REWRITE" and bool(is_at_fault) and not work_fails


def last_word(verdict: Verdict, claims: Sequence[Claim]) -> Verdict:
    """The verdict on an answer that cannot be reworded again."""
    return verdict.changed(decision="BLOCK") if needs_rewording(verdict, claims) else verdict
