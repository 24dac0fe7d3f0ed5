"""The frame, the constitution and the methodology gates, in a part's copy of the workspace."""

from support.governed import GIVE_UP, guards, read
from support.tasks import BUGGY, CHECK, FIXED, shell, write
from support.teams import dag, run_team, step, workflow

from woodox.models.protocol import Call

FILES = {"calc.py": BUGGY, "notes.md": "Mine."}
MENDS = [write("calc.py", FIXED), "Done."]


def planned(tmp_path, check, **settings):
    scripts = {"": [dag({"id": "a", "goal": "Fix calc", "check": check})], "a": MENDS}
    settings = {"level": "L3", "check": [CHECK], "max_cycles": 1, **settings}
    return run_team(tmp_path, FILES, scripts, "Fix double", **settings)


def test_every_limit_holds_in_a_part(tmp_path, sandbox):
    root = tmp_path / "workspace"
    calls = {
        "frame": write(f"{root}/notes.md", ""),
        "constitution": write(f"{root}/src/a.tf", ""),
        "read-first": write(f"{root}/calc.py", FIXED),
    }
    strays = shell("echo x >> notes.md; echo x > new.md; mkdir src; echo x > src/a")
    script = [*calls.values(), strays, read(f"{root}/calc.py"), *MENDS]
    limits = {
        "scope": ["calc.py", "src"],
        "article": "No. [deny write_file:src/*.tf]",
        "methodology": "read-first=strict",
    }
    ran = run_team(tmp_path, FILES, {"a": script}, workflow(step("a", CHECK)), **limits)
    assert guards(ran.part("a")) == [*calls, "frame", None, None]
    assert (ran.status, ran.read("notes.md"), ran.read("src/a")) == ("completed", "Mine.", "x\n")
    assert not (root / "new.md").exists()


def test_a_check_that_a_model_wrote_is_under_the_constitution(tmp_path):
    ran = planned(tmp_path, "make deploy", article="Never deploy. [deny run:make deploy*]")
    assert ran.status == "failed" and "The constitution says" in ran.result.reason


def test_a_check_that_a_model_wrote_cannot_write_beyond_the_frame(tmp_path, sandbox):
    ran = planned(tmp_path, "! echo x >> notes.md", scope="calc.py")
    assert (ran.status, ran.read("notes.md")) == ("completed", "Mine.")


def test_where_commands_are_forbidden_only_the_users_check_runs(tmp_path):
    ran = planned(tmp_path, "touch ran", forbid="run")
    assert ran.status == "completed" and set(ran.part("a").commands()) == {CHECK}


def test_a_job_cannot_bring_a_command_as_its_check(tmp_path):
    job = Call("delegate", {"goal": "Fix calc", "checks": ["touch ran"]})
    one = '{"steps": [{"goal": "Mend.", "criteria": ["C1"]}]}'
    scripts = {"": [one, job, GIVE_UP], "job-1": [one, *MENDS]}
    ran = run_team(tmp_path, FILES, scripts, "Fix double", level="L5", check=CHECK, forbid="run")
    assert {node["guard"] for node in ran.part("job-1").nodes("Refusal")} == {"frame"}
    assert not (ran.workspace / "ran").exists()
