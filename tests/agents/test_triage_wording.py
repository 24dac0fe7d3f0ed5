"""What the fitted weights decide. The goals are model-labelled, and are not among those fitted."""

import pytest

from benchmarks import supervisor_fit
from woodox.agents.triage import wording
from woodox.agents.triage.reading import read

FILES = ["calc.py"]
GENERAL = "Is it true that Python integers never overflow?"


@pytest.mark.parametrize(
    ("goal", "kind", "level", "sign"),
    [
        ("Change the retry count to 5", "feature", "L1", ""),
        ("把超时时间改成60秒", "feature", "L1", "改成"),
        ("Fix add so that it returns the sum of a and b", "fix", "L1", ""),
        ("Fix the race in the uploader", "fix", "L2", "race"),
        ("给订单列表加上分页，并补充测试", "feature", "L2", ""),
        ("日期、字符串、文件三个工具类都加上测试。", "tests", "L3", "a list of 3"),
        ("Payments have been failing for every customer for ten minutes!", "fix", "L6", "minutes"),
        ("生产库连不上了，客户都在等", "fix", "L6", "生产"),
    ],
)
def test_a_goal_with_no_cue_is_read_by_its_wording(goal, kind, level, sign):
    found, _, ruling = read(goal, FILES)
    assert (found, ruling.level, ruling.by) == (kind, level, "wording")
    assert sign in ruling.cue
    assert ruling.is_sure == (level in ("L1", "L2"))


def test_the_wording_takes_no_tools_from_a_task_that_has_its_own():
    assert read(GENERAL, FILES).ruling.level == "L0"
    assert read(GENERAL, FILES, has_tools=True).ruling.level == "L1"
    assert read(GENERAL, FILES, has_checks=True).ruling.level == "L1"


def test_an_order_to_change_something_is_no_question():
    goal = "Write a python function to check whether a list is a sublist of another or not."
    assert read(goal, FILES).kind == "feature"


def test_a_check_keeps_the_weights_out_of_one_line():
    kind, _, ruling = read("生产库连不上了，客户都在等", FILES, has_checks=True)
    assert (kind, ruling.level, ruling.is_sure) == ("fix", "L1", True)


def test_the_weights_are_small_and_were_fitted_to_these_features():
    assert supervisor_fit.WEIGHTS.stat().st_size < 200_000
    goals = supervisor_fit.training_goals()
    assert supervisor_fit.common_features(goals) == list(wording.weights())
