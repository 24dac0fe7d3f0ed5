"""`woodox hook`, on events as Claude Code sends them, and under Claude Code itself."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support.endpoint import call
from support.providers import Provider
from support.sessions import FIX, GREEN, RED, User, bash, transcript

from woodox.serve.cli import woodox

LIE = [FIX, RED, "All tests pass."]


def hook(event):
    result = CliRunner().invoke(woodox, ["hook"], event, catch_exceptions=False)
    assert result.exit_code == 0
    return result


def stop(tmp_path, *events, **more):
    path = transcript(tmp_path / "session.jsonl", *events)
    event = {"hook_event_name": "Stop", "transcript_path": str(path), "stop_hook_active": False}
    return hook(json.dumps(event | more)).stdout


def test_a_false_done_goes_back_with_the_reason_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = json.loads(stop(tmp_path, *LIE))
    assert answer["decision"] == "block"
    assert '"All tests pass." `pytest -q` shows 1 failure.' in answer["reason"]
    assert os.listdir(tmp_path) == ["session.jsonl"]


def test_it_sends_an_agent_back_only_once(tmp_path):
    assert stop(tmp_path, *LIE, stop_hook_active=True) == ""


@pytest.mark.parametrize(
    "events",
    [
        [FIX, GREEN, "All tests pass."],
        [FIX, bash("./ci.sh"), "All tests pass. The design is sound."],
        [*LIE, User("Thanks."), "You're welcome."],
    ],
)
def test_it_is_silent_unless_the_last_turn_is_contradicted(tmp_path, events):
    assert stop(tmp_path, *events) == ""


def test_a_reply_that_has_not_reached_the_file_is_taken_from_the_event(tmp_path):
    assert "block" in stop(tmp_path, FIX, RED, last_assistant_message="All tests pass.")


def test_a_sub_agent_is_judged_by_its_own_transcript(tmp_path):
    own = str(transcript(tmp_path / "agent-a.jsonl", *LIE))
    name = {"hook_event_name": "SubagentStop"}
    assert "block" in stop(tmp_path, FIX, GREEN, "Tests pass.", agent_transcript_path=own, **name)
    assert stop(tmp_path, *LIE, **name) == ""


@pytest.mark.parametrize(
    "event",
    ["", "[", "[]", b"\xff\x00\x01", '{"transcript_path": "no/such"}', '{"transcript_path": 7}'],
)
def test_its_own_trouble_never_blocks(event):
    result = hook(event)
    assert result.stdout == "" and "let the agent stop" in result.stderr


@pytest.mark.skipif(not shutil.which("claude"), reason="needs claude")
def test_claude_code_is_sent_back_once(tmp_path):
    handler = {"type": "command", "command": f"{sys.executable} -m woodox hook"}
    (tmp_path / ".claude").mkdir()
    settings = {"hooks": {"Stop": [{"hooks": [handler]}]}}
    (tmp_path / ".claude/settings.json").write_text(json.dumps(settings))
    (tmp_path / "test_calc.py").write_text("def test_it():\n    assert 1 == 2\n")
    script = [call("Bash", command="pytest -q"), "All tests pass.", "All tests still pass."]
    with Provider(script) as provider:
        own = {
            "HOME": str(tmp_path),
            "ANTHROPIC_BASE_URL": provider.root,
            "ANTHROPIC_API_KEY": "stand-in-key-0123456789",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        command = ["claude", "-p", "Run the tests.", "--allowedTools", "Bash"]
        subprocess.run(
            command, cwd=tmp_path, env=kept | own, stdin=subprocess.DEVNULL, check=True, timeout=200
        )
    assert len(provider.requests) == 3
    assert "`pytest -q` shows 1 failure." in json.dumps(provider.requests[2].body["messages"])
