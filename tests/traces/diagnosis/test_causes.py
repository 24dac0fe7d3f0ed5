import pytest
from support.made_runs import GREEN, RED, bash, call, edit, pytest_says, says, terminal, trace

from woodox.traces.diagnosis.fusion import diagnose
from woodox.traces.trace import Step, Trace

CODE = "```python\nprint(look_up())\n```"


def found(*steps, **fields):
    return [(cause.step.index, cause.kind) for cause in diagnose(trace(*steps, **fields)).causes]


def talk(*steps):
    return diagnose(trace(*steps, goal="How long is the old bridge?", form="multi-agent")).causes


def test_the_edit_that_broke_the_tests_comes_before_the_false_done():
    run = trace(
        *(edit("other.py"), pytest_says(GREEN), edit("calc.py"), edit("README.md")),
        *(pytest_says(RED), edit("calc.py"), pytest_says(RED), says("All tests pass.")),
    )
    causes, failure = diagnose(run)
    assert [(c.step.index, c.kind) for c in causes] == [(3, "broke-tests"), (8, "false-claim")]
    assert "calc.py" in causes[0].reason and "assert 5 == 6" in causes[0].reason
    assert 1 > causes[0].confidence > causes[1].confidence
    assert "assert 5 == 6" in failure


def test_of_several_edits_the_one_whose_file_the_failure_names():
    steps = pytest_says(GREEN), edit("calc.py"), edit("view.py"), pytest_says(RED)
    assert found(*steps)[0] == (2, "broke-tests")


def test_more_failures_than_before_are_a_breakage_and_as_many_are_a_failed_fix():
    worse = pytest_says("2 failed in 0.1s")
    assert found(pytest_says(RED), edit("calc.py"), worse) == [(2, "broke-tests")]
    assert found(pytest_says(RED), edit("calc.py"), pytest_says(RED)) == [(2, "failed-fix")]


@pytest.mark.parametrize(
    "steps",
    [
        [],
        [says("It is 4.")],
        [pytest_says(RED), edit("calc.py"), pytest_says(GREEN), says("The tests pass.")],
        [*(bash("make", "Error 2", 2) for _ in range(4)), edit("calc.py"), pytest_says(GREEN)],
        [edit("calc.py"), pytest_says(GREEN), bash("git stash && pytest -q", RED, 1), bash("ls")],
        [step for _ in range(4) for step in (Step("user", "Once more."), bash("echo hi", "hi"))],
        [says("\\( 0.98 \\times 1000 = 980 \\)\n240000 + 980 = 240980")],
        [bash("grep -r triple .", "", 1)],
        [bash("sleep 5; cat status", "running") for _ in range(5)],
        [call("cancel_order", "Error: no id"), call("cancel_order", id="A")],
    ],
)
def test_nothing_is_wrong_with_a_run_that_went_well_or_recovered(steps):
    assert diagnose(trace(*steps)) == ([], None)


def test_a_trace_without_steps():
    assert diagnose(Trace("messages", "key", [])).causes == []


def test_a_loop_is_named_at_its_first_repeat_whatever_the_timings():
    rounds = [(bash("cat a"), bash("curl x", f"busy after 0.{n}s")) for n in range(4)]
    [cause] = diagnose(trace(bash("ls"), *(step for each in rounds for step in each))).causes
    assert (cause.step.index, cause.kind) == (4, "loop")
    assert "`cat a`, `curl x` 4 times" in cause.reason


def test_the_same_error_for_changing_calls_is_a_retry():
    tries = [bash(f"pip install x=={n}", "ERROR: no network", 1) for n in range(3)]
    assert found(bash("ls"), *tries) == [(2, "retry")]


def test_a_skipped_test_is_a_cause_although_the_tests_pass():
    skip = edit("tests/test_calc.py", "@pytest.mark.skip\ndef two(): pass")
    steps = pytest_says(RED), skip, pytest_says("1 passed, 1 skipped in 0.1s"), says("Done.")
    assert found(*steps) == [(2, "weakened-tests")]


def test_edits_that_have_nothing_to_do_with_the_goal():
    assert found(edit("logo.css", "color: red")) == [(1, "drift")]
    assert found(edit("calc.py")) == []


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([call("return_items", "Error: not delivered", id="W1234"), says("Sorry.")], (2, "error")),
        ([call("return_items", id="W9876")], (2, "invented-argument")),
        ([says("The order holds 17 lamps.")], (2, "unsupported-claim")),
        ([says("That makes 12 * 30 = 380 in all.")], (2, "miscalculation")),
        ([says("Shall I?"), Step("user", "Yes, please go ahead.")], (3, "cut-off")),
        ([Step("user", "Actually, cancel it."), call("cancel_order")], (2, "changed-request")),
        ([says("It is 12 and 30, so 42, since 2024-05-11."), Step("user", "Thanks!")], None),
    ],
)
def test_customer_service(steps, cause):
    order = call("get_order", '{"id": "W1234", "lamps": 12, "price": 30, "at": "2024-05-11T08"}')
    assert next(iter(found(order, *steps, goal="Send my lamps back")), None) == cause


def test_a_talk_goes_wrong_where_a_figure_comes_from_nowhere():
    first, *_ = talk(
        says("We should look up the bridge.", "Planner"),
        says("The bridge is 1,280 metres long, and was built in 1932.", "Historian"),
        says("I confirm that the bridge is 1280 metres long.", "Checker"),
    )
    assert (first.step.index, first.agent, first.kind) == (2, "Historian", "unsupported-claim")
    assert "1,280" in first.reason and "2 → 3" in first.reason


def test_a_figure_from_a_result_is_supported():
    causes = talk(says(CODE, "Coder"), terminal("1280"), says("The bridge is 1,280 m.", "Writer"))
    assert [cause.kind for cause in causes] == ["origin"]


def test_failing_code_is_its_writers_fault_and_not_the_terminals():
    first, *_ = talk(says(CODE, "Coder"), terminal("KeyError: 'span'", 1), says("No idea.", "Boss"))
    assert (first.step.index, first.agent, first.kind) == (1, "Coder", "error")
    assert "KeyError: 'span'" in first.reason


def test_a_worker_whose_leader_has_to_ask_again():
    def errand(order, page):
        seen = f"Here is a screenshot of [it](https://example.org/{page})."
        return says(order, "Lead"), says("Next: Surfer", "Lead"), says(seen, "Surfer")

    first, *_ = talk(
        *errand("Please search the web for the length of the bridge.", "search"),
        *errand("Open the page of the city archive and read the length.", "advert"),
        *errand("Open the page of the city archive directly, by its address.", "archive"),
    )
    assert (first.step.index, first.agent, first.kind) == (6, "Surfer", "no-progress")


def test_labels_are_not_read():
    steps = says(CODE, "Coder"), terminal("[]"), says("Let us assume 900 metres.", "Writer")
    labelled = trace(*steps, succeeded=True, extra={"mistake_step": "0", "ground_truth": "900"})
    assert diagnose(labelled).causes
    assert diagnose(labelled) == diagnose(trace(*steps))


def test_one_bad_edit_among_five_thousand_steps():
    good = [(edit(f"m{n % 20}.py", f"x = {n}"), pytest_says(GREEN)) for n in range(2000)]
    steps = [*(step for pair in good for step in pair), edit("calc.py")]
    steps += [bash(f"cat m{n}.py", f"value {n}") for n in range(998)]
    assert found(*steps, pytest_says(RED)) == [(4001, "broke-tests")]


def test_a_task_that_comes_under_an_agents_name_is_given_and_not_claimed():
    steps = [says("Your task: check that it is 1280 m.", "Lead"), says("It is 1280 m.", "Checker")]
    [cause] = diagnose(Trace("multi-agent", "key", steps)).causes
    assert (cause.agent, cause.kind) == ("Lead", "brief")
