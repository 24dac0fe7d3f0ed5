# mypy: ignore-errors
"""mini-swe-agent's own loop, which here tells Woodox of each step and asks before each command.

It runs in mini-swe-agent's environment, so it imports nothing of Woodox.
"""

import json
import os
import sys

from minisweagent.agents.default import DefaultAgent
from minisweagent.exceptions import FormatError, Submitted
from minisweagent.models.utils.content_string import get_content_string

_REFUSED = 126


class Agent(DefaultAgent):
    def run(self, task="", **options):
        # Its commands get neither our input nor this folder.
        self._input = os.fdopen(os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        if rest := os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]:
            os.environ["PYTHONPATH"] = rest
        self._execute, self.env.execute = self.env.execute, self._execute_if_allowed
        try:
            end = super().run(self._answer()["task"], **options)
        except Exception as error:
            end = {"exit_status": type(error).__name__, "error": str(error)}
        said = {name: end.get(name) for name in ("submission", "error")}
        _tell("exit", status=end.get("exit_status"), **said)
        return end

    def query(self):
        _tell("query")
        self._answer()
        try:
            reply = super().query()
        except FormatError as error:
            # It drops a reply that holds no command, but that reply was paid for too.
            extra = error.messages[0].get("extra", {})
            response = extra.get("response")
            choices = response.get("choices") if isinstance(response, dict) else None
            self._tell_of({**(choices[0]["message"] if choices else {}), "extra": extra})
            raise
        self._tell_of(reply)
        return reply

    def _tell_of(self, reply):
        extra = reply.get("extra", {})
        response = extra.get("response", reply)
        _tell(
            "reply",
            text=get_content_string({k: v for k, v in reply.items() if k != "tool_calls"}),
            model=self.model.config.model_name,
            usage=response.get("usage") if isinstance(response, dict) else None,
            cost=extra.get("cost"),
        )

    def _execute_if_allowed(self, action, *arguments, **options):
        _tell("command", command=str(action.get("command", "")))
        if refusal := self._answer()["refusal"]:
            return {"output": refusal, "returncode": _REFUSED, "exception_info": ""}
        try:
            result = self._execute(action, *arguments, **options)
        except Submitted as submitted:
            _tell("result", output=submitted.messages[0]["content"], returncode=0)
            raise
        output = result["output"] + (result.get("exception_info") or "")
        _tell("result", output=output, returncode=result["returncode"])
        return result

    def _answer(self):
        return json.loads(self._input.readline())


def _tell(kind, **fields):
    sys.stdout.write(json.dumps({"woodox": kind, **fields}, default=str) + "\n")
    sys.stdout.flush()
