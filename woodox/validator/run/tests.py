"""Claims that tests pass, and how many."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from woodox.text import counted, one_line
from woodox.validator.proof.bench import Run
from woodox.validator.run.numbers import COUNT, as_count
from woodox.validator.run.record import Record, Settled, contradicted, supported

RUNS_TESTS = re.compile(
    r"(?<![;&|] )(?<!^)\btest\b|pytest|unittest|jest|vitest|mocha|tox\b|test[_s.-]|_test"
)

_PASS = r"(?:(?:now|all|still|are|is)\s+)*(?:pass(?:e[sd]|ing)?|succeed(?:s|ed)?|green)\b"
_CLAIM = re.compile(
    rf"(?i)(?<![\w.-])(?:(?:all|every)\s+(?:of\s+)?)?(?:the\s+)?(?:(?P<count>{COUNT})(?:(?:/"
    r"| (?:out )?of )(?P<of>\d+))?\s+)?"
    rf"(?:(?:unit|full|whole|entire)\s+)?(?:tests|test suite|suite|(?<=every )test)\s+{_PASS}"
    rf"|(?<![\w.])(?P<bare>\d{{1,9}}) passed\b|\bpass(?:es"
    rf"|ing) all (?:the )?(?:(?P<all>{COUNT}) )?tests"
    rf"|(?:(?P<zh>{COUNT})\s*[个项])?测试(?:用例)?(?:现在|均|都|全部|已经?)*通过"
)
_NARROWED = re.compile(
    r"(?i)\b(?:except|apart|other|remaining|rest|but|related|relevant|in|for|before|previously"
    r"|initially|originally|already|only|make|until|so)\b|除|其余|其他|相关"
)
_QUALIFIER = re.compile(r"(?i)\b(?!(?:and|now|that|done|so|with|confirm\w*|verif\w*)\s$)[\w`.]+\s$")
_PASSED = re.compile(r"(?m)(?<![\w.])(\d+) (?:passed|passing)\b|^[#ℹ] pass (\d+)$")
_FAILED = re.compile(r"(?m)(?<![\w.])(\d+) (?:failed|failing|errors?)\b|^[#ℹ] fail (\d+)$")
_UNITTEST = re.compile(r"(?m)^Ran (\d+) tests? in .*\n\n(?:OK|FAILED)(.*)")
_GO = re.compile(r"(?m)^( *)--- (PASS|FAIL): ")


class Tally(NamedTuple):
    run: Run
    passed: frozenset[int]
    """Each way in which the passes may fairly be counted. Empty if the output gives no count."""
    failed: int


def tally(run: Run) -> Tally:
    if unittest := _UNITTEST.search(run.text):
        others = {kind: int(n) for kind, n in re.findall(r"(\w+)=(\d+)", unittest[2])}
        failed = others.get("failures", 0) + others.get("errors", 0)
        return Tally(run, frozenset({int(unittest[1]) - failed - others.get("skipped", 0)}), failed)
    if go := _GO.findall(run.text):
        passes = [indent for indent, word in go if word == "PASS"]
        return Tally(run, frozenset({len(passes), passes.count("")}), len(go) - len(passes))
    # cargo prints a count for each binary.
    passed, failed_counts = (
        [int(a or b) for a, b in p.findall(run.text)] for p in (_PASSED, _FAILED)
    )
    return Tally(run, frozenset({*passed, sum(passed)} if passed else ()), sum(failed_counts))


def passing(clause: str, record: Record) -> Iterator[Settled]:
    if not (match := _CLAIM.search(clause)):
        return
    rest = clause[: match.start()] + clause[match.end() :]
    is_whole = not _NARROWED.search(rest) and not _QUALIFIER.search(clause[: match.start()])
    said = match["count"] or match["bare"] or match["all"] or match["zh"]
    own = [tally(run) for run in record.checked if RUNS_TESTS.search(run.command)]
    if not own:
        yield from _without_a_test_run(record, has_count=bool(said), is_whole=is_whole)
        return
    # The widest run says most. A later one is a retry, and outranks an earlier one.
    widest = max(reversed(own), key=lambda t: max(t.passed, default=0) + t.failed)
    outcome = _in_words(widest)
    says_all = not said or bool(re.search(r"(?i)\b(?:all|every)\b|全部|所有|都|均", clause))
    if is_whole and says_all and widest.run.exit_code:
        yield contradicted(outcome, widest.run.iri)
    elif not said:
        if not widest.run.exit_code:
            yield supported(outcome, widest.run.iri)
    elif agreeing := [t for t in own if as_count(said) in t.passed]:
        yield supported(_in_words(agreeing[-1]), agreeing[-1].run.iri)
    elif agreeing := [t for t in map(tally, record.done) if as_count(said) in t.passed]:
        # Check may have run fewer tests than Do did, and Do's run may be out of date.
        if not widest.run.exit_code:
            yield supported(_in_words(agreeing[-1]), agreeing[-1].run.iri)
    elif widest.passed and (is_whole or as_count(said) > max(widest.passed)):
        yield contradicted(outcome, widest.run.iri)


def _without_a_test_run(record: Record, *, has_count: bool, is_whole: bool) -> Iterator[Settled]:
    if not is_whole:
        return
    if "contradicted" in record.criteria:
        yield contradicted("A criterion is not met.", *record.proof)
    elif runs := [tally(run) for run in record.done if RUNS_TESTS.search(run.command)]:
        if (last := runs[-1]).run.exit_code and last.failed and not record.bench.changes():
            yield contradicted(_in_words(last), last.run.iri)
        elif not last.run.exit_code and not has_count and not record.bench.changes():
            yield supported(_in_words(last), last.run.iri)


def _in_words(found: Tally) -> str:
    counts = [f"{counted(max(found.passed), 'test')} passed"] if found.passed else []
    counts += [f"{found.failed} failed"] * bool(found.failed)
    ending = f": {' and '.join(counts)}" if counts else ""
    return f"`{one_line(found.run.command, 60)}` exits {found.run.exit_code}{ending}."
