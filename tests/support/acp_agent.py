"""An agent on the official SDK. Its argument is JSON: for each turn, a list of deeds.

It keeps its session in its home folder.
"""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import acp
from acp import schema

OPTIONS = [
    schema.PermissionOption(option_id=kind, name=kind, kind=kind)
    for kind in ("allow_always", "allow_once", "reject_once")
]


def chunk(text):
    content = schema.TextContentBlock(type="text", text=text)
    return schema.AgentMessageChunk(session_update="agent_message_chunk", content=content)


class OlderResponse(acp.PromptResponse):
    usage: schema.Usage


class Agent:
    def on_connect(self, client):
        self.client = client

    async def initialize(self, protocol_version, **_):
        able = schema.AgentCapabilities(load_session=True)
        return acp.InitializeResponse(protocol_version=protocol_version, agent_capabilities=able)

    async def new_session(self, **_):
        (Path.home() / "session").write_text("0")
        return acp.NewSessionResponse(session_id="session")

    async def load_session(self, session_id, **_):
        await self.client.session_update(session_id, chunk("Old words."))
        return acp.LoadSessionResponse()

    async def prompt(self, session_id, prompt, **_):
        turn = int((memory := Path.home() / session_id).read_text())
        memory.write_text(str(turn + 1))
        self.session = session_id
        for number, (deed, subject) in enumerate(json.loads(sys.argv[1])[turn]):
            await getattr(self, deed)(f"{turn}-{number}", subject)
        cost = schema.Cost(amount=0.25 * (turn + 1), currency="USD")
        await self.tell(
            schema.UsageUpdate(session_update="usage_update", used=1, size=9, cost=cost)
        )
        usage = schema.Usage(input_tokens=100, output_tokens=10, total_tokens=110)
        if turn:
            return OlderResponse(stop_reason="end_turn", usage=usage)
        await self.tell(schema.SessionUpdateTokenUsage(session_update="token_usage", usage=usage))
        return acp.PromptResponse(stop_reason="end_turn")

    async def tell(self, update):
        await self.client.session_update(self.session, update)

    async def say(self, key, words):
        for piece in (words[:3], words[3:]):
            await self.tell(chunk(piece))

    async def run(self, key, command):
        await self.tell(
            schema.ToolCallStart(
                session_update="tool_call", tool_call_id=key, title="A command", kind="execute"
            )
        )
        asked = schema.ToolCallUpdate(tool_call_id=key, raw_input={"command": command})
        given = await self.client.request_permission(
            session_id=self.session, tool_call=asked, options=OPTIONS
        )
        if given.outcome.option_id != "allow_once":
            await self.end(key, status="failed")
            return
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        output = {"stdout": done.stdout, "exit_code": done.returncode}
        await self.end(key, status="completed", raw_output=output)

    async def end(self, key, **how):
        kind = "tool_call_update"
        await self.tell(schema.ToolCallProgress(session_update=kind, tool_call_id=key, **how))

    async def ask_client_to_write(self, key, path):
        try:
            await self.client.write_text_file(session_id=self.session, path=path, content="x")
        except acp.RequestError as error:
            await self.say(key, f"{error}. ")


asyncio.run(acp.run_agent(Agent()))
