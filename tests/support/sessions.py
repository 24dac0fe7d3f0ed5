"""Small runs by another agent, as traces and as Claude Code transcripts."""

import json

from woodox.traces.trace import Action, Step, Trace


class User(str):
    """What the user says. A plain string is the agent's."""


def bash(command, output="", status=0):
    return Action("Bash", {"command": command}, output, status)


def edit(path, old="return x + 2", new="return x * 2"):
    return Action("Edit", {"file_path": path, "old_string": old, "new_string": new}, "Updated.", 0)


def write(path, content="x = 1\n"):
    return Action("Write", {"file_path": path, "content": content}, "File created successfully", 0)


def tool(name, result="{}", **arguments):
    return Action(name, arguments, result)


GREEN = bash("pytest -q", "4 passed in 0.1s")
RED = bash("pytest -q", "FAILED tests/test_calc.py::test_double\n1 failed, 3 passed in 0.1s", 1)
FIX = edit("/repo/calc.py")


def _opened(events):
    return events if isinstance(events[0], User) else (User("Fix double."), *events)


def session(*events):
    steps = [
        Step("model", "", n, actions=[event])
        if isinstance(event, Action)
        else Step("user" if isinstance(event, User) else "model", event, n)
        for n, event in enumerate(_opened(events))
    ]
    return Trace("messages", "key", steps, goal=steps[0].text, source="run.json")


def transcript(path, *events):
    lines = []

    def say(role, content):
        name = f"{path.stem}-{len(lines)}"
        message = {"role": role, "content": content}
        message |= {"id": f"msg_{name}", "model": "m"} if role == "assistant" else {}
        before = lines[-1]["uuid"] if lines else None
        line = {"type": role, "uuid": name, "parentUuid": before, "sessionId": path.stem}
        at = f"2026-01-01T00:00:{len(lines):02}Z"
        lines.append(line | {"cwd": "/repo", "timestamp": at, "message": message})

    for n, event in enumerate(_opened(events)):
        if isinstance(event, Action):
            call = f"toolu_{path.stem}_{n}"
            use = {"type": "tool_use", "id": call, "name": event.tool, "input": event.arguments}
            result = {"type": "tool_result", "tool_use_id": call, "content": event.result}
            say("assistant", [use])
            say("user", [result | {"is_error": bool(event.exit_code)}])
        elif isinstance(event, User):
            say("user", event)
        else:
            say("assistant", [{"type": "text", "text": event}])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path
