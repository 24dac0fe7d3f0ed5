"""Tasks killed with SIGKILL at random instants, and resumed until they end.

python -m benchmarks.kills [KILLS] [SEED]
"""

import json
import multiprocessing
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from multiprocessing.synchronize import Event
from pathlib import Path

from woodox.memory.store import Store
from woodox.models.protocol import Call, Reply, Request
from woodox.runtime.runtime import Runtime

CHECK = "echo run >> ../counts/checks; grep -q fixed answer.txt"
MOST_KILLS_A_TASK = 5


def effect(name: str) -> Call:
    return Call("run", {"command": f"echo {name} >> effects; sleep 0.02; echo {name}. >> effects"})


# The first answer comes too soon, so that Check sends the work back once.
STEPS: list[list[Call]] = [
    [effect("a")],
    [effect("b"), Call("read_file", {"path": "answer.txt"}), effect("c")],
    [Call("write_file", {"path": "notes.txt", "content": "notes\n"})],
    [],
    [effect("d"), effect("e")],
    [Call("write_file", {"path": "answer.txt", "content": "fixed\n"})],
    [],
]
WRITES_THE_FIX = 5


class Agent:
    """Knows only its prompt, as a real model does. A lost step would be asked for again."""

    name, context_tokens, is_small = "scripted", 32_000, False

    def complete(self, request: Request) -> Reply:
        time.sleep(0.01)
        if request.role == "plan":
            return Reply(json.dumps({"steps": [{"goal": "Mend it.", "criteria": ["C1"]}]}))
        if request.role == "act":
            return Reply(json.dumps({"summary": "Mended it."}))
        said = "".join(m["content"] or "" for m in request.messages if m["role"] == "assistant")
        done = max(map(int, re.findall(r"Step (\d)", said)), default=-1)
        if done == WRITES_THE_FIX and "outcome unknown" in request.messages[-1]["content"]:
            return Reply("Again?", STEPS[done])
        if done + 1 == len(STEPS):
            return Reply("Unasked?")
        return Reply(f"Step {done + 1}?", STEPS[done + 1])


def execute(workspace: Path, ready: Event) -> None:
    counts = workspace.with_name("counts")
    settings = {"level": "L2", "check": CHECK, "allow_path": counts, "yes": True}
    with Runtime(workspace, model=Agent(), **settings) as runtime:
        ready.set()
        with closing(Store(workspace / ".woodox").open_log()) as log:
            has_begun = bool(log.tasks())
        if not has_begun:
            runtime.process_task("Mend answer.txt")
        elif runtime.result("last").resumable:
            runtime.resume("last")


def run_one(folder: Path, lives: list[float]) -> tuple[int, float]:
    """An execution for each of `lives`, killed after that many seconds, then one left alone.

    Returns how many were killed, and the seconds that the last one took.
    """
    (workspace := folder / "workspace").mkdir()
    (folder / "counts").mkdir()
    (workspace / "answer.txt").write_text("broken\n")
    # Forked from a server that has done the imports, so that no kill is wasted on them.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["woodox.runtime.runtime"])
    kills = 0
    for seconds in [*lives, 600]:
        process = context.Process(target=execute, args=(workspace, ready := context.Event()))
        process.start()
        ready.wait(600)
        began = time.monotonic()
        process.join(seconds)
        process.kill()
        process.join()
        if process.exitcode != -9:
            break
        kills += 1
    return kills, time.monotonic() - began


def faults(folder: Path) -> tuple[list[str], Counter[str]]:
    """What went wrong, and how many calls were cut off in each role."""
    workspace = folder / "workspace"
    with closing(Store(workspace / ".woodox").open_log()) as log:
        (task,) = log.tasks()
        nodes = log.nodes(task)
    calls = [node for node in nodes if node["@type"][0] == "wx:ToolCall"]
    cut_off = Counter(call["role"] for call in calls if call.get("interrupted"))
    replies = Counter(node["text"] for node in nodes if node["@type"][0] == "wx:ModelCall")
    effects = Counter((workspace / "effects").read_text().split())
    finished = [c["arguments"] for c in calls if c["role"] == "do" and c.get("exitCode") == 0]
    checks = len((folder / "counts/checks").read_text().split())
    fsck = [sys.executable, "-m", "woodox", "fsck", "--store", workspace / ".woodox"]
    demands = {
        f"it ended {nodes[0]['status']}: {nodes[0]['reason']}": nodes[0]["status"] == "completed",
        f"an effect happened twice: {effects}": max(effects.values(), default=0) <= 1,
        "an effect of a finished call is missing": all(
            name in effects for name in re.findall(r"echo (\w\.)", "".join(finished))
        ),
        f"a reply was paid for twice: {replies}": all(
            count == 1 for text, count in replies.items() if text != "Again?"
        ),
        "Do was asked after its last answer": "Unasked?" not in replies,
        f"Check ran {checks} times": checks <= 2 + cut_off["check"],
        "fsck is not clean": subprocess.run(fsck, capture_output=True).returncode == 0,
    }
    return [fault for fault, holds in demands.items() if not holds], cut_off


def kill_tasks(wanted: int, seed: int) -> list[str]:
    chance, found = random.Random(seed), []
    kills = tasks = 0
    cut_off: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as name:
        _, whole = run_one(Path(name), [])
    while kills < wanted:
        count = min(MOST_KILLS_A_TASK, wanted - kills)
        with tempfile.TemporaryDirectory() as name:
            kills += run_one(Path(name), [chance.uniform(0, whole / 2) for _ in range(count)])[0]
            wrong, calls = faults(Path(name))
        tasks, cut_off = tasks + 1, cut_off + calls
        found += [f"task {tasks}: {fault}" for fault in wrong]
    print(
        f"{kills} kills in {tasks} tasks, which cut off {cut_off['do']} calls of Do's and "
        f"{cut_off['check']} of Check's: {len(found)} faults"
    )
    return found


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    sys.exit("\n".join(kill_tasks(*given, *[200, 0][len(given) :])) or 0)
