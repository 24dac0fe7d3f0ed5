"""Auditing a task in a store, and keeping the result in its graph."""

from collections.abc import Iterable, Iterator

from woodox.memory.log import Log
from woodox.ontology.nodes import Claim, Verdict
from woodox.runtime.result import read_task, read_verdict
from woodox.text import counted, one_line
from woodox.traces.audit.verdict import Audit, AuditedClaim, audit
from woodox.traces.importing.naming import own_iri, stem
from woodox.traces.recorded import OWN_FORMAT, trace_of
from woodox.traces.trace import Trace


def audit_and_keep(log: Log, trace: Trace) -> Audit:
    found = audit_subject(log, trace)
    if trace.iri and trace.format != OWN_FORMAT:
        _keep(log, trace.iri, found)
    return found


def audit_subject(log: Log, trace: Trace) -> Audit:
    """A task of our own keeps the verdict of Check, which had the workspace."""
    if trace.iri is None or trace.format != OWN_FORMAT:
        return audit(trace)
    if not (node := log.node(read_task(log, trace.iri).get("judgedBy") or "")):
        return audit(trace)
    verdict = read_verdict(node, map(log.node, node.get("claim", [])))
    return Audit(
        **vars(verdict), source=trace.source, task=trace.iri, goal=one_line(trace.goal, 200)
    )


def audit_tasks(log: Log, tasks: Iterable[str]) -> Iterator[Audit]:
    return (audit_and_keep(log, trace_of(log, task)) for task in tasks)


def summary(audits: Iterable[Audit]) -> str:
    """One line on how often "done" was not true."""
    runs = false = earlier = 0
    for each in audits:
        runs += 1
        false += each.decision != "PASS"
        earlier += each.decision == "PASS" and any(c.verdict == "contradicted" for c in each.claims)
    line = f'{false:,} of {counted(runs, "run")} ended on a "done" that the trace contradicts.'
    return f"{line} {earlier:,} more had one in an earlier turn." if earlier else line


def _keep(log: Log, task: str, found: Audit) -> None:
    """Nodes are named by what they say, so the same audit adds nothing twice."""

    def named(kind: str, *content: object) -> str:
        return own_iri(kind, stem(task), repr(content))

    claims = [
        Claim(
            iri=named("claim", claim.step, claim.span, claim.text, claim.verdict),
            text=claim.text,
            verdict=claim.verdict,  # type: ignore[arg-type]
            reason=claim.reason,
            evidence=tuple(claim.evidence),
        )
        for claim in found.claims
        if isinstance(claim, AuditedClaim)
    ]
    verdict = Verdict(
        iri=named("verdict", [claim.iri for claim in claims], found.decision, found.risk),
        **{name: getattr(found, name) for name in ("decision", "hri", "fcs", "rcs", "sas", "risk")},
        cycle=1,
        claim=tuple(claim.iri for claim in claims),
        finding=tuple(found.findings),
        note=tuple(found.notes),
        rule=tuple(found.rules),
    )
    with log.database.transaction():
        if read_task(log, task).get("judgedBy") != verdict.iri:
            new = [node.document(task) for node in (*claims, verdict) if not log.node(node.iri)]
            log.append(task, [*new, {"@id": task, "judgedBy": verdict.iri}])
