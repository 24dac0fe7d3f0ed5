"""A task's result, read from the log, so that it is the same during a run and years later."""

from dataclasses import asdict, dataclass
from typing import Any

from woodox.errors import UsageError
from woodox.memory.log import Log
from woodox.ontology.terms import Document


@dataclass(frozen=True)
class ClaimResult:
    text: str
    verdict: str
    evidence: list[str]


@dataclass(frozen=True)
class VerdictResult:
    decision: str
    hri: float
    fcs: float
    rcs: float
    sas: float
    risk: float
    claims: list[ClaimResult]


@dataclass(frozen=True)
class Usage:
    model_calls: int
    tool_calls: int
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class TaskResult:
    """How a task stands. `verdict` is None until Check has given one."""

    task: str
    status: str
    level: str
    summary: str
    output: str
    reason: str
    verdict: VerdictResult | None
    usage: Usage
    goal: str
    created_at: str

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)


def read_task(log: Log, iri: str) -> Document:
    if (task := log.node(iri)) is None or task["@type"][0] != "wx:Task":
        raise UsageError(f"{iri} is not a task. `woodox tasks` lists them.")
    return task


def read_result(log: Log, iri: str) -> TaskResult:
    task = read_task(log, iri)
    verdict = log.node(task.get("judgedBy") or "")
    return TaskResult(
        task=iri,
        **{key: task[key] for key in ("status", "level", "summary", "output", "reason", "goal")},
        verdict=_verdict(log, verdict) if verdict else None,
        usage=Usage(*log.totals(iri)),
        created_at=task["createdAt"],
    )


def _verdict(log: Log, verdict: Document) -> VerdictResult:
    claims = filter(None, map(log.node, verdict.get("claim", [])))
    return VerdictResult(
        **{key: verdict[key] for key in ("decision", "hri", "fcs", "rcs", "sas", "risk")},
        claims=[ClaimResult(c["text"], c["verdict"], c.get("evidence", [])) for c in claims],
    )
