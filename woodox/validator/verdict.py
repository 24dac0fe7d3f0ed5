"""An assessment as nodes: its claims, and the verdict over them."""

from collections.abc import Sequence

from woodox.memory.log import BLOB, blob_iri
from woodox.ontology.nodes import Claim, Verdict
from woodox.text import inert
from woodox.validator.assess import Assessment
from woodox.validator.rules.defaults import DEFAULT_RULES

WITHHELD = "The answer was withheld, because it did not pass verification."

_CORRECT_IT = "Correct this sentence of your answer, or leave it out."
_BACK_IT = "Find evidence for this sentence of your answer, or leave it out."


def as_nodes(
    assessment: Assessment, cycle: int = 1, criteria: Sequence[Claim] = ()
) -> tuple[list[Claim], Verdict, list[str]]:
    """The answer's claims, a verdict on them and the `criteria`, and the blobs that they name."""
    ruling, signals = assessment.ruling, assessment.signals
    # Without `strict`, a sentence that nothing settles is marked, and never sent back.
    advice = {"contradicted": _CORRECT_IT, "unverifiable": _BACK_IT if signals.strict else None}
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
