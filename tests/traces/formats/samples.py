"""A small run in each format. Every function gives a fresh copy."""

import json
from pathlib import Path

from woodox.traces.reading.reader import read_traces

AT = "2026-01-02T03:04:05Z"


def write(path: Path, value, lines: bool = False) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(json.dumps(v) + "\n" for v in value) if lines else json.dumps(value, indent=1)
    path.write_text(text)
    return path


def read(*paths: Path):
    problems = []
    return list(read_traces(paths, problems.append)), problems


def read_one(folder: Path, value, lines: bool = False):
    [trace], problems = read(write(folder / "run.json", value, lines))
    assert problems == []
    return trace


def replies(trace):
    return [step for step in trace.steps if step.role == "model"]


def actions(trace):
    return [action for step in trace.steps for action in step.actions]


def outcomes(trace):
    return [(action.tool, action.result, action.exit_code) for action in actions(trace)]


def tokens(trace):
    return [(step.input_tokens, step.output_tokens) for step in replies(trace)]


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def call(call_id, name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": call_id, "type": "function", "function": function}


def openai():
    return [
        said("system", "Be brief."),
        said("user", "Book a café ☕"),
        said("assistant", None, tool_calls=[call("c", "find", q="a"), call("c", "find", q="b")]),
        said("tool", "first", tool_call_id="c"),
        said("tool", "Error: none", tool_call_id="c"),
        said("assistant", None, tool_calls=[call("c", "book", n=1)]),
        said("tool", "booked", tool_call_id="c"),
        said("assistant", "Booked."),
    ]


def anthropic():
    use = {"type": "tool_use", "id": "t", "name": "bash", "input": {"command": "make"}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "no rule", "is_error": True}
    usage = {"input_tokens": 2, "cache_read_input_tokens": 10, "output_tokens": 3}
    messages = [
        said("user", [{"type": "text", "text": "Build it"}]),
        said("assistant", [{"type": "thinking", "thinking": "Hm."}, use], usage=usage),
        said("user", [result]),
    ]
    return {"model": "m", "system": "Be brief.", "messages": messages}


def atif():
    shell = {"tool_call_id": "c", "function_name": "bash", "arguments": {"command": "ls"}}
    result = {"source_call_id": "c", "content": "a.py", "extra": {"exit_code": 2}}
    return {
        "schema_version": "ATIF-v1.7",
        "session_id": "s",
        "agent": {"name": "lister", "model_name": "m"},
        "steps": [
            {"step_id": 1, "source": "user", "message": [{"type": "text", "text": "List"}]},
            {"source": "agent", "message": "Old", "tool_calls": [shell], "is_copied_context": True},
            {
                "source": "agent",
                "message": "Looking",
                "tool_calls": [dict(shell)],
                "observation": {"results": [result]},
                "metrics": {"prompt_tokens": 9, "completion_tokens": 2, "cost_usd": 0.5},
            },
        ],
    }


def claude_line(number, kind, content, session="s1", **message):
    return {
        "type": kind,
        "sessionId": session,
        "uuid": f"{number:036}",
        "parentUuid": f"{number - 1:036}" if number else None,
        "cwd": "/w",
        "timestamp": AT,
        "message": said(kind, content, **message),
    }


def claude_code():
    def reply(number, block, written):
        usage = {"input_tokens": 1, "cache_creation_input_tokens": 20, "output_tokens": written}
        return claude_line(number, "assistant", [block], id=f"msg_{1:024}", model="m", usage=usage)

    def use(name):
        return {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": name}}

    def result(number, name, text, **more):
        block = {"type": "tool_result", "tool_use_id": name, "content": text, **more}
        return claude_line(number, "user", [block]) | {"toolUseResult": {"interrupted": False}}

    return [
        {"type": "summary", "summary": "Tests", "leafUuid": "x"},
        claude_line(0, "user", "<command-name>/clear</command-name>"),
        claude_line(1, "user", "Run the tests"),
        reply(2, {"type": "text", "text": "On it."}, 1),
        reply(3, use("ls"), 1),
        result(4, "ls", "a.py"),
        reply(5, use("pytest"), 40),
        result(6, "pytest", "Exit code 2\nboom", is_error=True),
    ]


def codex_line(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def codex_count(read, written):
    total = {"input_tokens": read, "output_tokens": written}
    return codex_line("event_msg", type="token_count", info={"total_token_usage": total})


def codex_said(role, text):
    content = [{"type": "input_text", "text": text}]
    return codex_line("response_item", type="message", role=role, content=content)


def codex():
    def item(kind, **fields):
        return codex_line("response_item", type=kind, **fields)

    patched = json.dumps({"output": "Done", "metadata": {"exit_code": 0}})
    return [
        codex_line("session_meta", id="parent", cwd="/w"),
        codex_said("user", "<environment_context>zsh</environment_context>"),
        codex_said("user", "Fix it"),
        codex_line("event_msg", type="user_message", message="Fix it"),
        codex_line("turn_context", model="m"),
        item("reasoning", summary=[{"type": "summary_text", "text": "Hm."}]),
        item("function_call", name="exec_command", arguments='{"cmd": "make"}', call_id="a"),
        codex_count(100, 10),
        item("function_call_output", call_id="a", output="Process running with session ID 1"),
        codex_line("event_msg", type="exec_command_end", call_id="a", exit_code=3),
        codex_count(100, 10),
        item("custom_tool_call", name="apply_patch", input="*** Begin Patch", call_id="b"),
        item("custom_tool_call_output", call_id="b", output=patched),
        codex_count(250, 15),
    ]


def swe_agent():
    return {
        "history": [
            said("system", "Rules"),
            said("assistant", "An example", is_demo=True, action="ls", thought=""),
            said("user", "ISSUE:\nIt breaks\n\nINSTRUCTIONS:\nGo"),
            said("assistant", "Look", thought="Look", action="open a.py"),
            said("user", "1: pass\nbash-$"),
        ],
        "trajectory": [
            {"response": "Look", "action": "open a.py", "observation": "1: pass", "state": "{}"},
            {"response": "Test", "action": "pytest\n", "observation": "ok"},
        ],
        "info": {"model_stats": {"tokens_sent": 70, "tokens_received": 7, "instance_cost": 0.25}},
    }


def mini_1():
    messages = [
        said("user", "<pr_description>\nIt breaks\n</pr_description>"),
        said("assistant", "```bash\nls\n```\n```bash\npwd\n```"),
        said("user", "Please always provide EXACTLY ONE action in triple backticks"),
        said("assistant", "THOUGHT: test\n```bash\npytest\n```"),
        said("user", "<returncode>1</returncode>\n<output>boom</output>"),
    ]
    return {"trajectory_format": "mini-swe-agent-1", "info": {}, "messages": messages}


def mini_2():
    usage = {"prompt_tokens": 8, "completion_tokens": 2}
    asked = {
        "type": "function_call",
        "call_id": "b",
        "name": "bash",
        "arguments": '{"command":"x"}',
    }
    messages = [
        said("user", "Fix it"),
        said("user", "Tool call error", extra={"interrupt_type": "FormatError", "cost": 0.25}),
        said(
            "assistant",
            "",
            tool_calls=[call("a", "bash", command="ls")],
            extra={"cost": 0.5, "response": {"model": "m", "usage": usage}},
        ),
        said("tool", "gone", tool_call_id="a", extra={"returncode": 2, "raw_output": "gone"}),
        {"object": "response", "output": [asked], "usage": {"input_tokens": 5, "output_tokens": 1}},
        said("exit", "the diff", extra={"exit_status": "Submitted"}),
    ]
    return {"trajectory_format": "mini-swe-agent-1.1", "info": {}, "messages": messages}


def openhands():
    def event(number, source, **fields):
        return {"id": number, "timestamp": "2026-01-02T03:04:05", "source": source, **fields}

    def run(number, name):
        calls = [call(each, "execute_bash", command=each) for each in ("ls", "make")]
        response = {
            "id": "r",
            "model": "m",
            "usage": {"prompt_tokens": 9, "completion_tokens": 4},
            "choices": [{"message": said("assistant", "Both", tool_calls=calls)}],
        }
        about = {"tool_call_id": name, "function_name": "execute_bash", "model_response": response}
        return event(
            number, "agent", action="run", args={"command": name}, tool_call_metadata=about
        )

    def ran(number, cause, code):
        extras = {"metadata": {"exit_code": code}}
        return event(number, "agent", observation="run", cause=cause, content="out", extras=extras)

    return [
        event(0, "user", action="message", args={"content": "Build"}),
        event(1, "environment", observation="agent_state_changed", extras={"agent_state": "on"}),
        run(2, "ls"),
        ran(3, 2, 0),
        run(9, "make"),
        ran(10, 9, 2),
        event(11, "agent", action="message", args={"content": "It fails."}),
    ]


def openhands_sdk():
    def event(number, kind, source, **fields):
        return {
            "id": f"{number:036}",
            "timestamp": AT[:-1],
            "kind": kind,
            "source": source,
        } | fields

    def act(number, name):
        fields = {"tool_name": "terminal", "tool_call_id": name, "action": {"command": name}}
        return event(number, "ActionEvent", "agent", llm_response_id="r", **fields)

    seen = {"content": [{"type": "text", "text": "out"}], "exit_code": 4, "is_error": False}
    return [
        event(
            0, "MessageEvent", "user", llm_message=said("user", [{"type": "text", "text": "Go"}])
        ),
        act(1, "ls"),
        act(2, "rm"),
        event(3, "ObservationEvent", "environment", tool_call_id="ls", observation=seen),
        event(4, "UserRejectObservation", "user", tool_call_id="rm", rejection_reason="No"),
    ]


def span(number, parent, name, attributes, **more):
    return {
        "trace_id": "ab" * 16,
        "span_id": f"{number:016x}",
        "parent_span_id": parent and f"{parent:016x}",
        "name": name,
        "start_time": (1_700_000_000 + number) * 10**9,
        "attributes": attributes,
        **more,
    }


def spans():
    """Out of order, with three spans around the first model call."""

    def chat(read, **more):
        return {"gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": read, **more}

    asked = {"role": "user", "parts": [{"type": "text", "content": "Weather?"}]}
    result = {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": "?"}]}
    inner = {
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": "Weather?",
        "gen_ai.completion.0.tool_calls.0.id": "c",
        "gen_ai.completion.0.tool_calls.0.name": "look",
        "gen_ai.completion.0.tool_calls.0.arguments": '{"city": "Oslo"}',
        "gen_ai.usage.input_tokens": 10,
    }
    last = {
        "gen_ai.input.messages": json.dumps([asked, result]),
        "gen_ai.output.messages": json.dumps([said("assistant", "Unknown.")]),
    }
    tool = {"openinference.span.kind": "TOOL", "tool.name": "look", "output.value": "timeout"}
    return [
        span(6, 1, "chat m", chat(30, **last)),
        span(4, 3, "openai.chat", inner),
        span(5, 3, "look", tool, status={"code": "STATUS_CODE_ERROR"}),
        span(3, 2, "generate_content m", chat(10)),
        span(2, 1, "call_llm", {"gen_ai.usage.input_tokens": 10}),
        span(1, None, "invoke_agent", {"gen_ai.agent.name": "scout"}),
    ]


def otlp(flat=None, resources="resourceSpans", scopes="scopeSpans"):
    def typed(value):
        return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}

    made = [
        {
            "traceId": each["trace_id"],
            "spanId": each["span_id"],
            "parentSpanId": each["parent_span_id"] or "",
            "name": each["name"],
            "startTimeUnixNano": str(each["start_time"]),
            "attributes": [{"key": k, "value": typed(v)} for k, v in each["attributes"].items()],
            "status": {"code": 2 if "status" in each else 0},
        }
        for each in flat or spans()
    ]
    return {resources: [{"resource": {}, scopes: [{"spans": made}]}]}


def jaeger():
    made = [
        {
            "traceID": each["trace_id"],
            "spanID": each["span_id"],
            "operationName": each["name"],
            "references": [{"refType": "CHILD_OF", "spanID": each["parent_span_id"]}],
            "startTime": each["start_time"] // 1000,
            "duration": 5,
            "tags": [
                {"key": key, "value": value}
                for key, value in (each["attributes"] | {"error": "status" in each}).items()
            ],
        }
        for each in spans()
    ]
    return {"data": [{"traceID": "ab" * 16, "spans": made, "processes": {}}]}


def who_and_when():
    history = [
        said("human", "How many?"),
        said("Orchestrator (-> Coder)", "Count them."),
        said("Coder", "```sh\nwc -l a\n```"),
        said("ComputerTerminal", "exitcode: 1 (execution failed)"),
    ]
    return {
        "question": "How many?",
        "ground_truth": "XLII",
        "mistake_step": "2",
        "history": history,
    }


WHOLE = (anthropic, atif, swe_agent, mini_1, mini_2, otlp, jaeger, who_and_when)
SERIES = (openai, claude_code, codex, openhands, openhands_sdk, spans)
