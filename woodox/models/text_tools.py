"""Tools for a model that takes only text: described in the prompt, and called in the reply."""

import json
from collections.abc import Sequence

from woodox.memory.digest import Message
from woodox.models.protocol import Schema

_HOW_TO_CALL = """You have these tools:
{tools}
To use one, reply with <tool_call>{{"name": NAME, "arguments": {{...}}}}</tool_call>"""


def as_text(messages: Sequence[Message], tools: Sequence[Schema]) -> list[Message]:
    """The same conversation with only system, user and assistant text, in alternating turns."""
    turns: list[Message] = []
    for message in messages:
        role, content = message["role"], message.get("content") or ""
        if role == "tool":
            role, content = "user", f"<tool_response>\n{content}\n</tool_response>"
        for call in message.get("tool_calls") or ():
            name, arguments = json.dumps(call["function"]["name"]), call["function"]["arguments"]
            content += f'<tool_call>{{"name": {name}, "arguments": {arguments}}}</tool_call>'
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += f"\n\n{content}"
        else:
            turns.append({"role": role, "content": content})
    if tools:
        listing = "\n".join(json.dumps(tool, ensure_ascii=False) for tool in tools)
        turns[0]["content"] += "\n\n" + _HOW_TO_CALL.format(tools=listing)
    return turns
