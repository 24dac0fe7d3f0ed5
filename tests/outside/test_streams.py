"""The streams of Claude Code and Codex CLI, in their documented shapes."""

import pytest
from support.outside import FIX, author_of, calls_of, claims_of, python_script, run_agent, turns_of

from woodox import Runtime

# A string in a stream is a command that it runs, and anything else is a line that it prints.
PLAYER = """
import json, os, sys
first, again = {streams!r}
for entry in again if any("resume" in word for word in sys.argv) else first:
    os.system(entry) if isinstance(entry, str) else print(json.dumps(entry), flush=True)
"""
INIT = {"type": "system", "subtype": "init", "session_id": "one"}
THREAD = {"type": "thread.started", "thread_id": "one"}


def playing(folder, protocol, first, again=(), **settings):
    command = python_script(folder, PLAYER.format(streams=(first, again)))
    return run_agent(folder, agent=f"{protocol}:{command}", **settings)


def reply(name, /, **block):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 1}
    message = {"id": name, "model": "claude-x", "content": [block], "usage": usage}
    return {"type": "assistant", "message": message}


def use(name, tool, **given):
    return reply(name, type="tool_use", id=f"{name}-{tool}", name=tool, input=given)


def gives(call, content, **more):
    block = {"type": "tool_result", "tool_use_id": call, "content": content, **more}
    return {"type": "user", "message": {"content": [block]}}


def result(text, steps, dollars, in_session=None):
    usage = {"input_tokens": 100 * steps, "output_tokens": 20 * steps}
    total = {"inputTokens": 100 * (in_session or steps), "outputTokens": 20 * (in_session or steps)}
    figures = {"usage": usage, "modelUsage": {"claude-x": total}, "total_cost_usd": dollars}
    return {"type": "result", "subtype": "success", "result": text, **figures}


def item(name, kind, stage="completed", **fields):
    return {"type": f"item.{stage}", "item": {"id": name, "type": kind, **fields}}


def turn_end(tokens):
    usage = {"input_tokens": tokens, "cached_input_tokens": 50, "output_tokens": tokens // 10}
    return {"type": "turn.completed", "usage": usage}


@pytest.mark.parametrize("totals", [(0.25,), (0.75, 4)], ids=["of the turn", "of the session"])
def test_claude_s_tokens_and_cost_are_counted_once(tmp_path, totals):
    first = [
        *("echo A banner", INIT, reply("a", type="thinking", thinking="Hm.")),
        *(use("a", "Bash", command="pytest -q"), use("a", "Grep", pattern="double")),
        gives("a-Grep", [{"type": "text", "text": "calc.py"}]),
        gives("a-Bash", "Exit code 2\n1 failed", is_error=True),
        *(reply("b", type="text", text="I ran pytest."), result("I ran pytest.", 2, 0.5)),
    ]
    edit = use("c", "Edit", file_path=str(tmp_path / "workspace/calc.py"), new_string="*")
    again = [INIT, edit, FIX, gives("c-Edit", "ok"), reply("d", type="text", text="Fixed.")]
    ran = playing(tmp_path, "claude", first, [*again, result("Fixed.", 2, *totals)])
    assert (ran.status, ran.result.output) == ("completed", "Fixed.")
    assert calls_of(ran) == [("run", 2), ("search", 0), ("edit_file", 0)]
    assert ("I ran pytest.", "supported") in claims_of(ran)
    assert author_of(ran, "calc.py") == "edit_file"
    usage = ran.result.usage
    assert (usage.model_calls, usage.input_tokens, usage.output_tokens) == (4, 400, 80)
    assert ran.result.cost == 0.75
    assert ran.nodes("ModelCall")[0]["reasoning"] == "Hm."


def test_a_session_that_is_gone_is_begun_anew(tmp_path):
    first = [INIT, f"test -e tried && {FIX}; touch tried", reply("a", type="text", text="Done.")]
    gone = {"type": "result", "subtype": "error_during_execution", "is_error": True}
    ran = playing(tmp_path, "claude", [*first, result("Done.", 1, 0.5)], [gone])
    assert ran.status == "completed"
    assert [turn["exitCode"] for turn in turns_of(ran)] == [0, 1, 0]
    assert ran.result.cost == 1


def test_a_subagent_cannot_vouch_for_its_agent(tmp_path):
    said = "The bridge opened in 1932."
    stream = [INIT, use("a", "Agent", prompt="When?"), gives("a-Agent", said), result(said, 1, 0)]
    ran = playing(tmp_path, "claude", stream, goal="When did the bridge open?", check=[])
    assert (ran.status, claims_of(ran)) == ("unverified", [(said, "unverifiable")])


def test_codex_s_calls_become_nodes(tmp_path):
    run = {"command": "/bin/zsh -lc 'ls -a'", "aggregated_output": "calc.py"}
    first = [
        *(
            THREAD,
            item("0", "reasoning", text="Hm."),
            item("1", "command_execution", "started", **run),
        ),
        item("1", "command_execution", exit_code=0, **run),
        *(item("2", "agent_message", text="I ran pytest."), turn_end(200)),
    ]
    changes = [{"path": "calc.py", "kind": "update"}, {"path": "new.txt", "kind": "add"}]
    again = [
        *(THREAD, f"{FIX}; touch new.txt", item("0", "file_change", changes=changes)),
        item("1", "mcp_tool_call", server="docs", tool="find", status="failed"),
        {"type": "error", "message": "Reconnecting... 1/5"},
        *(item("2", "agent_message", text="Fixed."), turn_end(500)),
    ]
    ran = playing(tmp_path, "codex", first, again)
    assert (ran.status, ran.result.output) == ("completed", "Fixed.")
    assert calls_of(ran) == [
        ("run", 0),
        ("edit_file", 0),
        ("write_file", 0),
        ("mcp__docs__find", 1),
    ]
    assert ("I ran pytest.", "contradicted") in claims_of(ran)
    assert (ran.result.usage.input_tokens, ran.result.usage.output_tokens) == (500, 50)
    assert author_of(ran, "calc.py") == "edit_file"


def test_a_budget_of_steps_stops_an_agent_in_mid_turn(tmp_path):
    calls = [item(n, "command_execution", command=f"echo {n}", exit_code=0) for n in "12345"]
    ran = playing(tmp_path, "codex", [THREAD, *calls, "sleep 600"], max_steps=3)
    assert (ran.status, ran.result.usage.model_calls) == ("failed", 3)
    assert "3 steps is spent" in ran.result.reason


def test_a_steer_ends_the_turn_and_the_session_goes_on_with_it(tmp_path):
    calls = [item(n, "command_execution", command=f"echo {n}", exit_code=0) for n in "12"]
    again = [THREAD, f"grep -q 'Use a star' && {FIX}", turn_end(10)]
    streams = PLAYER.format(streams=([THREAD, *calls, "sleep 600"], again))

    def steer(event):
        if event.text == "run echo 1":
            with Runtime(tmp_path / "workspace") as other:
                other.steer(event.task, "Use a star")

    ran = run_agent(tmp_path, agent=f"codex:{python_script(tmp_path, streams)}", on_event=steer)
    assert ran.status == "completed"
    assert len(ran.nodes("Verdict")) == 1


@pytest.mark.parametrize(
    ("protocol", "stream", "reason"),
    [
        ("claude", [result("Invalid key", 0, 0) | {"is_error": True}], "failed: Invalid key"),
        ("claude", [INIT, use("a", "Bash", command="ls"), "kill -9 $PPID"], "status 137 before"),
        ("claude", [{"type": "assistant", "message": {"content": [None, 5]}}, [1]], '"[1]"'),
        ("codex", [{"type": "turn.failed", "error": {"message": "No quota"}}], "failed: No quota"),
        ("codex", ["echo Out of luck >&2"], "Its last errors: Out of luck"),
        ("codex", ["yes"], "no answer in 1,000 lines"),
        ("codex", ["cat /dev/zero"], "a line of over 32 MB"),
        ("codex", ["printf '\\377\\033[2J{\"type\\n'"], "what its protocol does not allow"),
    ],
)
def test_a_broken_stream_fails_with_the_cause(tmp_path, protocol, stream, reason):
    ran = playing(tmp_path, protocol, stream)
    assert (ran.status, ran.result.resumable) == ("failed", True)
    assert reason in ran.result.reason
    assert all("endedAtTime" in call for call in ran.nodes("ToolCall"))


def test_silence_is_timed(tmp_path):
    ran = playing(tmp_path, "codex", ["sleep 600"], tool_timeout=0.3)
    assert "sent no message for 0.3 s (--tool-timeout)" in ran.result.reason
