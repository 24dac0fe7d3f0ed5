"""Requests made up from the OpenAPI document, both valid and not. EXAMPLES=200 digs deeper."""

import os
import re
import subprocess
import sys

from support.crowd import at_rest, submit
from support.endpoint import Endpoint
from support.server import TOKEN, started

CHECKS = "not_a_server_error,content_type_conformance,response_schema_conformance"
# Half of the ids are real, or most requests would stop at 404. A paused task's stream has no end.
SETTINGS = """
[[operations]]
include-path = "/tasks/{{id}}/events"
parameters = {{ until = "pause" }}

[dictionaries.ids]
values = ["{id}"]

[dictionaries.iris]
values = ["urn:woodox:task:{id}"]

[parameters]
"path.id" = {{ dictionary = "ids", probability = 0.5 }}
"path.iri" = {{ dictionary = "iris", probability = 0.5 }}
"""


def test_no_made_up_request_is_a_server_error(tmp_path, tmp_path_factory):
    folder, examples = tmp_path_factory.mktemp("fuzzing"), os.environ.get("EXAMPLES")
    with (
        Endpoint(lambda _: "Done.") as endpoint,
        # A made-up check is a shell command, so none may be approved outside the sandbox.
        started(tmp_path, "--base-url", endpoint.url, env={"WOODOX_YES": "0"}) as server,
    ):
        at_rest(server, task := submit(server, {"goal": "Say that it is done", "level": "L0"}))
        (folder / "schemathesis.toml").write_text(SETTINGS.format(id=task))
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {TOKEN}", "--checks", CHECKS),
            *("--phases", "coverage,fuzzing,stateful" if examples else "fuzzing"),
            *("--max-examples", examples or "6", "--seed", "7", "--request-timeout", "120"),
            *("--suppress-health-check", "all", "--generation-database", "none"),
        ]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert int(re.search(r"Tested: (\d+)", ran.stdout)[1]) > 50
        assert '"level": "error"' not in server.log()
