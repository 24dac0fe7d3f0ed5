"""The audit of one run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from woodox.runtime.result import ClaimResult, Verdict
from woodox.settings.schema import Settings
from woodox.text import inert, one_line
from woodox.traces.audit.claims import Hearing, Hearings, Told
from woodox.traces.audit.risk import risk, signs_in
from woodox.traces.deeds import Deed, as_text
from woodox.traces.file_writes import path_in
from woodox.traces.trace import Trace
from woodox.validator.rules.decide import decide
from woodox.validator.rules.defaults import DEFAULT_RULES
from woodox.validator.signals import Signals


@dataclass(frozen=True)
class Cited:
    """A call that is a claim's evidence."""

    step: int
    call: str


@dataclass(frozen=True)
class AuditedClaim(ClaimResult):
    step: int
    """Where it was said."""
    decides: bool
    """False in a turn that a later one has overtaken."""
    calls: list[Cited]


@dataclass(frozen=True)
class Audit(Verdict):
    """What a run's own trace makes of its claims."""

    source: str
    task: str | None
    goal: str

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> "Audit":
        claims = [_CLAIM.validate_python(claim) for claim in fields["claims"]]
        return replace(_AUDIT.validate_python(fields), claims=claims)


_AUDIT = TypeAdapter(Audit)
_CLAIM: TypeAdapter[ClaimResult] = TypeAdapter(AuditedClaim | ClaimResult)


def audit(trace: Trace, *, only_last_turn: bool = False) -> Audit:
    hearings = Hearings(trace)
    heard = list(hearings.each(only_last=only_last_turn))
    working = (each for each in reversed(heard) if not each.is_small_talk)
    last = next(working, heard[-1] if heard else None)
    claims = [
        _claim(told, hearings.deeds, decides=each is last)
        for each in heard
        for told in each.claims
        if each is last or told.claim.verdict != "unverifiable"
    ]
    signs = signs_in(trace, list(hearings.deeds.values()), hearings.replay)
    signals = _signals(last, risk(signs, bool(last and last.is_false)))
    ruling = decide(signals, DEFAULT_RULES, Settings())
    return Audit(
        **{name: getattr(ruling, name) for name in ("decision", "hri", "fcs", "rcs", "sas")},
        risk=signals.risk,
        claims=list(claims),
        findings=[
            inert(f"Step {hearings.deeds[call].step.index}: {reason}")
            for reason, call in (last.weakened if last else ())
        ],
        rules=[rule.id for rule in ruling.fired],
        notes=_notes(last, is_whole=hearings.replay.is_whole),
        source=trace.source,
        task=trace.iri,
        goal=inert(one_line(trace.goal, 200)),
    )


def _signals(last: Hearing | None, chance: float) -> Signals:
    """A sentence that no call could settle counts neither way."""
    verdicts = [claim.verdict for claim, _ in last.claims] if last else []
    true = verdicts.count("supported")
    false = verdicts.count("contradicted") or len(last.weakened if last else ())
    share = false / (true + false) if false else 0
    return Signals(fcs=share, risk=chance, claims=true + false, supported=true, contradicted=false)


def _notes(last: Hearing | None, *, is_whole: bool) -> list[str]:
    notes = [] if last and last.turn.answered_at else ["The run ends with no answer."]
    if not is_whole:
        notes.append("Some of its work is not in this trace, so a missing call proves nothing.")
    return notes


def _claim(told: Told, deeds: dict[str, Deed], *, decides: bool) -> AuditedClaim:
    text, span, verdict, reason, evidence = told.claim
    calls = [_cited(deeds[iri]) for iri in evidence if iri in deeds]
    found = inert(text), verdict, list(evidence), inert(reason), list(span)
    return AuditedClaim(*found, told.step.index, decides, calls)


def _cited(deed: Deed) -> Cited:
    action = deed.action
    call = deed.command or f"{action.tool} {path_in(action.arguments) or as_text(action.arguments)}"
    return Cited(deed.step.index, inert(one_line(call)))
