import re
from datetime import UTC, datetime, timedelta

import pytest
from support.governed import GIVE_UP, advice, guards, make_calls, read
from support.tasks import BUGGY, CHECK, FIXED, lay_out, run_task, shell, write

from woodox import Runtime, UsageError, tool
from woodox.agents.governance.frame_guard import FrameGuard
from woodox.agents.governance.scope import Scope
from woodox.models.protocol import Call
from woodox.models.scripted import ScriptedModel
from woodox.settings.schema import Settings

FILES = {"calc.py": BUGGY, "notes.md": "old\n", "src/a/x.py": "x\n", "src/b/y.py": "y\n"}


def contents(ran):
    files = (p for p in ran.workspace.rglob("*") if p.is_file())
    names = (str(file.relative_to(ran.workspace)) for file in files)
    kept = (name for name in names if not re.search(r"\.woodox|__pycache__", name))
    return {name: (ran.workspace / name).read_text() for name in kept}


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        ("src", "src/a.py src/b/c", "lib/src/a.py srcs/a.py a.py"),
        ("./src/", "src/a.py", "a.py"),
        ("*.py", "a.py src/b/c.py", "a.pyi src/a.md"),
        ("src/*.py", "src/a.py", "src/b/c.py a.py"),
        ("src/**/*.py docs", "src/a.py src/b/c.py docs/x", "src/a.md"),
        ("app/[id]", "app/[id]/page.tsx", "app/page.tsx"),
        ("!*.lock !src/gen", "a.py src/a.py", "uv.lock web/yarn.lock src/gen/a.py"),
        ("!src/gen src", "src/a.py", "src/gen/a.py a.py"),
        (".", "a.py src/a.py", ""),
    ],
)
def test_globs(globs, inside, outside):
    paths = [*inside.split(), *outside.split()]
    assert list(filter(Scope(globs.split()).allows, paths)) == inside.split()


def test_file_tools_keep_to_the_scope_also_through_a_link(tmp_path):
    (lay_out(tmp_path / "workspace", FILES) / "src/a/link").symlink_to("../../notes.md")
    outside = ["notes.md", "src/a/../b/y.py", "src/a/link", "new.py"]
    calls = [write(path, "new\n") for path in [*outside, "src/a/deep/new.py"]]
    ran = make_calls(tmp_path, {}, calls, scope="src/a")
    assert guards(ran) == ["frame"] * 4 + [None]
    assert contents(ran) == FILES | {"src/a/link": "old\n", "src/a/deep/new.py": "new\n"}
    assert "You may change only: src/a" in ran.prompts()[0]
    assert "Refused: The task may change only src/a. notes.md may not" in ran.prompts()[1]


def test_the_kernel_stops_a_command_at_the_scope(tmp_path, sandbox):
    files = FILES | {".gitignore": ".env\nbuild/\n", ".env": "A=1\n"}
    stopped = [
        "echo 1 > notes.md",
        "rm src/b/y.py",
        "touch src/b/out/z",
        "echo 1 > .env",
        "mv src t",
    ]
    allowed = "echo new > src/a/x.py && mkdir build && echo 1 > build/out"
    (opened := tmp_path / "workspace/src/b/out").mkdir(parents=True)
    calls = map(shell, [*stopped, allowed])
    ran = make_calls(tmp_path, files, calls, scope="src/a", allow_path=opened)
    assert [c["exitCode"] for c in ran.nodes("ToolCall")][:6] == [1, 1, 1, 1, 1, 0]
    assert contents(ran) == files | {"src/a/x.py": "new\n", "build/out": "1\n"}
    assert "[frame] The task may change only src/a. All else is read-only." in advice(ran)


@pytest.mark.parametrize("kind", ["sandbox", "no_sandbox"])
def test_what_the_kernel_lets_by_is_put_back(tmp_path, kind, request):
    request.getfixturevalue(kind)
    command = "echo new > src/a/x.py; mkdir d; echo 1 > d/new; echo 1 >> notes.md; rm -r src/b; pwd"
    ran = make_calls(tmp_path, FILES, [shell(command)], scope="src/a")
    assert guards(ran) == ["frame"]
    assert contents(ran) == FILES | {"src/a/x.py": "new\n"}
    assert not (ran.workspace / "d").exists()
    assert re.search(r"(?s)Put back as they were: d/new.*exit 0:.*/workspace\n", ran.prompts()[1])


@pytest.mark.parametrize("kind", ["sandbox", "no_sandbox"])
def test_read_only(tmp_path, kind, request):
    request.getfixturevalue(kind)
    calls = [write("calc.py", FIXED), shell("echo 1 > new; rm notes.md"), shell("cat calc.py")]
    ran = make_calls(tmp_path, FILES, calls, access="Read_Only")
    assert guards(ran) == ["frame", None if kind == "sandbox" else "frame", None]
    assert contents(ran) == FILES
    assert "write_file" not in [each["name"] for each in ran.model.requests[0].tools]
    assert "Your access is read-only" in ran.prompts()[0]


def test_a_tool_of_the_users_is_held_to_the_scope_and_their_own_edit_is_kept(tmp_path):
    notes = tmp_path / "workspace/notes.md"

    @tool
    def scribble():
        notes.write_text("the tool's\n")

    def user_edits(_):
        notes.write_text("the user's\n")
        return Call("scribble", {})

    script = [user_edits, write("calc.py", FIXED), "Done."]
    ran = run_task(tmp_path, FILES, script, check=CHECK, scope="*.py", tools=[scribble])
    assert (guards(ran), notes.read_text()) == (["frame", None], "the user's\n")
    assert ran.status == "completed"


def test_an_edit_by_the_user_while_a_command_runs_is_not_dos(tmp_path, sandbox, monkeypatch):
    from woodox.tools import shell as module

    def run_process(*arguments, real=module.run_process):
        if "sed" in arguments[0][-1]:
            (tmp_path / "workspace/notes.md").write_text("the user's\n")
        return real(*arguments)

    monkeypatch.setattr(module, "run_process", run_process)
    script = [shell("sed -i 's/+/*/' calc.py"), "Done."]
    ran = run_task(tmp_path, FILES, script, check=CHECK, scope="calc.py")
    assert (ran.status, contents(ran)["notes.md"]) == ("completed", "the user's\n")


def test_check_sends_back_a_change_that_passed_no_guard(tmp_path, no_sandbox, monkeypatch):
    """As an outside agent's does."""
    monkeypatch.setattr(FrameGuard, "after", lambda *_: None)
    script = [write("calc.py", FIXED), shell("echo 1 >> notes.md; touch new"), "Done."]
    ran = run_task(tmp_path, FILES, script, check=CHECK, scope="calc.py", max_cycles=1)
    assert ran.status == "failed"
    assert "The work also changed new, notes.md." in ran.result.reason
    ran = ran.resume([write("notes.md", "old\n"), shell("rm new"), "Done."], max_cycles=2)
    assert "Take those changes back" in ran.prompts()[0]
    assert ran.status == "completed"


def test_a_forbidden_tool_is_not_offered_and_is_refused(tmp_path):
    script = [shell("touch made"), write("calc.py", FIXED), "Done."]
    ran = run_task(tmp_path, FILES, script, check=CHECK, forbid=["run", "delegate"])
    assert (guards(ran), ran.status) == (["frame", None], "completed")
    assert "made" not in contents(ran)
    assert "run" not in [each["name"] for each in ran.model.requests[0].tools]
    assert "You may not use these tools: delegate, run" in ran.prompts()[0]


def test_limits_in_the_goal_are_enforced_and_a_flag_on_resuming_beats_them(tmp_path):
    goal = "Fix double. Don't change anything outside src/, and do not run any commands."
    script = [write("calc.py", FIXED), shell("true")]
    ran = run_task(tmp_path, FILES, script, goal, check=CHECK, max_steps=2)
    assert guards(ran) == ["frame", "frame"]
    ran = ran.resume([write("calc.py", FIXED), shell("true"), "Done."], scope=".", max_steps=9)
    assert (guards(ran)[2:], ran.status) == ([None, "frame"], "completed")


def test_a_led_model_is_shown_a_file_within_the_scope(tmp_path):
    files = {"calc.py": "from core import double\n", "core.py": BUGGY}
    script = [f"```python\n{FIXED}```"]
    goal = "Fix double in calc.py"
    ran = run_task(tmp_path, files, script, goal, small=True, check=CHECK, scope="core.py")
    assert (ran.status, contents(ran)["core.py"]) == ("completed", FIXED)


def test_the_deadline_stops_a_task_until_it_is_given_a_later_one(tmp_path, monkeypatch):
    deadline = datetime.now(UTC) + timedelta(hours=1)

    def time_passes(request):
        assert 3000 < request.seconds <= 3600
        monkeypatch.setattr("woodox.runtime.watch.budgets.now", lambda: deadline)
        return read("calc.py")

    ran = run_task(tmp_path, FILES, [time_passes], deadline=deadline, max_seconds=1e5, check=CHECK)
    assert (ran.status, ran.result.reason[:24]) == ("failed", "The deadline has passed.")
    assert datetime.fromisoformat(ran.nodes("Frame")[0]["when"]) == deadline
    with pytest.raises(UsageError, match="later --deadline"):
        ran.resume([GIVE_UP])
    later = (deadline + timedelta(hours=1)).isoformat()
    assert ran.resume([write("calc.py", FIXED), "Done."], deadline=later).status == "completed"


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("2040-01-31T17:30+01:00", "2040-01-31T16:30+00:00"),
        (" 2040-01-31 17:30z", "2040-01-31T17:30+00:00"),
        ("2040-01-31 17:30", "2040-01-31T17:30"),
        ("9:05", f"{datetime.now():%F}T09:05"),
    ],
)
def test_deadlines_as_people_write_them(tmp_path, given, meant):
    deadline = Settings.load(tmp_path, {"deadline": given}).deadline
    assert deadline == datetime.fromisoformat(meant).astimezone()


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("deadline", "2001-01-01T00:00", "has passed"),
        ("deadline", "2040-01-31", "such as 17:30"),
        ("deadline", "25:00", "such as 17:30"),
        ("deadline", 600, "such as 17:30"),
        ("access", "write", "read-only"),
        ("scope", "../other", "within the workspace"),
        ("scope", "/etc", "within the workspace"),
        ("scope", "!", "within the workspace"),
        ("scope", "*.{js,ts}", "braces"),
        ("forbid", "bash", "can be barred: read_file"),
        ("forbid", "give_up", "can be barred"),
        ("article", "No deploys. [deny kubectl*]", "deny TOOL:GLOB"),
        ("article", "x" * 501, "500 characters"),
        ("methodology", "tdd=strict", "reproduce, read-first, find-cause"),
        ("methodology", "reproduce", "advise|strict|off"),
    ],
)
def test_a_bad_limit_is_refused_before_anything_is_stored(tmp_path, setting, value, words):
    runtime = Runtime(tmp_path, model=ScriptedModel([]))
    with runtime, pytest.raises(UsageError, match=re.escape(words)):
        runtime.process_task("Fix it", **{setting: value})
    assert not list(tmp_path.iterdir())
