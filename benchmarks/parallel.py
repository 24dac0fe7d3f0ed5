"""Eight independent steps against one, on an endpoint that takes a second to reply.

Each step writes a file, says that it is done, and has a check of its own.

    python -m benchmarks.parallel
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.endpoint import Endpoint, call
from woodox import Runtime

ROUNDS = 5


def reply(request):
    time.sleep(1)
    messages = request.body["messages"]
    name = re.search(r"s\d+\.txt", messages[1]["content"])[0]
    return "Done." if len(messages) > 2 else call("write_file", path=name, content=name)


def from_python(flow, workspace, url):
    with Runtime(workspace, base_url=url, yes=True) as runtime:
        return runtime.run_workflow(flow).status


def from_the_command_line(flow, workspace, url):
    flags = ["--workflow", flow, "--base-url", url, "--yes", "--json"]
    command = [sys.executable, "-m", "woodox", "run", *flags]
    return json.loads(subprocess.run(command, cwd=workspace, capture_output=True).stdout)["status"]


def seconds(run, steps, url):
    names = [f"s{number}.txt" for number in range(steps)]
    parts = [{"id": n, "goal": f"Create {n}", "checks": [f"test -s {n}"]} for n in names]
    with tempfile.TemporaryDirectory() as folder:
        (workspace := Path(folder, "workspace")).mkdir()
        flow = Path(folder, "flow.json")
        flow.write_text(json.dumps({"goal": "Create the files", "steps": parts}))
        began = time.perf_counter()
        if (status := run(flow, workspace, url)) != "completed":
            raise SystemExit(f"The run is {status}.")
        return time.perf_counter() - began


def main():
    with Endpoint(reply) as endpoint:
        for run in (from_the_command_line, from_python):
            seconds(run, 1, endpoint.url)  # So that no import is timed for one side alone.
            pairs = [[seconds(run, steps, endpoint.url) for steps in (1, 8)] for _ in range(ROUNDS)]
            one, eight = map(statistics.median, zip(*pairs, strict=True))
            print(f"{run.__name__}: one {one:.2f} s, eight {eight:.2f} s, ratio {eight / one:.2f}")


if __name__ == "__main__":
    main()
