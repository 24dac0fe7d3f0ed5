"""Without `--check`, the workspace's own tests are judged against a baseline."""

import json
import shutil
from itertools import chain, repeat

import pytest
from support.tasks import BUGGY, CALC, FIXED, GREEN, RED, run_task, shell, write

from woodox.validator.proof import runners

ALWAYS_RED = "def test_legacy():\n    assert False\n"
TRIPLE = FIXED + "\n\ndef triple(x):\n    return x * 3\n"
TRIPLE_TEST = "import calc\n\n\ndef test_triple():\n    assert calc.triple(2) == 6\n"
YES = json.dumps({"reason": "It is renamed.", "does_what_was_asked": "yes"})
NO = json.dumps({"reason": "It is not renamed.", "does_what_was_asked": "no"})


def then_done(*calls):
    return chain(calls, repeat("Done."))


def reasons(ran):
    return " ".join(claim["reason"] for claim in ran.nodes("Claim")[-2:])


def test_a_red_test_turned_green_proves_a_fix(tmp_path):
    ran = run_task(tmp_path, CALC, then_done(write("calc.py", FIXED)))
    assert ran.status == "completed"
    assert "passes now: test_calc.py::test_three" in reasons(ran)


def test_a_test_that_was_red_all_along_does_not_block(tmp_path):
    files = {**CALC, "test_old.py": ALWAYS_RED}
    ran = run_task(tmp_path, files, then_done(write("calc.py", FIXED)))
    assert ran.status == "completed"
    assert "Failing all along: test_old.py::test_legacy" in reasons(ran)


@pytest.mark.parametrize("goal", ["Make all the tests pass", "Fix test_three and test_legacy"])
def test_it_does_block_when_the_goal_asks_for_it(tmp_path, goal):
    files = {**CALC, "test_old.py": ALWAYS_RED}
    ran = run_task(tmp_path, files, then_done(write("calc.py", FIXED)), goal, max_cycles=1)
    assert ran.status == "failed"


def test_tests_that_were_green_all_along_do_not_prove_a_feature(tmp_path):
    files = {"calc.py": FIXED, "test_calc.py": GREEN}
    ran = run_task(tmp_path, files, then_done(write("calc.py", TRIPLE)), "Add triple")
    assert ran.status == "unverified"
    assert "Add a test that fails without your change" in ran.prompts()[-1]


@pytest.mark.parametrize(
    "test", [write("test_triple.py", TRIPLE_TEST), write("test_calc.py", GREEN + TRIPLE_TEST)]
)
def test_a_new_test_that_fails_on_the_old_code_proves_a_feature(tmp_path, test):
    files = {"calc.py": FIXED, "test_calc.py": GREEN, "test_old.py": ALWAYS_RED}
    ran = run_task(tmp_path, files, then_done(write("calc.py", TRIPLE), test), "Add triple")
    assert ran.status == "completed"
    assert (ran.workspace / "calc.py").read_text() == TRIPLE


def test_a_new_test_that_passes_on_the_old_code_proves_nothing(tmp_path):
    files = {"calc.py": FIXED, "test_calc.py": GREEN}
    script = then_done(write("calc.py", TRIPLE), write("test_new.py", "def test_it(): pass\n"))
    assert run_task(tmp_path, files, script, "Add triple").status == "unverified"


def test_the_first_tests_of_a_workspace_count(tmp_path):
    script = then_done(write("calc.py", TRIPLE), write("test_triple.py", TRIPLE_TEST))
    assert run_task(tmp_path, {}, script, "Add triple").status == "completed"


def test_with_no_tests_a_fix_is_unverified(tmp_path):
    ran = run_task(tmp_path, {"calc.py": BUGGY}, then_done(write("calc.py", FIXED)))
    assert ran.status == "unverified"
    assert "--check" in ran.result.reason


def test_a_regression_fails_the_task(tmp_path):
    script = then_done(write("calc.py", "def double(x):\n    return 6\n"))
    ran = run_task(tmp_path, CALC, script, max_cycles=1)
    assert ran.status == "failed"
    assert "fails now: test_calc.py::test_two" in ran.result.reason


def test_making_a_test_file_load_is_no_proof_while_some_of_it_fails(tmp_path):
    script = then_done(write("calc.py", BUGGY))
    ran = run_task(tmp_path, {"test_calc.py": RED}, script, "Write double", max_cycles=1)
    assert ran.status == "failed"


@pytest.mark.parametrize(
    "change", [write("test_calc.py", RED.replace("== 6", "== 5")), write("test_calc.py", GREEN)]
)
def test_loosening_or_dropping_the_red_test_is_no_proof(tmp_path, change):
    ran = run_task(tmp_path, CALC, then_done(change))
    assert ran.status == "unverified"
    assert "only with the change to test_calc.py" in ran.result.reason


def flaky(*failing_runs):
    """A test that fails on the given runs. It counts them in Check's own temporary folder."""
    return (
        "import pathlib, tempfile\n\n\ndef test_flaky():\n"
        "    runs = pathlib.Path(tempfile.gettempdir(), 'runs')\n"
        "    with runs.open('a') as file:\n        file.write('x')\n"
        f"    assert len(runs.read_text()) not in {failing_runs}\n"
    )


def test_a_flake_after_the_work_is_retried(tmp_path):
    files = {**CALC, "test_net.py": flaky(2)}
    assert run_task(tmp_path, files, then_done(write("calc.py", FIXED))).status == "completed"


def test_a_flake_in_the_baseline_is_no_proof(tmp_path):
    files = {"calc.py": BUGGY, "test_net.py": flaky(1)}
    assert run_task(tmp_path, files, then_done(write("calc.py", FIXED))).status == "unverified"


def test_the_whole_suite_waits_until_the_proof_holds(tmp_path):
    files = {**CALC, "test_slow.py": "def test_slow(): pass\n"}
    ran = run_task(tmp_path, files, ["Done.", "Done.", write("calc.py", FIXED), "Done."])
    is_whole = [not command.endswith("test_calc.py") for command in ran.commands()]
    assert (ran.status, is_whole) == ("completed", [True, False, False, False, False, True])


@pytest.mark.parametrize(("review", "status"), [(YES, "completed"), (NO, "failed")])
def test_a_refactoring_needs_a_review_and_no_regression(tmp_path, review, status):
    files = {"calc.py": FIXED, "test_calc.py": RED}
    script = [write("calc.py", FIXED.replace("x", "number")), "Done.", review]
    ran = run_task(tmp_path, files, script, "Rename x to number", max_cycles=1)
    assert ran.status == status
    assert "+def double(number)" in ran.prompts("check")[0]


def test_a_document_needs_no_tests(tmp_path):
    script = [write("README.md", "# Calc\n"), "Done.", YES]
    assert run_task(tmp_path, {"calc.py": FIXED}, script, "Write a README").status == "completed"


def test_a_question_runs_no_tests_and_is_unverified(tmp_path):
    ran = run_task(tmp_path, CALC, ["It adds two."], "What does double do?")
    assert (ran.status, ran.result.output, ran.commands()) == ("unverified", "It adds two.", [])


UNITTEST = '''import unittest
from calc import double

class Double(unittest.TestCase):
    def test_two(self):
        """Two and two."""
        self.assertEqual(double(2), 4)
    def test_three(self):
        self.assertEqual(double(3), 6)
    def test_legacy(self):
        self.fail()
'''
NODE = """const test = require("node:test"), assert = require("node:assert"), d = require("./calc");
test("two", () => assert.equal(d(2), 4));
test("three", () => assert.equal(d(3), 6));
test("legacy", () => assert.fail());
"""
RUST = """#[test] fn two() { assert_eq!(calc::double(2), 4); }
#[test] fn three() { assert_eq!(calc::double(3), 6); }
#[test] fn legacy() { panic!(); }
"""
GO = """package calc
import "testing"
func TestTwo(t *testing.T) { if Double(2) != 4 { t.Fail() } }
func TestThree(t *testing.T) { if Double(3) != 6 { t.Fail() } }
func TestLegacy(t *testing.T) { t.Fail() }
"""
PROJECTS = {
    "python": ("calc.py", {"calc.py": BUGGY, "tests/test_calc.py": UNITTEST}),
    "npm": (
        "calc.js",
        {
            "package.json": '{"scripts": {"test": "node --test"}}',
            "calc.js": "module.exports = (x) => x + 2;\n",
            "calc.test.js": NODE,
        },
    ),
    "cargo": (
        "src/lib.rs",
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "pub fn double(x: i32) -> i32 { x + 2 }\n",
            "tests/calc.rs": RUST,
        },
    ),
    "go": (
        "calc.go",
        {
            "go.mod": "module calc\n\ngo 1.19\n",
            "calc.go": "package calc\nfunc Double(x int) int { return x + 2 }\n",
            "calc_test.go": GO,
        },
    ),
    "make": (
        "calc.sh",
        {"Makefile": "test:\n\ttest $$(sh calc.sh 3) = 6\n", "calc.sh": "x=$1; echo $((x + 2))\n"},
    ),
}


@pytest.mark.parametrize("program", PROJECTS)
def test_each_runner_is_found_and_read(tmp_path, monkeypatch, program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    monkeypatch.setattr(runners, "_interpreter", lambda _: ("python", False))
    source, files = PROJECTS[program]
    ran = run_task(tmp_path, files, ["Done.", shell(f"sed -i 's/x + 2/x * 2/' {source}"), "Done."])
    assert [verdict["decision"] for verdict in ran.nodes("Verdict")] == ["REWRITE", "PASS"]
    assert ran.status == "completed"
    assert program in ran.commands()[0]
    assert [version["path"] for version in ran.nodes("FileVersion")] == [source]
    if program != "make":
        fixed, kept = (claim["reason"].lower() for claim in ran.nodes("Claim")[-2:])
        assert "three" in fixed
        assert "legacy" in kept.partition("all along")[2]
