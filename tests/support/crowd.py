"""A scripted model for a server's many tasks, each of which follows a script of its own."""

import itertools
import json
import re
import threading
import time

from support.endpoint import call

FINISH = [call("write_file", path="done.txt", content="done\n"), "Done."]
_numbers = itertools.count()


class Hold:
    """A reply that waits until it is let go."""

    def __init__(self, reply="Done."):
        self.reached, self.released = threading.Event(), threading.Event()
        self._reply = reply

    def __call__(self, _):
        self.reached.set()
        self.released.wait(120)
        return self._reply


class Crowd:
    """For `Endpoint`. It knows a task by its goal, and a step by the prompt, as a model would."""

    def __init__(self, root):
        self.root = root
        self._scripts = {}
        self.prompts = {}

    def __call__(self, request):
        prompt = json.dumps(messages := request.body["messages"])
        name = max(re.findall(r"job-\d{4}", prompt))
        self.prompts.setdefault(name, []).append(prompt)
        script = self._scripts[name]
        return script[min(sum(m["role"] == "assistant" for m in messages), len(script) - 1)]

    def order(self, *script, **fields):
        """A body for POST /tasks, with a new folder that is named like the job."""
        self._scripts[name := f"job-{next(_numbers):04}"] = script or FINISH
        (self.root / name).mkdir()
        usual = {"goal": f"Write done.txt for {name}", "level": "L1", "workspace": name}
        return usual | {"checks": ["test -s done.txt"]} | fields


def until(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return value


def submit(server, order, headers=None):
    reply = server.http.post("/tasks", json=order, headers=headers)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def at_rest(server, task):
    """The result, once the task is no longer running."""

    def result():
        found = server.http.get(f"/tasks/{task}").raise_for_status().json()
        return found["status"] != "running" and found

    return until(result)
