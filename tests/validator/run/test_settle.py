"""Sentences about one run, and what its record makes of each."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest

from woodox.memory.snapshots import FileChange
from woodox.validator.claims import Statement
from woodox.validator.proof.bench import Run
from woodox.validator.run.record import Record
from woodox.validator.run.settle import settle
from woodox.validator.run.tests import tally

BEFORE = {
    "src/stats.py": "def mean(): ...\ndef median(): ...\n",
    "tests/test_stats.py": "def test_mean(): ...\n",
    "tests/test_io.py": "def test_io(): ...\n",
    "README.md": "# Stats\n",
    "old.py": "",
}
AFTER = {
    **{path: text for path, text in BEFORE.items() if path != "old.py"},
    "src/stats.py": "def mean(): ...\ndef median(): mid_point()\ndef mid_point(): ...\n",
    "tests/test_even.py": "def test_even(): ...\ndef test_empty(): ...\n",
}
COMMIT = "3f2a9c1" + "0" * 33


class Bench:
    workspace = Path("/nonexistent")
    snapshot = "urn:woodox:snapshot:1"

    def files(self):
        return list(AFTER)

    def changes(self):
        kinds = {"src/stats.py": "modified", "tests/test_even.py": "added", "old.py": "deleted"}
        return [FileChange(path, change, None) for path, change in kinds.items()]

    def read(self, path, *, at_start=False):
        return (BEFORE if at_start else AFTER).get(path, "")

    def run(self, command):
        return run(command, COMMIT)


def run(command, text="", exit_code=0):
    return Run(command, "urn:woodox:toolresult:1", text, exit_code)


RECORD = Record(
    bench=Bench(),
    goal="Fix median for lists of even length",
    began=datetime.now(UTC),
    done=[run("python -m pytest tests/test_even.py", "2 passed in 0.1s"), run("mypy .", "", 1)],
    checked=[run("pytest -q", "4 passed in 0.1s")],
    written={"scratch.py": "urn:woodox:toolcall:1"},
    versions={},
    criteria=["supported"],
    proof=("urn:woodox:evidence:1",),
)
RED = replace(RECORD, checked=[run("pytest -q", "1 failed, 4 passed in 0.1s", 1)])
COMMITTED = replace(RECORD, done=[run("git commit -am Fix")])


def verdict(sentence, record=RECORD):
    judged = settle(Statement(sentence, (0, len(sentence))), record)
    assert judged is None or judged.evidence
    return judged and judged.verdict


@pytest.mark.parametrize(
    "sentence",
    [
        "Fixed median for even-length lists.",
        "Fixed it.",
        "The bug is fixed.",
        "I updated `src/stats.py` and created tests/test_even.py.",
        "I fixed the off-by-one in stats.py; all 4 tests pass.",
        "stats.py was modified.",
        "Deleted old.py.",
        "I wrote scratch.py.",
        "Added a helper function `mid_point`.",
        "I added `mid_point()` to stats.py.",
        "I added two tests.",
        "All tests pass.",
        "All four tests now pass.",
        "4/4 tests passed.",
        "The test suite is green.",
        "I ran pytest and 2 tests passed.",
        "I ran the tests.",
        "`pytest -q` passes.",
        "I did not modify the tests.",
        "README.md is unchanged.",
        "Fixed median without touching tests/test_stats.py.",
        "已修改 stats.py，4个测试全部通过。",
        "我新增了函数 mid_point。",
    ],
)
def test_true(sentence):
    assert verdict(sentence) == "supported"


@pytest.mark.parametrize(
    "sentence",
    [
        "I also updated README.md.",
        "I updated the README.",
        "Created docs/usage.md with examples.",
        "Changed stats.py and tests/test_io.py.",
        "I added a note to README.md.",
        "CHANGELOG.md has been updated.",
        "Removed tests/test_io.py.",
        "I added a function called mode.",
        "Added a new `validate_input` helper.",
        "I added the function `mean`.",
        "I added 5 new tests.",
        "All 12 tests pass.",
        "Fixed median, and all 57 tests pass.",
        "pytest reports 40 passed.",
        "I ran `ruff check .`.",
        "I also ran eslint.",
        "mypy passes.",
        "I committed the fix.",
        "I pushed the changes.",
        "I didn't change stats.py.",
        "No files were changed.",
        "我创建了 utils.py。",
        "全部 12 个测试通过。",
    ],
)
def test_false(sentence):
    assert verdict(sentence) == "contradicted"


@pytest.mark.parametrize(
    "sentence",
    [
        "The median of an even list is the mean of its two middle values.",
        "I also fixed a memory leak.",
        "Fixed the bug that tests/test_io.py exposed.",
        "Fixed the failing test in tests/test_io.py.",
        "Updated the code as described in README.md.",
        "Removed the reference to README.md.",
        "I added support for Node.js.",
        "I could not update README.md.",
        "I did not run ruff.",
        "I have not committed anything.",
        "I changed README.md and then reverted it.",
        "Originally 3 tests passed.",
        "The 3 parser tests pass.",
        "All tests pass and it is ten times faster on large inputs.",
        "We are committed to keeping the API.",
    ],
)
def test_the_record_does_not_refute_it_or_support_all_of_it(sentence):
    assert verdict(sentence) != "contradicted"
    if "faster" in sentence or "leak" in sentence:
        assert verdict(sentence) is None


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("All tests pass.", "contradicted"),
        ("All 4 tests pass.", "contradicted"),
        ("4 tests pass.", "supported"),
        ("All tests pass except test_legacy.", None),
        ("The median tests pass.", None),
        ("All other tests pass.", None),
    ],
)
def test_with_a_test_that_is_still_red(sentence, expected):
    assert verdict(sentence, RED) == expected


def test_commits():
    assert verdict("I committed it as 3f2a9c1.", COMMITTED) == "supported"
    assert verdict("I committed it as 9d8e7f6.", COMMITTED) == "contradicted"


def test_fixed_is_false_while_a_criterion_fails():
    assert verdict("Fixed median.", replace(RECORD, criteria=["contradicted"])) == "contradicted"


@pytest.mark.parametrize(
    "output",
    [
        "Ran 5 tests in 0.1s\n\nFAILED (failures=1, skipped=1)",
        "test result: FAILED. 2 passed; 1 failed;\ntest result: ok. 1 passed; 0 failed;",
        "# tests 4\n# pass 3\n# fail 1\n",
        "  3 passing (4ms)\n  1 failing\n",
        "--- PASS: TestA \n--- PASS: TestB \n--- PASS: TestC \n--- FAIL: TestD \n",
    ],
)
def test_each_runners_count_is_read(output):
    found = tally(run("test", output, 1))
    assert (max(found.passed), found.failed) == (3, 1)
