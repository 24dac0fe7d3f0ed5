"""The goal's words and the workspace's layout both bear on what proves the work."""

import json
from itertools import chain, repeat

import pytest
from support.tasks import BUGGY, CALC, FIXED, GREEN, RED, run_task, write

from woodox.validator.proof import runners
from woodox.validator.proof.judges import leave_in

HELPER = "def half(x):\n    return x / 2\n"
HELPER_TEST = "from helper import half\n\n\ndef test_half():\n    assert half(5) == 2.5\n"


def run(folder, files, calls, goal, **settings):
    return run_task(folder, files, chain(calls, repeat("Done.")), goal, max_cycles=1, **settings)


@pytest.mark.parametrize(
    ("goal", "check"),
    [
        ("Rename double to twice", "pytest -q"),
        ("double should accept strings", "pytest -q"),
        ("Add triple", "make check"),
    ],
)
def test_a_green_check_proves_no_goal_that_needs_a_change(tmp_path, goal, check):
    files = {"calc.py": FIXED, "test_calc.py": RED, "Makefile": "check:\n\tpytest -q\n"}
    assert run(tmp_path, files, [], goal, check=[check]).status == "unverified"


def test_a_new_test_does_not_stand_in_for_the_failing_one(tmp_path):
    calls = [write("helper.py", HELPER), write("test_helper.py", HELPER_TEST)]
    assert run(tmp_path, CALC, calls, "Fix the failing test").status == "failed"


def test_a_red_test_of_the_goals_own_function_leaves_the_fix_in_doubt(tmp_path):
    more = "\n\ndef test_double_negative():\n    assert double(-1) == -2\n"
    half_fix = write("calc.py", "def double(x):\n    return abs(x) * 2\n")
    ran = run(tmp_path, {**CALC, "test_calc.py": RED + more}, [half_fix], "Fix double")
    assert ran.status == "unverified"
    assert "test_double_negative" in ran.result.reason


def test_all_the_new_tests_are_not_all_the_tests(tmp_path):
    files = {"test_db.py": "def test_db():\n    assert False\n"}
    calls = [write("helper.py", HELPER), write("test_helper.py", HELPER_TEST)]
    assert (
        run(tmp_path, files, calls, "Add half, so that all the new tests pass").status
        == "completed"
    )


def test_a_goal_of_tests_alone_needs_no_test_to_fail(tmp_path):
    review = json.dumps({"reason": "It tests three.", "does_what_was_asked": "yes"})
    calls = [write("test_calc.py", RED), "Done.", review]
    files = {"calc.py": FIXED, "test_calc.py": GREEN}
    assert run(tmp_path, files, calls, "Add a test for three").status == "completed"


@pytest.mark.parametrize(
    "goal", ["Make the modified tests pass", "Fix add after we removed the old tests"]
)
def test_what_was_done_to_the_tests_gives_no_leave(goal):
    assert leave_in(goal) == []


def test_a_package_under_src_need_not_be_installed(tmp_path):
    files = {"src/calc/__init__.py": BUGGY, "tests/test_calc.py": RED, "pyproject.toml": ""}
    calls = [write("src/calc/__init__.py", FIXED)]
    assert run(tmp_path, files, calls, "Fix double").status == "completed"


def test_unittest_runs_every_folder_of_tests(tmp_path, monkeypatch):
    def case(check):
        head = "import unittest, calc\nclass T(unittest.TestCase):\n"
        return f"{head}  def test_it(self): assert {check}\n"

    monkeypatch.setattr(runners, "_interpreter", lambda _: ("python", False))
    tests = {
        "tests/a/test_a.py": case("calc.double(3) == 6"),
        "tests/b/test_b.py": case("calc.half(2)"),
    }
    ran = run(
        tmp_path, {"calc.py": BUGGY + HELPER, **tests}, [write("calc.py", FIXED)], "Fix double"
    )
    assert ran.status == "failed"
    assert "fails now: test_b.T.test_it" in ran.result.reason


def test_the_codes_own_talk_of_the_network_is_a_failure(tmp_path):
    files = {"app.py": "raise OSError('Network is unreachable')\n"}
    assert run(tmp_path, files, [], "Fix the crash", check=["python app.py"]).status == "failed"
