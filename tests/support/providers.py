"""A stand-in on loopback for the APIs that Claude Code, Codex CLI and Gemini CLI speak.

It takes the same script as `Endpoint`. A request that offers no tools is an agent's own aside,
such as a title for the session, and uses none of the script.
"""

import json

from support.endpoint import Endpoint, Raw, Say, Seen, _Handler

TOKENS_IN, TOKENS_OUT = 100, 10


class Provider(Endpoint):
    def __enter__(self):
        super().__enter__()
        self._server.RequestHandlerClass = _ProviderHandler
        self.root = self.url.removesuffix("/v1")
        return self


class _ProviderHandler(_Handler):
    def do_POST(self):
        endpoint, path = self.server.endpoint, self.path.partition("?")[0]
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if (speak := _APIS.get(path.replace(":", "/").rpartition("/")[2])) is None:
            self._send(endpoint.not_found)
            return
        reply, number = Say("Aside."), 0
        if body.get("tools"):
            reply, number = endpoint.answer(Seen(body, self.headers))
        if not isinstance(reply, Raw):
            calls = [
                (f"call_{number}_{n}", *c["function"].values()) for n, c in enumerate(reply.calls)
            ]
            stream = "".join(map(_event, speak(f"reply_{number}", body, reply.text, calls)))
            reply = Raw(stream, headers={"Content-Type": "text/event-stream"})
        self._send(reply)


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _messages(name, body, text, calls):
    usage = {"input_tokens": TOKENS_IN, "output_tokens": 1}
    message = {"id": name, "type": "message", "role": "assistant", "model": body["model"]}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": text})] * bool(text)
    for call, tool, arguments in calls:
        block = {"type": "tool_use", "id": call, "name": tool, "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": arguments}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if calls else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": TOKENS_OUT}}
    yield {"type": "message_stop"}


def _responses(name, body, text, calls):
    yield {"type": "response.created", "response": {"id": name}}
    content = [{"type": "output_text", "text": text}]
    items = [{"type": "message", "role": "assistant", "id": name, "content": content}] * bool(text)
    for call, tool, arguments in calls:
        items.append(
            {"type": "function_call", "call_id": call, "name": tool, "arguments": arguments}
        )
    for item in items:
        yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    usage["total_tokens"] = TOKENS_IN + TOKENS_OUT
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def _generate_content(name, body, text, calls):
    parts = [{"text": text}] * bool(text)
    parts += [
        {"functionCall": {"name": tool, "args": json.loads(given)}} for _, tool, given in calls
    ]
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT},
    }


_APIS = {"messages": _messages, "responses": _responses, "streamGenerateContent": _generate_content}
