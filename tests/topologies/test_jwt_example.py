"""The example, from the command line, with a scripted endpoint."""

import json
import shutil

from support.endpoint import Endpoint, call
from support.tasks import EXAMPLES, woodox
from support.teams import TeamRan, dag, together

from woodox import Runtime
from woodox.agents.workflow_file import read_workflow

LOGIN = """from service import accounts, jwt


def login(user, password):
    if accounts.PASSWORDS.get(user) != password:
        return 401, {}
    return 200, _tokens(user)


def _tokens(user):
    lives = {"access": 900, "refresh": 86400}
    return {use: jwt.sign({"sub": user, "use": use}, life) for use, life in lives.items()}
"""
REFRESH = """

def refresh(token):
    claims = jwt.verify(token) or {}
    return (200, _tokens(claims["sub"])) if claims.get("use") == "refresh" else (401, {})
"""
PROFILE = """from service import jwt


def profile(headers):
    claims = jwt.verify(headers.get("Authorization", "").removeprefix("Bearer ")) or {}
    return (200, {"user": claims["sub"]}) if claims.get("use") == "access" else (401, {})
"""
CLIENT = """class Client:
    def __init__(self, server, user, password):
        self.server = server
        self.tokens = server.login(user, password)[1]

    def profile(self):
        status, body = self._ask()
        if status == 401:
            self.tokens |= self.server.refresh(self.tokens["refresh"])[1]
            status, body = self._ask()
        return body

    def _ask(self):
        return self.server.profile({"Authorization": f"Bearer {self.tokens['access']}"})
"""


def test_three_parts_at_once_one_sent_back_the_merge_checked_the_frame_frozen(tmp_path):
    workspace = shutil.copytree(EXAMPLES / "jwt", tmp_path / "jwt")
    job = read_workflow(workspace / "workflow.yaml")
    at_once, asked = together(3), {step.id: [] for step in job.steps}
    versions = {"login": [LOGIN, LOGIN + REFRESH], "profile": [PROFILE], "client": [CLIENT]}

    def script(name):
        yield at_once(call("read_file", path=f"service/{name}.py"))
        for text in versions[name]:
            yield from (call("write_file", path=f"service/{name}.py", content=text), "Done.")

    scripts = {name: script(name) for name in versions}

    def reply(request):
        if request.role == "plan":
            return dag(*({"id": s.id, "goal": s.goal, "check": s.checks[0]} for s in job.steps))
        messages = request.body["messages"]
        name = next(step.id for step in job.steps if messages[1]["content"].startswith(step.goal))
        asked[name].append(messages[-1]["content"])
        return next(scripts[name])

    with Endpoint(reply) as endpoint:
        flags = "--level", "L3", "--check", job.checks[0], "--base-url", endpoint.url, "--yes"
        done = woodox("run", job.goal, *flags, cwd=workspace)

    assert done.returncode == 0, done.stdout
    assert "step login: completed, merged" in done.stdout and "[client]" in done.stderr
    assert [len(requests) for requests in asked.values()] == [5, 3, 3]
    assert "no attribute 'refresh'" in asked["login"][3]
    with Runtime(workspace) as runtime:
        ran = TeamRan(runtime.result("last"), None, workspace)
        rows = runtime.blackboard.query(
            "SELECT ?name ?decision WHERE { ?part wx:parent ?task ; wx:carriesOut/wx:name ?name ."
            "?verdict wx:task ?part ; wx:decision ?decision FILTER (?decision != 'PASS') }"
        )
    assert rows == [{"name": "login", "decision": "REWRITE"}]
    assert ran.commands()[0] == job.checks[0] and ran.nodes("Frame")[0]["frozen"]
    drawing = json.loads(woodox("show", "last", "--graph", "--json", cwd=workspace).stdout)
    assert drawing["mermaid"].count("completed, merged") == 3
