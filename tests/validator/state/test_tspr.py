from datetime import UTC, datetime

import pytest

from woodox.errors import UsageError
from woodox.memory.log import Log
from woodox.validator.state.conflicts import check_state
from woodox.validator.state.sessions import Sessions
from woodox.validator.state.tspr import Job, Rule, State


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def test_the_full_form_in_any_case():
    state = State.read(
        {
            "Time": {"start": "2024-05-01T10:00:00", "lastUpdate": 1714560000},
            "STATE": {"plan": "pro"},
            "Process": {"active_jobs": [{"name": "export", "stack": ["read", "write"]}]},
            "Rules": ["Be brief", {"rule": "No links", "priority": "high", "scope": "export"}],
        }
    )
    assert state.time.start == datetime(2024, 5, 1, 10, tzinfo=UTC) < state.time.last_update
    assert state.variables == {"plan": "pro"}
    assert state.process == (Job(goal="export", stack=("read", "write")),)
    assert state.rules == (Rule(text="Be brief"), Rule(text="No links", priority=1, scope="export"))
    assert State.read(state.model_dump()) == state


def test_a_flat_mapping_is_variables_even_under_a_sections_name():
    flat = {"logged_in": True, "state": "Ohio", "time": "noon", "completed_tasks": ["backup"]}
    assert State.read(flat) == State(variables=flat)
    assert State.read(None) == State.read({}) == State()


@pytest.mark.parametrize(
    "given",
    [
        ["logged_in"],
        "logged_in",
        {"variables": 3},
        {"time": {"start": "soon"}},
        {"rules": [{"text": "x", "priority": "very"}]},
        {"process": [None]},
        {"a": object()},
        {"a": "x" * 1_000_001},
        {"a": 10**400},
        nested(100),
        nested(5000),
    ],
)
def test_an_unusable_state_is_the_users_error(given):
    with pytest.raises(UsageError, match="state"):
        State.read(given)


def test_merging_prefers_the_other_and_keeps_the_rest():
    old = State.read({"user": {"name": "Ann", "paid": False}, "rules": ["No links"]})
    merged = old.merged(State.read({"user": {"paid": True}}))
    assert merged.variables == {"user": {"name": "Ann", "paid": True}}
    assert merged.rules == old.rules


@pytest.mark.parametrize(
    ("before", "text", "after"),
    [
        ({}, "You are now signed in.", {"logged_in": True}),
        ({}, "您已成功登录。", {"logged_in": True}),
        ({}, "Please sign in. If you are signed in, go on.", {}),
        (
            {"user": {"signed_in": True}},
            "You have been signed out.",
            {"user": {"signed_in": False}},
        ),
        ({"logged_out": True}, "You are now signed in.", {"logged_out": False}),
        ({"cart_items": 3}, "Your cart now has 4 items.", {"cart_items": 4}),
        ({"cart_items": 3}, "Your cart has 4 items.", {"cart_items": 3}),
        ({"plan": "free"}, "You are now on the Enterprise plan.", {"plan": "enterprise"}),
        ({"city": "Rome"}, "Your city has been changed to Paris.", {"city": "Paris"}),
        (
            {"current_task": "export", "completed_tasks": ["backup"]},
            "The export is complete.",
            {"current_task": None, "completed_tasks": ["backup", "export"]},
        ),
        ({"current_task": "export"}, "The export is not complete.", {"current_task": "export"}),
    ],
)
def test_an_answer_establishes_only_what_it_plainly_says(before, text, after):
    state = State.read(before)
    assert state.after_answer(text).variables == after
    assert state.variables == before


def test_an_answer_moves_the_clock_and_not_the_start():
    state = State.read({"time": {"start": "2020-01-01T00:00:00Z"}}).after_answer("Hello.")
    assert state.time.start.year == 2020 < state.time.last_update.year


def test_a_finished_job_may_be_redone_once_it_is_asked_for_again():
    state = State().with_job("Back up", "urn:woodox:task:1", "running")
    state = state.with_job("Back up", "urn:woodox:task:1", "completed")
    assert [job.status for job in state.process] == ["completed"]
    assert check_state("I will run the backup.", state).conflicts
    again = state.with_job("Back up", "urn:woodox:task:2", "running")
    assert not check_state("I will run the backup.", again).conflicts


@pytest.mark.parametrize("name", ["default", "", "a b/<c>", "会话", "\ud800\0"])
def test_each_saved_state_derives_from_the_one_before(name, tmp_path):
    log = Log(tmp_path / "log.sqlite")
    sessions = Sessions(log)
    assert sessions.load(name) == State()
    first = sessions.save(name, State.read({"step": 1}))
    latest = State.read({"step": 2, "note": "\0\ud800"}).with_job("Export", None, "running")
    second = sessions.save(name, latest)
    assert (first.was_derived_from, second.was_derived_from) == ((), (first.iri,))
    assert Sessions(log).load(name) == latest
    assert sessions.load(name + "2") == State()
    assert all(record.task.replace(":", "").isalnum() for record in log.records(0, 10))
    log.close()


def test_an_update_that_is_overtaken_is_made_again(tmp_path):
    logs = [Log(tmp_path / "log.sqlite") for _ in range(2)]
    ours, theirs = map(Sessions, logs)

    def change(state):
        if not state.variables:
            theirs.save("ann", State.read({"plan": "pro"}))
        return state.merged(State.read({"paid": True}))

    ours.update("ann", change)
    assert theirs.load("ann").variables == {"plan": "pro", "paid": True}
    for log in logs:
        log.close()
