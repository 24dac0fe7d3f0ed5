"""Approving, denying, steering, cancelling and following up."""

import pytest
from support.tasks import CALC, CHECK, FIXED, Ran, run_task, shell, write

from woodox import Runtime, UsageError
from woodox.agents import check
from woodox.models.protocol import Call
from woodox.models.scripted import ScriptedModel

FIX = [write("calc.py", FIXED), "Done."]
APPEND = shell("echo a >> effects")


@pytest.fixture(autouse=True)
def nothing_is_approved_in_advance(monkeypatch):
    monkeypatch.delenv("WOODOX_YES", raising=False)
    monkeypatch.setattr("woodox.runtime.depot.why_no_sandbox", lambda: "none is wanted")


def asking(tmp_path, script, **settings):
    """Only `echo` asks: Check's commands, which would ask for want of a sandbox, are approved."""
    return run_task(tmp_path, CALC, script, check=[CHECK], ask=["run:echo*"], **settings)


def finish(ran, script):
    """Resume, and approve each question of Check's."""
    ran = ran.resume(script)
    while ran.status == "paused" and CHECK in ran.result.reason:
        ran.tell("approve")
        model, ran = ran.model, ran.resume([])
        ran.model = model
    return ran


def from_elsewhere(tmp_path, verb, *words, then):
    def line(*_, **__):
        with Runtime(tmp_path / "workspace") as runtime:
            getattr(runtime, verb)("last", *words)
        return then

    return line


def test_an_approval_is_good_for_one_call(tmp_path):
    paused = asking(tmp_path, [APPEND])
    assert paused.status == "paused"
    assert "echo a >> effects" in paused.result.reason
    assert paused.resume([]).status == "paused"
    assert not (paused.workspace / "effects").exists()
    paused.tell("approve")
    with pytest.raises(UsageError, match="already answered"):
        paused.tell("deny")
    assert paused.resume([APPEND]).status == "paused"
    paused.tell("deny", "Once is enough.")
    ran = finish(paused, FIX)
    assert ran.status == "completed"
    assert "The user declined this. Once is enough." in ran.prompts()[0]
    assert (ran.workspace / "effects").read_text() == "a\n"


def test_a_callback_is_asked_in_place_of_a_pause(tmp_path):
    asked = []
    ran = asking(tmp_path, [APPEND, *FIX], approve=lambda call: asked.append(call) or True)
    assert (ran.status, asked) == ("completed", ["echo a >> effects", CHECK])


def test_yes_approves_what_asks_but_not_what_is_denied(tmp_path):
    ran = asking(tmp_path, [APPEND, shell("rm calc.py"), *FIX], deny=["run:rm *"], yes=True)
    assert (ran.status, (ran.workspace / "effects").exists()) == ("completed", True)
    assert [refusal["guard"] for refusal in ran.nodes("Refusal")] == ["policy"]


def test_a_denied_baseline_is_not_asked_about_again(tmp_path):
    paused = run_task(tmp_path, CALC, [])
    paused.tell("deny")
    paused = paused.resume([APPEND])
    paused.tell("approve")
    paused.resume([])
    assert (paused.workspace / "effects").read_text() == "a\n"


def test_a_steer_stays_in_every_later_prompt(tmp_path):
    words = "Never touch  `setup.py`。"
    steer = from_elsewhere(tmp_path, "steer", words, then=APPEND)
    script = [steer, *(shell(f"seq {n} 900") for n in range(30)), *FIX]
    ran = run_task(tmp_path, CALC, script, check=[CHECK], context_tokens=3000, yes=True)
    assert [words in prompt for prompt in ran.prompts()] == [False] + [True] * 32
    assert [event["text"] for event in ran.events("user-feedback")] == [words]


@pytest.mark.parametrize("during", ["the answer", "check"])
def test_a_late_steer_sends_the_task_back_to_do(tmp_path, monkeypatch, during):
    steer = from_elsewhere(tmp_path, "steer", "Add NEWS.", then="Done.")
    judge, once = check.Check.judge, [steer] * (during == "check")
    monkeypatch.setattr(
        check.Check, "judge", lambda *a, **k: (once and once.pop()(), judge(*a, **k))[1]
    )
    script = [FIX[0], "Done." if once else steer, write("NEWS", "x"), "Done."]
    ran = run_task(tmp_path, CALC, script, check=[CHECK], max_cycles=1, yes=True)
    assert (ran.status, (ran.workspace / "NEWS").exists()) == ("completed", True)


def test_a_paused_task_can_be_steered_and_cancelled(tmp_path):
    paused = asking(tmp_path, [APPEND])
    paused.tell("steer", "Be brief.")
    paused.tell("approve")
    assert "Be brief." in paused.resume([APPEND]).prompts()[0]
    paused.tell("cancel")
    for verb, *words in (["resume"], ["approve"], ["steer", "More."], ["cancel"]):
        with pytest.raises(UsageError, match="already finished, as cancelled"):
            paused.tell(verb, *words)


def test_a_follow_up_remembers_the_work_and_the_rules(tmp_path):
    script = [shell("echo port=8123"), *FIX]
    first = run_task(tmp_path, CALC, script, "Fix double. Use no tabs.", check=[CHECK], yes=True)
    model = ScriptedModel([write("NEWS", "x"), "Done.", Call("give_up", {"reason": "No."})])
    with Runtime(first.workspace, model=model, level="L1") as runtime:
        second = runtime.process_task("Add NEWS", ["test -f NEWS"], follows=first.result.task)
        runtime.process_task("Add more", ["true"], follows="last")
    assert (second.status, len(second.verdict.claims)) == ("completed", 1)
    for prompt in Ran(second, model, first.workspace).prompts():
        assert "Use no tabs." in prompt
        assert "port=8123" in prompt
    assert model.requests[-1].messages[-1]["content"].endswith("Add more")
