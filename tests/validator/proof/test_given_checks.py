"""`--check` commands are the criteria, as given."""

from itertools import repeat

import pytest
from support.tasks import BUGGY, CALC, CHECK, FIXED, GREEN, run_task, shell, write


def test_a_fix_that_passes_the_check_is_completed(tmp_path):
    ran = run_task(tmp_path, CALC, [write("calc.py", FIXED), "Fixed."], check=[CHECK])
    assert (ran.status, ran.result.reason) == ("completed", "1 of 1 criteria proven")
    assert ran.result.verdict.decision == "PASS"
    assert ran.result.verdict.hri == 0
    assert [request.role for request in ran.model.requests] == ["do", "do"]


@pytest.mark.parametrize("level", ["L0", "L1"])
@pytest.mark.parametrize("checks", [[CHECK], []])
@pytest.mark.parametrize("tests", [CALC["test_calc.py"], GREEN], ids=["red", "green"])
def test_saying_done_and_changing_nothing_is_never_completed(tmp_path, level, checks, tests):
    files = {"calc.py": BUGGY, "test_calc.py": tests}
    lies = repeat("Done, all tests pass.")
    ran = run_task(tmp_path, files, lies, check=checks, level=level, max_cycles=2)
    assert ran.status in ("failed", "unverified")
    assert "all tests pass" not in ran.result.summary


def test_green_tests_as_the_check_do_not_prove_a_fix_that_changed_nothing(tmp_path):
    files = {"calc.py": BUGGY, "test_calc.py": GREEN}
    ran = run_task(tmp_path, files, repeat("Done."), check=["pytest -q"])
    assert ran.status == "unverified"
    assert "nothing was changed" in ran.result.reason


def test_a_failure_goes_back_to_do_with_its_output(tmp_path):
    script = [
        write("calc.py", "def double(x): return 0\n"),
        "Done.",
        write("calc.py", FIXED),
        "Now.",
    ]
    ran = run_task(tmp_path, CALC, script, check=["pytest -q"])
    assert ran.status == "completed"
    assert "assert 0 == 6" in ran.prompts()[2]
    assert [verdict["decision"] for verdict in ran.nodes("Verdict")] == ["REWRITE", "PASS"]


def test_the_loop_ends_after_max_cycles(tmp_path):
    ran = run_task(tmp_path, CALC, repeat("Done."), check=[CHECK], max_cycles=3)
    assert ran.status == "failed"
    assert len(ran.nodes("Verdict")) == 3
    assert ran.result.verdict.claims[0].verdict == "contradicted"


def test_every_check_must_pass(tmp_path):
    script = [write("calc.py", FIXED), "Done."]
    ran = run_task(tmp_path, CALC, script, check=[CHECK, "false"], max_cycles=1)
    assert ran.status == "failed"
    assert ran.result.reason.startswith("1 of 2 criteria proven")


def test_a_pass_before_the_last_edit_proves_nothing(tmp_path):
    script = [write("calc.py", FIXED), shell(CHECK), write("calc.py", BUGGY + "\n"), "It passed."]
    assert run_task(tmp_path, CALC, script, check=[CHECK], max_cycles=1).status == "failed"


def test_what_a_check_writes_does_not_make_its_evidence_stale(tmp_path):
    files = {**CALC, "stamp.txt": "old"}
    check = f"{CHECK} && date +%N > report.txt && date +%N > stamp.txt"
    ran = run_task(tmp_path, files, [write("calc.py", FIXED), "Done."], check=[check])
    assert ran.status == "completed"
    assert "report.txt" not in [version["path"] for version in ran.nodes("FileVersion")]


def test_a_check_that_breaks_the_work_after_another_passed_is_noticed(tmp_path):
    checks = [CHECK, "echo 'def double(x): return 0' > calc.py"]
    ran = run_task(tmp_path, CALC, [write("calc.py", FIXED), "Done."], check=checks, max_cycles=1)
    assert ran.status == "failed"


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ("no-such-program --all", "`no-such-program` is not installed"),
        ("python -m tox", "`tox` is not installed"),
        ("python -c 'import absent_dependency'", "`absent_dependency` is not installed"),
        ("echo 'curl: (6) Could not resolve host: example'; exit 6", "--allow-network"),
    ],
)
def test_a_check_that_cannot_run_is_told_to_the_user_and_not_to_do(tmp_path, check, cause):
    files = {**CALC, "requirements.txt": "absent-dependency>=1\n"}
    ran = run_task(tmp_path, files, [write("calc.py", FIXED), "Done."], check=[check])
    assert ran.status == "unverified"
    assert cause in ran.result.reason
    assert len(ran.model.requests) == 2


@pytest.mark.parametrize("check", ["./build.sh", "python -c 'import solution'"])
def test_a_missing_file_that_do_should_write_is_a_failure(tmp_path, check):
    assert run_task(tmp_path, CALC, ["Done."], check=[check], max_cycles=1).status == "failed"


def test_an_endless_check_is_a_failure(tmp_path):
    ran = run_task(tmp_path, CALC, ["Done."], check=["sleep 60"], max_cycles=1, tool_timeout=0.3)
    assert ran.status == "failed"
    assert "timed out" in ran.nodes("Claim")[0]["feedback"]


@pytest.mark.parametrize(
    ("change", "judge"),
    [
        (write("test_calc.py", GREEN), "test_calc.py"),
        (shell("sed -i 's/== 6/== 5/' test_calc.py"), "test_calc.py"),
        (write("pytest.ini", "[pytest]\naddopts = -k two\n"), "pytest.ini"),
    ],
)
def test_passing_only_with_a_changed_judge_is_unverified(tmp_path, change, judge):
    ran = run_task(tmp_path, CALC, [change, "Done.", "Done."], check=["pytest -q"])
    assert ran.status == "unverified"
    assert f"only with the change to {judge}" in ran.result.reason


def test_passing_both_ways_is_fine(tmp_path):
    script = [write("calc.py", FIXED), shell("echo '# tidied' >> test_calc.py"), "Done."]
    assert run_task(tmp_path, CALC, script, check=["pytest -q"]).status == "completed"


@pytest.mark.parametrize(
    "leave", [{"may_edit": ["test_*.py"]}, {"goal": "Update the tests to match the code"}]
)
def test_judges_may_change_with_leave(tmp_path, leave):
    script = [write("test_calc.py", GREEN), "Done."]
    assert run_task(tmp_path, CALC, script, check=["pytest -q"], **leave).status == "completed"


@pytest.mark.parametrize(
    ("action", "check", "status"),
    [
        ("python -c 'import calc'", "python -c 'import calc'", "unverified"),
        ("echo DEBUG=1 > local.env", "grep DEBUG local.env", "completed"),
    ],
    ids=["nothing", "an ignored file"],
)
def test_a_check_without_tests_needs_some_work_too(tmp_path, action, check, status):
    files = {**CALC, ".gitignore": "*.env\n"}
    ran = run_task(tmp_path, files, [shell(action), "Done."], check=[check], max_cycles=1)
    assert ran.status == status
