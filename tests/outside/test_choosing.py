import pytest
from support.outside import run_agent

from woodox import UsageError
from woodox.agents.outside.choosing import agent_for, demand_agent
from woodox.settings.schema import Settings


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"agent": "clod"}, "no agent called 'clod'. Give one of claude, codex"),
        ({"agent": "acp:"}, "has no command"),
        ({"agent": "acp:say 'half"}, "cannot be read"),
        ({"agent": "acp:no-such-agent --acp"}, "`no-such-agent` is not installed"),
        ({"agent": "codex:./codex"}, "npm install -g @openai/codex"),
        ({"agent_command": "X=1 no-such-agent; true"}, "`no-such-agent` is not installed"),
        ({"agent_command": "./calc.py"}, "cannot be run"),
        ({"agent_command": "true", "agent": "claude"}, "Give only one"),
        ({"agent_command": "true", "max_cost": 1}, "Give --price"),
        ({"agent": "a", "agents": {"a": {"protocol": "acp"}}}, "has no command"),
        ({"agent": "a", "agents": {"a": {"comand": "true"}}}, "`comand` is not one of"),
        ({"agent": "a", "agents": {"a": {"env": {"KEY": "x"}}}}, "holds no values"),
        ({"agent": "a", "agents": {"a": {"paths": ["here"]}}}, "starts with / or ~/"),
    ],
)
def test_what_cannot_start_is_refused_before_anything_is_stored(tmp_path, settings, cause):
    with pytest.raises(UsageError, match=cause):
        run_agent(tmp_path, **settings)
    assert not (tmp_path / "workspace/.woodox").exists()


@pytest.mark.parametrize(
    "command",
    [
        "cd src && x",
        "for n in 1; do x; done",
        "(x)",
        "$AGENT",
        "PATH=/a x",
        "f() { :; }",
        "# a\ntrue",
    ],
)
def test_a_shell_s_own_words_are_no_missing_program(tmp_path, command):
    settings = Settings(agent_command=command)
    demand_agent(settings, tmp_path)
    assert agent_for(settings).command == command


def test_a_table_with_a_preset_s_protocol_builds_on_the_preset():
    table = {"Protocol": "claude", "command": "claude --model opus", "env": ["AWS_*"]}
    agent = agent_for(Settings(agent="Opus", agents={"opus": table}))
    assert (agent.protocol, agent.command) == ("claude", "claude --model opus")
    assert {"ANTHROPIC_*", "AWS_*"} <= {*agent.env} and "OPENAI_*" not in agent.env


def test_a_flag_outranks_the_agent_that_a_task_began_with(tmp_path):
    settings = Settings.load(tmp_path, {"agent_command": "true"}, kept={"agent": "claude"})
    assert agent_for(settings).command == "true"
