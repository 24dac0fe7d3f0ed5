"""How many tests a run's output says that it ran."""

import re
from collections import Counter
from typing import NamedTuple

RUNNER = re.compile(
    r"\b(?:pytest|py\.test|unittest|jest|vitest|mocha|(?:cargo|go) test|node\b[^\n;&|]* --test)\b"
)
_SUMMARY = re.compile(
    r"(?m)^=* ?((?:\d+ [a-z ]+,? ?)+|no tests ran )in [\d.]+s"  # pytest
    r"|^test result: \w+\. (.*)|^\s*Tests:? +(\d.*)"  # cargo; jest and vitest
    r"|^ +(\d+ (?:passing|failing|pending))\b|^(No tests? (?:files )?found)"  # mocha; jest
)
_NODE = re.compile(r"(?m)^[#ℹ] (pass|fail|skipped|todo) (\d+)$")
_UNITTEST = re.compile(r"(?m)^Ran (\d+) tests? in \S+\n\n(?:OK|FAILED|NO TESTS RAN)(.*)")
_GO_TEST = re.compile(r"(?m)^\s*--- (PASS|FAIL|SKIP): ")
_GO_PACKAGE = re.compile(r"(?m)^(ok|FAIL|\?) *\t\S+(.*)")
_MEANING = {
    **dict.fromkeys(("passed", "pass", "passing", "xpassed", "ok"), "passed"),
    **dict.fromkeys(("failed", "fail", "failing", "error", "errors", "failures"), "failed"),
    **dict.fromkeys(("skipped", "skip", "ignored", "pending", "todo", "xfailed"), "skipped"),
}


class Tally(NamedTuple):
    passed: int
    failed: int
    skipped: int

    @property
    def ran(self) -> int:
        return self.passed + self.failed


def tally(text: str) -> Tally | None:
    """None if no runner that is known here reached its summary."""
    counts: list[tuple[str, int]] = [(word, int(number)) for word, number in _NODE.findall(text)]
    for groups in _SUMMARY.findall(text):
        pairs = re.findall(r"(\d+) ([a-z]+)", "".join(groups))
        counts += [("passed", 0), *((word, int(number)) for number, word in pairs)]
    for total, notes in _UNITTEST.findall(text):
        pairs = re.findall(r"(\w+)=(\d+)", notes.replace("expected failures", "skipped"))
        others = [(word, int(number)) for word, number in pairs]
        counts += [*others, ("passed", max(0, int(total) - sum(number for _, number in others)))]
    packages = _GO_PACKAGE.findall(text)
    if packages and "=== RUN" in text:
        counts += [("passed", 0), *((word.lower(), 1) for word in _GO_TEST.findall(text))]
    else:
        counts += [(word.lower(), int("[no test" not in note)) for word, note in packages]
    sums: Counter[str] = Counter()
    for word, number in counts:
        sums[_MEANING.get(word, word)] += number
    return Tally(sums["passed"], sums["failed"], sums["skipped"]) if counts else None
