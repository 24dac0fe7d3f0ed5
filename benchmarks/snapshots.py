"""What versioning a step costs, beside `git status` in the same workspace and the same run."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from woodox.agents.versions import Versions
from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Task, ToolCall

FILES = 50_000
ROUNDS = 40
LONG_RUN = 2000
_NUMBERS = count()


def git(workspace: Path, *arguments: str) -> None:
    settings = ("user.name=Bench", "user.email=bench@example.invalid", "gc.auto=0")
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(command, cwd=workspace, env=environment, check=True, capture_output=True)


def milliseconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - began)


def path_of(number: int) -> str:
    return f"package{number // 1000}/module{number // 20 % 50}/file{number % 20}.py"


class Run:
    def __init__(self, folder: Path, files: int, lines: int) -> None:
        self.workspace, self.store = folder / "workspace", Store(folder / "store")
        for number in range(files):
            (file := self.workspace / path_of(number)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(f"value_{n} = {n * number}\n" for n in range(lines)))
        for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            git(self.workspace, *command)
        task = Task(goal="Edit", workspace=str(self.workspace), level="L1")
        self.graph = TaskGraph(self.store.open_log(create=True), task)
        began = time.perf_counter()
        self.versions = Versions(self.graph, self.store, folder / "scratch")
        self.start_seconds = time.perf_counter() - began

    def step(self, tool: str, path: str) -> float:
        """The time of `before` and `after`, which includes logging the snapshot."""
        arguments = {"command": "..."} if tool == "run" else {"path": path}
        taken = milliseconds(self.versions.before, tool, arguments)
        call = self.graph.add(ToolCall(role="do", tool=tool, arguments="{}")).iri
        with (self.workspace / path).open("a") as file:
            file.write(f"added = {next(_NUMBERS)}\n")
        taken += milliseconds(self.versions.after, tool, arguments, call)
        assert self.versions.latest.was_generated_by == call
        return taken

    def megabytes(self) -> float:
        return sum(file.stat().st_blocks * 512 for file in self.store.snapshots.rglob("*")) / 1e6


def beside_git_status(run: Run, label: str, rounds: int) -> None:
    actions: dict[str, Callable[[int], float]] = {
        "git status": lambda _: milliseconds(git, run.workspace, "status"),
        "shell step, edits a file": lambda n: run.step("run", path_of(n)),
        "shell step, adds a file": lambda n: run.step("run", f"{path_of(n)}.shell"),
        "file tool, edits a file": lambda n: run.step("edit_file", path_of(n)),
        "file tool, adds a file": lambda n: run.step("write_file", f"{path_of(n)}.tool"),
    }
    times: dict[str, list[float]] = {name: [] for name in actions}
    # They take turns, so that a busy moment hits all alike.
    for _ in range(rounds):
        for name, action in actions.items():
            times[name].append(action(next(_NUMBERS) * 997 % FILES))
    print(f"{FILES:,} files, {label}: median ms, and its ratio to git status (mean ms)")
    status = statistics.median(times["git status"])
    for name, taken in times.items():
        median = statistics.median(taken)
        print(f"  {name:26}{median:8.1f}{median / status:7.2f}  ({statistics.mean(taken):.1f})")


def long_run(folder: Path) -> None:
    run = Run(folder, files=100, lines=1000)
    print(
        f"{LONG_RUN:,} shell steps in 100 files of 1,000 lines: {run.megabytes():.1f} MB at first"
    )
    for done in range(500, LONG_RUN + 1, 500):
        median = statistics.median(run.step("run", path_of(n % 100)) for n in range(500))
        print(f"  after {done:5}: {median:.1f} ms a step, {run.megabytes():.1f} MB of snapshots")


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="woodox-") as folder:
        run = Run(Path(folder, "large"), FILES, lines=10)
        print(f"The starting snapshot took {run.start_seconds:.1f} s")
        git(run.workspace, "status")  # So that git's index is fresh, and git at its fastest.
        beside_git_status(run, "watched", ROUNDS)
        print(f"Check's full scan took {milliseconds(run.versions.take):.0f} ms")
        run.versions.close()
        beside_git_status(run, "with no watcher", ROUNDS // 8)
        long_run(Path(folder, "small"))


if __name__ == "__main__":
    main()
