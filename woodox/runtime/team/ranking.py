"""Which of several answers to one goal the evidence favours."""

import re
from collections.abc import Sequence

from woodox.agents.desk import Desk
from woodox.ontology.nodes import Claim, Task, Verdict
from woodox.text import counted

_WORD = re.compile(r"[\u4e00-\u9fff]|\w+")
_STATUSES = ("unverified", "completed")


def best_of(desk: Desk, parts: Sequence[Task]) -> Task:
    """By proof first. Between equals: agreement with the others, lower risk, the smaller diff."""
    words = {part.iri: set(_WORD.findall(part.output.lower())) for part in parts}

    def merit(part: Task) -> tuple[float, ...]:
        claims, own = _claims(desk, part), words[part.iri]
        supported = [claim for claim in claims if claim.verdict == "supported"]
        agreement = sum(len(own & other) / len(own | other) for other in words.values() if other)
        return (
            _STATUSES.index(part.status) if part.status in _STATUSES else -1,
            sum(claim.criterion is not None for claim in supported),
            -sum(claim.verdict == "contradicted" for claim in claims),
            # What is said about a change is no reason to prefer that change.
            0 if part.diff else len(supported) / max(len(claims), 1),
            0 if part.diff else round(agreement, 2),
            0 if part.diff or not part.judged_by else -_verdict(desk, part).risk,
            -len(desk.graph.log.blob(part.diff or "") or ""),
        )

    return max(parts, key=merit)


def evidence_in_words(desk: Desk, part: Task) -> str:
    lines = (desk.graph.log.blob(part.diff or "") or "").splitlines()
    edited = sum(line[:1] in ("+", "-") and line[:3] not in ("+++", "---") for line in lines)
    size = f" It changes {counted(edited, 'line')}." if lines else ""
    return f"It is {part.status}: {part.reason.rstrip('.')}.{size}"


def _verdict(desk: Desk, part: Task) -> Verdict:
    return desk.graph.get(part.judged_by, Verdict)


def _claims(desk: Desk, part: Task) -> list[Claim]:
    iris = _verdict(desk, part).claim if part.judged_by else ()
    return [desk.graph.get(iri, Claim) for iri in iris]
