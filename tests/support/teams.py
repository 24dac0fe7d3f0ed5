"""Whole runs in which each part has a script of its own."""

import json
import threading

from support.tasks import Ran, lay_out

from woodox import Runtime
from woodox.memory.store import Store
from woodox.models.scripted import ScriptedModel


class Scripts(ScriptedModel):
    """By part. "" is the task itself."""

    def __init__(self, scripts, *, is_small=False):
        super().__init__([], is_small=is_small)
        self._models = {part: ScriptedModel(script) for part, script in scripts.items()}

    def complete(self, request):
        self.requests.append(request)
        return self._models.get(request.part, ScriptedModel([])).complete(request)


class TeamRan(Ran):
    def steps(self):
        return {step["name"]: step for step in self.nodes("Step") if "subtask" in step}

    def dispositions(self):
        return {name: step.get("disposition") for name, step in self.steps().items()}

    def part(self, name):
        with Runtime(self.workspace) as runtime:
            result = runtime.result(self.steps()[name]["subtask"])
        return TeamRan(result, self.model, self.workspace)

    def prompts_of(self, part):
        requests = (request for request in self.model.requests if request.part == part)
        return ["\n".join(m["content"] or "" for m in request.messages) for request in requests]

    def resume(self, scripts, **settings):
        with Runtime(self.workspace, model=(model := Scripts(scripts))) as runtime:
            return TeamRan(runtime.resume(self.result.task, **settings), model, self.workspace)

    def read(self, path):
        return (self.workspace / path).read_text()

    def leftovers(self):
        return list(Store(self.workspace / ".woodox").live.glob("*"))


def run_team(folder, files, scripts, job, *, small=False, **settings):
    """`job` is a goal, or a workflow as a dict."""
    workspace, model = lay_out(folder / "workspace", files), Scripts(scripts, is_small=small)
    with Runtime(workspace, model=model, entailment_model="none", **settings) as runtime:
        run = runtime.process_task if isinstance(job, str) else runtime.run_workflow
        return TeamRan(run(job), model, workspace)


def workflow(*steps, checks=("true",)):
    return {"goal": "Add the files", "checks": list(checks), "steps": list(steps)}


def step(id, *checks, **more):
    return {"id": id, "goal": f"Add {id}", "checks": list(checks), **more}


def dag(*steps):
    """Plan's reply at L3."""
    usual = {"needs": [], "criteria": ["C1"], "check": ""}
    return json.dumps({"steps": [usual | each for each in steps]})


def together(count):
    """A line of script that is said only once `count` parts have come to it."""
    barrier = threading.Barrier(count, timeout=30)
    return lambda line: lambda request: (barrier.wait(), line)[1]
