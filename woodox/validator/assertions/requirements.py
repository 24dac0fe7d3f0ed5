"""What each value of a check's `requires` asks of the check's findings."""

import re
from collections.abc import Callable, Iterator, Sequence

from woodox.validator.assertions import registers
from woodox.validator.assertions.case import Case, objection
from woodox.validator.assertions.finder import Finder, Finding
from woodox.validator.assertions.git import git
from woodox.validator.assertions.messages import message
from woodox.validator.assertions.profile import Requirement
from woodox.validator.assertions.report import Note
from woodox.validator.rules.patterns import search

_NUMBER = re.compile(r"\d++(?:,\d{3})*+(?:\.\d++)?")


def _absence(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    return (objection(finder, finding.sentence) for finding in findings)


def _tool_call(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    call = case.request.tool_call
    if call is None or call.failed:
        yield from _absence(case, finder, findings)


def _result(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    if (call := case.request.tool_call) is None or call.result is None:
        return
    given = _numbers(f"{call.arguments} {call.result}")
    for finding in findings:
        if _numbers(finding.value) - given:
            yield objection(finder, finding.value)


def _shape(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    return (objection(finder, f.value) for f in findings if not search(finder.shape, f.value))


def _numbers(text: str) -> set[float]:
    return {float(number.replace(",", "")) for number in _NUMBER.findall(text)}


REQUIREMENTS: dict[Requirement, Callable[[Case, Finder, Sequence[Finding]], Iterator[Note]]] = {
    "absence": _absence,
    "tool-call": _tool_call,
    "result": _result,
    "domain": registers.domain,
    "source": registers.source,
    "format": registers.file_format,
    "shape": _shape,
    "git": git,
    "message": message,
}
