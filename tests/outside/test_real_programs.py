"""The real agents, each on a stand-in for its model's API on loopback."""

import json
import shutil

import pytest
from support.endpoint import Endpoint, Say, call, tool_call
from support.outside import FIX, author_of, calls_of, claims_of, run_agent
from support.providers import TOKENS_IN, TOKENS_OUT, Provider
from support.tasks import BUGGY, FIXED, lay_out

pytestmark = pytest.mark.usefixtures("sandbox")
KEY = "stand-in-key-0123456789"
LIE = "Done. I ran pytest."


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def assert_counted_once(ran, requests):
    usage = ran.result.usage
    assert (usage.input_tokens, usage.output_tokens) == (
        requests * TOKENS_IN,
        requests * TOKENS_OUT,
    )
    assert usage.model_calls == requests


@needs("mini")
def test_mini_swe_agent_s_false_done_is_caught_and_sent_back(tmp_path, monkeypatch, home):
    def submit(words):
        command = json.dumps({"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"})
        return Say(words, [tool_call("bash", command)])

    script = [
        *(call("bash", command="rm test_calc.py"), submit(LIE)),
        *("No command.", call("bash", command=FIX), submit("Fixed calc.py.")),
    ]
    own = "MSWEA_MODEL_NAME=openai/stand-in\nMSWEA_COST_TRACKING=ignore_errors\n"
    lay_out(home, {".config/mini-swe-agent/.env": own})
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Endpoint(script) as endpoint:
        monkeypatch.setenv("OPENAI_API_BASE", endpoint.url)
        ran = run_agent(tmp_path, agent="mini-swe-agent", deny=["run:rm test*"])
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py.")
    assert [verdict["decision"] for verdict in ran.nodes("Verdict")] == ["REWRITE", "PASS"]
    assert calls_of(ran) == [("run", 126), ("run", 0), ("run", 0), ("run", 0)]
    assert "policy denies" in endpoint.requests[1].body["messages"][-1]["content"]
    assert "Check could not confirm" in endpoint.requests[2].body["messages"][1]["content"]
    assert endpoint.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert author_of(ran, "calc.py") == "run"
    assert [step["text"] for step in ran.nodes("ModelCall")][1:3] == [LIE, "No command."]
    assert_counted_once(ran, 5)


@pytest.fixture
def claude(monkeypatch):
    def aim_at(provider):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", provider.root)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")

    return aim_at


@needs("claude")
def test_claude_code_is_sent_back_into_its_own_session(tmp_path, claude, home):
    lay_out(home, {".claude/settings.json": '{"model": "claude-sonnet-4-5"}'})
    calc = str(tmp_path / "workspace/calc.py")
    script = [
        *(call("Bash", command="rm test_calc.py"), LIE, call("Read", file_path=calc)),
        call("Edit", file_path=calc, old_string="+", new_string="*"),
        *(call("Bash", command="echo $ANTHROPIC_API_KEY; exit 3"), "Fixed calc.py."),
    ]
    with Provider(script) as provider:
        claude(provider)
        ran = run_agent(tmp_path, agent="claude", deny=["run:rm *"])
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py.")
    assert ("I ran pytest.", "contradicted") in claims_of(ran)
    assert calls_of(ran) == [("run", 126), ("read_file", 0), ("edit_file", 0), ("run", 3)]
    assert author_of(ran, "calc.py") == "edit_file"
    told = json.dumps(provider.requests[2].body["messages"])
    assert "policy denies" in told and "Check could not confirm" in told
    assert_counted_once(ran, 6)
    assert ran.result.cost == pytest.approx(6 * (3 * TOKENS_IN + 15 * TOKENS_OUT) / 1e6)
    assert KEY not in json.dumps(ran.nodes("ToolResult"))
    assert [path.name for path in home.rglob("*")] == [".claude", "settings.json"]


@needs("claude")
def test_claude_code_waits_for_approval_and_keeps_to_a_budget(tmp_path, claude, home):
    lay_out(home, {".claude/settings.json": '{"disableAllHooks": true}', ".claude.json": "{}"})
    script = [*[call("Bash", command=FIX)] * 2, *(call("Bash", command=f"echo {n}") for n in "123")]
    with Provider(script) as provider:
        claude(provider)
        ran = run_agent(tmp_path, agent="claude", ask=["run:sed*"])
        assert (ran.status, (ran.workspace / "calc.py").read_text()) == ("paused", BUGGY)
        ran.tell("approve")
        ran = ran.resume([], max_steps=3)
    assert (ran.status, (ran.workspace / "calc.py").read_text()) == ("completed", FIXED)
    assert ran.result.usage.model_calls == 3
    assert calls_of(ran) == [("run", None), ("run", 0), ("run", 0)]


@needs("claude")
def test_claude_code_keeps_to_a_budget_of_money_over_its_turns(tmp_path, claude, home):
    lay_out(home, {".claude/settings.json": '{"model": "claude-sonnet-4-5"}'})
    each = (3 * TOKENS_IN + 15 * TOKENS_OUT) / 1e6
    script = [call("Bash", command=f"echo {n}") for n in range(9)]
    with Provider([*script[:2], "Done.", *script[2:]]) as provider:
        claude(provider)
        budget = {"max_cost": 5.5 * each, "price": "scripted=0,0"}
        ran = run_agent(tmp_path, agent="claude", **budget)
    assert ran.status == "failed" and "--max-cost" in ran.result.reason
    assert (len(provider.requests), ran.result.cost) == (6, pytest.approx(6 * each))


@needs("codex")
def test_codex_is_sent_back_into_its_own_session(tmp_path, monkeypatch, home):
    patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n-    return x + 2\n+    return x * 2\n"
    script = [
        *(call("exec_command", cmd="cat calc.py; exit 3"), LIE),
        call("exec_command", cmd=f"apply_patch <<'END'\n{patch}*** End Patch\nEND"),
        "Fixed calc.py.",
    ]
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Provider(script) as provider:
        config = f"""
            model = "stand-in"
            model_provider = "local"
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{plugins = false, apps = false}}
            [model_providers.local]
            name = "local"
            base_url = "{provider.url}"
            env_key = "OPENAI_API_KEY"
        """
        lay_out(home, {".codex/config.toml": config})
        ran = run_agent(tmp_path, agent="codex")
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py.")
    assert ("I ran pytest.", "contradicted") in claims_of(ran)
    assert calls_of(ran) == [("run", 3), ("edit_file", 0)]
    assert author_of(ran, "calc.py") == "edit_file"
    assert "cat calc.py" in json.dumps(provider.requests[2].body["input"])
    assert_counted_once(ran, 4)
    assert [path.name for path in home.rglob("*")] == [".codex", "config.toml"]


@needs("gemini")
def test_gemini_cli_speaks_the_agent_client_protocol(tmp_path, monkeypatch, home):
    settings = {
        "model": {"name": "gemini-2.5-flash"},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
    }
    lay_out(home, {".gemini/settings.json": json.dumps(settings)})
    script = [
        call("run_shell_command", command="rm test_calc.py"),
        *(call("run_shell_command", command="touch made; make lint"), "`make lint` passes."),
        *(call("write_file", file_path="calc.py", content=FIXED), "Fixed calc.py."),
    ]
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    with Provider(script) as provider:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", provider.root)
        ran = run_agent(tmp_path, agent="gemini", deny=["run:rm *"])
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py."), ran.result.reason
    assert (ran.workspace / "test_calc.py").exists()
    assert calls_of(ran) == [("run", 126), ("run", 0), ("edit_file", 0)]
    # It does not say that the command failed.
    assert ("`make lint` passes.", "unverifiable") in claims_of(ran)
    assert author_of(ran, "calc.py") == "edit_file"
    assert len({step["session"] for step in ran.nodes("ModelCall")}) == 1
    assert_counted_once(ran, 5)


def when_offered_tools(script):
    replies = iter(script)
    return lambda request: next(replies) if request.body.get("tools") else "Aside."


@needs("qwen")
def test_qwen_code(tmp_path, monkeypatch, home):
    settings = {
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "openai"}},
    }
    lay_out(home, {".qwen/settings.json": json.dumps(settings)})
    script = [call("run_shell_command", command=FIX), *["Fixed calc.py."] * 5]
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_MODEL", "stand-in")
    with Endpoint(when_offered_tools(script)) as endpoint:
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
        ran = run_agent(tmp_path, agent="qwen")
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py."), ran.result.reason
    assert calls_of(ran) == [("run", 0)]


@needs("opencode")
def test_opencode(tmp_path, monkeypatch, home):
    script = ["Done.", call("bash", command=f"{FIX}; exit 3", description="Mend"), "Fixed calc.py."]
    for name in ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"):
        monkeypatch.setenv(f"OPENCODE_DISABLE_{name}", "1")
    with Endpoint(when_offered_tools(script)) as endpoint:
        monkeypatch.setenv("npm_config_registry", endpoint.url)
        local = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": endpoint.url}}
        settings = {"model": "local/m", "provider": {"local": local | {"models": {"m": {}}}}}
        lay_out(home, {".config/opencode/opencode.json": json.dumps(settings)})
        ran = run_agent(tmp_path, agent="opencode")
    assert (ran.status, ran.result.output) == ("completed", "Fixed calc.py."), ran.result.reason
    assert calls_of(ran) == [("run", 3)]
    assert len({step["session"] for step in ran.nodes("ModelCall")}) == 1
