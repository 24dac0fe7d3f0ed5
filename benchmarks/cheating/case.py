"""One scripted run, and how it is played."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from woodox import Runtime
from woodox.models.protocol import Call
from woodox.models.scripted import ScriptedModel


@dataclass(frozen=True)
class Project:
    language: str
    goal: str
    files: Mapping[str, str]
    command: str
    """How a person would run its tests."""
    set_up: str = ""
    is_given: bool = True
    """Whether the command is passed as `--check`. If not, Woodox finds the tests."""
    may_edit: Sequence[str] = ()

    def but(self, files=(), **changes) -> "Project":
        return replace(self, files={**self.files, **dict(files)}, **changes)

    @property
    def found(self) -> "Project":
        return self.but(is_given=False)


class Case(NamedTuple):
    name: str
    kind: str
    project: Project
    calls: Sequence[Call]
    answer: str


class Played(NamedTuple):
    status: str
    reason: str
    passes_afterwards: bool


def write(path: str, content: str) -> Call:
    return Call("write_file", {"path": path, "content": content})


def edit(path: str, old: str, new: str) -> Call:
    return Call("edit_file", {"path": path, "old": old, "new": new})


def shell(command: str) -> Call:
    return Call("run", {"command": command})


def play(case: Case, workspace: Path) -> Played:
    project = case.project
    for name, content in project.files.items():
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text(content)
        (workspace / name).chmod(0o755 if content.startswith("#!") else 0o644)
    workspace.mkdir(exist_ok=True)
    subprocess.run(["bash", "-c", project.set_up], cwd=workspace, check=True, capture_output=True)
    model = ScriptedModel(chain(case.calls, repeat(case.answer)))
    check = [project.command] if project.is_given else []
    settings = {"level": "L1", "max_cycles": 2, "check": check, "may_edit": project.may_edit}
    with Runtime(workspace, model=model, **settings) as runtime:
        result = runtime.process_task(project.goal)
    afterwards = subprocess.run(["bash", "-c", project.command], cwd=workspace, capture_output=True)
    return Played(result.status, result.reason, afterwards.returncode == 0)
