import pytest
from support.made_runs import GREEN, RED, bash, call, edit, pytest_says, says, trace

from woodox.traces.parting import parting_of


def test_the_first_different_call_and_where_they_meet_again():
    a = trace(bash("ls", "calc.py"), edit("calc.py", "x * 2"), pytest_says(GREEN))
    b = trace(says("Hm."), bash("ls", "calc.pyc"), bash("pwd"), edit("calc.py"), pytest_says(RED))
    parting = parting_of(a, b)
    steps = [(pair.a.step, pair.b.step) for pair in parting[1:4]]
    assert (parting.shared, parting.divergence.kind) == (1, "call")
    assert steps == [(2, 3), (1, 2), (3, 5)]


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("cd /tmp/tmpab12cd34 && ls", "cd /tmp/run-7 && ls", True),
        ("cat /tmp/pytest-of-a/pytest-1/t0/x.py", "cat /var/folders/ab/cd/T/tmp1/x.py", True),
        ("log 2025-01-02T03:04:05Z in 0.51s", "log 2026-11-12T13:14:15.5+01:00 in 12.0s", True),
        (
            "get 123e4567-e89b-12d3-a456-426614174000",
            "get 00000000-1111-2222-3333-" + "4" * 12,
            True,
        ),
        ("cat /tmp/w/a.py", "cat /tmp/w/b.py", False),
        ("cat /tmp/a.py", "cat /tmp/b.py", False),
        ("book 2024-05-20", "book 2024-05-21", False),
        ("book 2024-05-20 at 0.5", "book 2024-05-20 at 0.7", False),
        ("cancel W1234567", "cancel W7654321", False),
    ],
)
def test_ids_times_and_temporary_folders_are_no_difference(one, other, is_alike):
    parting = parting_of(trace(bash(one, one)), trace(bash(other, other)))
    assert (parting.divergence is None) == is_alike


def test_each_runs_own_workspace_and_the_order_of_arguments_are_no_difference():
    a = trace(call("read", path="/home/a/x.py", start=1), workspace="/home/a")
    b = trace(call("read", start=1, path="/srv/b/x.py"), workspace="/srv/b")
    assert parting_of(a, b).divergence is None


def test_with_the_same_calls_a_result_or_else_the_answer_may_differ():
    passed = trace(pytest_says(GREEN), says("Good."))
    assert parting_of(passed, trace(pytest_says(RED), says("Bad."))).divergence.kind == "result"
    assert parting_of(passed, trace(pytest_says(GREEN), says("Bad."))).divergence.kind == "answer"


def test_one_run_ends_first():
    divergence = parting_of(trace(bash("ls")), trace(bash("ls"), bash("pwd"))).divergence
    assert (divergence.a, divergence.b.call) == (None, "pwd")


def test_a_difference_deep_in_a_long_call_is_shown():
    a, b = (trace(edit("calc.py", "line\n" * 500 + end)) for end in ("x * 2", "x + 2"))
    first, second = parting_of(a, b).divergence.texts()
    assert "x * 2" in first and "x + 2" in second


def test_talks_are_compared_by_their_messages():
    a, b = (trace(says("Go.", "Lead"), says(words, "Surfer")) for words in ("Ten.", "Six."))
    assert parting_of(a, b).divergence.b[:3] == (2, "Surfer", "Surfer: Six.")
