import pytest
from support.governed import GIVE_UP, advice, guards, make_calls, read
from support.tasks import CALC, CHECK, FIXED, run_task, shell, write

FAIL = shell("test -e never")


def attempt(number):
    return write("calc.py", f"def double(x):\n    return x + {number}\n")


def test_advice_comes_with_the_result_and_costs_no_model_call(tmp_path):
    ran = run_task(tmp_path, CALC, [write("calc.py", FIXED), "Done."], check=CHECK)
    assert (ran.status, len(ran.model.requests)) == ("completed", 2)
    assert [text.split()[0] for text in advice(ran)] == ["[reproduce]", "[read-first]"]
    last = ran.model.requests[1].messages[-1]
    assert last["role"] == "tool"
    assert all(text in last["content"] for text in advice(ran))
    assert "Wrote calc.py." in [node["text"] for node in ran.nodes("ToolResult")]


def test_advice_is_not_repeated_endlessly_even_after_a_resume(tmp_path):
    files = {f"m{number}.py": "" for number in range(6)}
    writes = [write(name, "x = 1\n") for name in files]
    ran = run_task(tmp_path, files, writes[:2], check="false", max_steps=2)
    said = advice(ran.resume([*writes[2:], GIVE_UP], max_steps=20))
    assert [text.split()[0] for text in said] == ["[reproduce]", *["[read-first]"] * 3]


@pytest.mark.parametrize(
    ("calls", "goal"),
    [
        ([shell("cat calc.py"), FAIL, attempt(5), attempt(6)], "Fix double"),
        ([read("./calc.py"), attempt(5)], "Add a triple function"),
        ([write("new.py", ""), read("test_calc.py"), write("test_calc.py", "")], "Fix double"),
    ],
)
def test_good_practice_meets_no_gate(tmp_path, calls, goal):
    ran = make_calls(tmp_path, CALC, calls, goal, methodology="strict")
    assert (set(guards(ran)), advice(ran)) == ({None}, [])


def test_strict_gates_refuse_until_they_are_satisfied_and_remember_on_resuming(tmp_path):
    steps = [
        (shell("ls"), None),
        (attempt(5), "reproduce"),
        (FAIL, None),
        (attempt(5), "read-first"),
        (shell("sed -i s/2/5/ calc.py"), "read-first"),
        (read("calc.py"), None),
        *[(attempt(5), None), (FAIL, None), (attempt(6), None), (FAIL, None)],
    ]
    later = [
        (attempt(7), "find-cause"),
        (FAIL, None),
        (attempt(7), "find-cause"),
        (read("test_calc.py"), None),
        (attempt(7), None),
    ]
    settings = {"check": CHECK, "methodology": "strict", "max_steps": len(steps), "max_cycles": 9}
    ran = run_task(tmp_path, CALC, [call for call, _ in steps], **settings)
    assert "[find-cause] 2 fixes have failed." in advice(ran)[0]
    ran = ran.resume([*(call for call, _ in later), GIVE_UP], max_steps=50)
    assert guards(ran) == [guard for _, guard in [*steps, *later]]


def test_fixes_that_check_sends_back_count_as_failed(tmp_path):
    calls = [attempt(5), "Done.", attempt(6), "Done.", attempt(7)]
    ran = make_calls(tmp_path, CALC, calls, check=CHECK, methodology="off,find-cause=strict")
    assert (guards(ran), advice(ran)) == ([None, None, "find-cause"], [])


@pytest.mark.parametrize(
    "limit", [{"forbid": ["run", "read_file"]}, {"deny": ["run", "read_file"]}]
)
def test_a_gate_asks_for_nothing_that_the_user_bars(tmp_path, limit):
    calls = [FAIL, read("calc.py"), attempt(5)]
    assert guards(make_calls(tmp_path, CALC, calls, methodology="strict", **limit))[2] is None


def test_a_led_model_satisfies_strict_gates(tmp_path):
    bodies = ["x + 5", "x + 6", "x + 7", "x * 2"]
    script = [f"```python\ndef double(x):\n    return {body}\n```" for body in bodies]
    ran = run_task(tmp_path, CALC, script, small=True, check=CHECK, methodology="strict")
    assert (ran.status, set(guards(ran)), len(ran.model.requests)) == ("completed", {None}, 4)
