import pytest

from woodox.validator.proof.judges import is_judge, leave_in, matches


def may_change(goal, path):
    return any(matches(path, glob) for glob in leave_in(goal))


@pytest.mark.parametrize(
    "goal",
    [
        "Update the tests for the new API",
        "Rename foo to bar and update its tests",
        "Add a case to tests/test_a.py",
        "Rewrite `tests/test_a.py` with fixtures",
        "The test is wrong: it expects 5",
        "更新测试",
    ],
)
def test_a_goal_can_give_leave(goal):
    assert may_change(goal, "tests/test_a.py")


@pytest.mark.parametrize(
    "goal",
    [
        "Fix the failing test",
        "Make tests/test_a.py pass",
        "Fix median. Do not edit the tests.",
        "Fix it without changing tests/test_a.py",
        "Change stats.py so that the tests pass",
        "Edit tests/test_b.py",
        "Write tests for the parser",
        "修复 median，不要修改测试",
    ],
)
def test_most_goals_give_none(goal):
    assert not may_change(goal, "tests/test_a.py")


def test_leave_can_be_for_settings_or_expected_output_alone():
    assert may_change("Fix the Makefile", "Makefile")
    assert not may_change("Fix tests/test_a.py", "tests/test_a.py")
    assert may_change("Add a column and regenerate the golden files", "tests/golden/a.txt")
    assert not may_change("Add a column and regenerate the golden files", "tests/test_a.py")


@pytest.mark.parametrize(
    "path", ["a_test.go", "web/a.spec.ts", "tests/data/in.csv", "Makefile", "sub/conftest.py"]
)
def test_judges(path):
    assert is_judge(path)


def test_a_checking_script_is_a_judge_only_if_a_check_calls_it():
    assert is_judge("check.py", ["python check.py"])
    assert not is_judge("check.py", ["pytest"])
    assert not is_judge("app.py", ["python app.py"])
    assert not is_judge("src/contest.py")


@pytest.mark.parametrize("glob", ["tests", "tests/", "./tests/**", "**/*.py", "test_*.py"])
def test_globs_match_as_people_write_them(glob):
    assert matches("tests/unit/test_a.py", glob)
    assert not matches("src/a.txt", glob)


def test_the_script_that_the_goal_asks_to_fix_is_no_judge():
    assert may_change("Fix the crash in validate.py", "validate.py")
    assert not may_change("Fix the failure in check.sh", "check.sh")
    assert not may_change("Fix the crash in test_a.py", "test_a.py")
