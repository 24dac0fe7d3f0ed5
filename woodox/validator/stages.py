"""The validator's stages, found by entry point: Woodox's three, and any that others add."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

from woodox import plugins
from woodox.errors import UsageError
from woodox.text import inert, one_line
from woodox.validator.claims import Entailer, Source, Statement
from woodox.validator.facts.judge import Facts
from woodox.validator.facts.risk import HIGH_RISK
from woodox.validator.reasoning.check import Reasoning
from woodox.validator.state.conflicts import StateCheck
from woodox.validator.state.tspr import State

_OWN = ("reasoning", "state", "facts")
_MOST_FINDINGS = 20
_LONGEST_FINDING = 500


class Objections(NamedTuple):
    findings: list[str]
    failures: list[str]
    risk: float


class Stages(NamedTuple):
    reasoning: Callable[[str, Sequence[str]], Reasoning]
    state: Callable[[str, State], StateCheck]
    facts: Callable[
        [Sequence[Statement], Sequence[Source], Callable[[], Entailer] | None, str], Facts
    ]
    others: Mapping[str, Callable[[str, list[str]], Any]]

    def objections(self, answer: str, evidence: Sequence[str]) -> Objections:
        findings, failures, highest = [], [], 0.0
        for name, validator in self.others.items():
            try:
                found, risk = _read(validator(answer, list(evidence)))
            except (Exception, SystemExit) as error:  # Somebody else's code may raise anything.
                cause = _short(f"{type(error).__name__}: {error}")
                failures.append(f"The validator {name} failed, so nothing is cleared ({cause}).")
                continue
            if risk >= HIGH_RISK and not found:
                found = [f"It puts the risk at {risk:.2f}."]
            findings += [f"{name}: {_short(text)}" for text in found[:_MOST_FINDINGS]]
            highest = max(highest, risk)
        return Objections(findings, failures, highest)


@cache
def stages() -> Stages:
    loaded = {name: plugins.load(point) for name, point in plugins.installed("validators").items()}
    if not loaded.keys() >= set(_OWN):
        raise UsageError("Woodox's own validators are not registered. Install Woodox again.")
    if wrong := next((name for name, each in loaded.items() if not callable(each)), None):
        raise UsageError(f"The validator {wrong} is not a function. Repair it, or uninstall it.")
    return Stages(**{name: loaded.pop(name) for name in _OWN}, others=loaded)


def _read(result: object) -> tuple[list[str], float]:
    """What cannot be read is a failure: `False` might mean an objection, or none."""
    is_many = isinstance(result, Iterable) and not isinstance(result, str | Mapping)
    findings, risk = [], 0.0
    for item in result if is_many and isinstance(result, Iterable) else [result]:
        if isinstance(item, str):
            findings += [item] * bool(item.strip())
        elif isinstance(item, Real) and not isinstance(item, bool) and 0 <= float(item) <= 1:
            risk = max(risk, float(item))
        elif item is not None:
            raise TypeError(f"it gave {item!r}, which is neither a text nor a risk from 0 to 1")
    return findings, risk


def _short(text: str) -> str:
    return inert(one_line(text, _LONGEST_FINDING))
