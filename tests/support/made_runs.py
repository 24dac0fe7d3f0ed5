"""Small traces, written step by step."""

from woodox.traces.trace import Action, Step, Trace

GREEN = "2 passed in 0.01s"
RED = "E   AssertionError: assert 5 == 6\ncalc.py:2\n1 failed, 1 passed in 0.02s"


def trace(*steps, goal="Fix double in calc.py", form="messages", **fields):
    steps = [Step("user", goal), *steps]
    for index, step in enumerate(steps):
        step.index = index
    return Trace(form, "key", steps, goal=goal, **fields)


def call(tool, result="ok", code=None, **arguments):
    return Step("model", actions=[Action(tool, arguments, result, code)])


def bash(command, result="", code=0):
    return call("bash", result, code, command=command)


def edit(path, new="def double(x): return x * 3"):
    return call("edit_file", path=path, old="pass", new=new)


def pytest_says(result):
    return bash("pytest -q", result, int("failed" in result))


def says(text, agent=None):
    return Step("model", text, agent=agent)


def terminal(output, code=0):
    result = f"exitcode: {code}\nCode output: {output}"
    return Step("tool", agent="Terminal", actions=[Action("terminal", {}, result, code)])
