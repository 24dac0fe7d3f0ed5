"""Claude Code's `stream-json`, both ways, so that a hook brings each call to the gate."""

import re
from typing import Any

from woodox.agents.desk import Desk
from woodox.agents.outside.calls import Arguments
from woodox.agents.outside.steps import Spent
from woodox.agents.outside.turn import Message, Turn, amount, text_of, tokens
from woodox.errors import BudgetSpent, ToolError

ASKS = True
HAS_SESSIONS = True
_TOOLS = {
    "Bash": ("run", {"command": "command"}),
    "Monitor": ("run", {"command": "command"}),
    "Read": ("read_file", {"file_path": "path"}),
    "Write": ("write_file", {"file_path": "path", "content": "content"}),
    "Edit": ("edit_file", {"file_path": "path", "old_string": "old", "new_string": "new"}),
    "MultiEdit": ("edit_file", {"file_path": "path", "edits": "edits"}),
    "NotebookEdit": ("edit_file", {"notebook_path": "path", "new_source": "new"}),
    "Grep": ("search", {"pattern": "pattern", "path": "path"}),
    "Glob": ("search", {"pattern": "pattern", "path": "path"}),
    "WebFetch": ("fetch", {"url": "url"}),
    "WebSearch": ("web_search", {"query": "query"}),
}
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ALL_INPUT = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\n?")
# A person may take this long to approve a call.
_HOOK = {"PreToolUse": [{"hookCallbackIds": ["gate"], "timeout": 7 * 24 * 3600}]}


def flags(desk: Desk, resumes: str | None) -> list[str]:
    words = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
    words += ["--permission-prompt-tool=stdio", "--disallowedTools=AskUserQuestion,EnterWorktree"]
    if (limit := desk.settings.max_cost) and "*" not in desk.settings.price:
        left = limit - (desk.graph.log.cost(desk.graph.task.iri) or 0)
        words.append(f"--max-budget-usd={max(left, 1e-6):.6f}")
    return words + [f"--resume={resumes}"] * bool(resumes)


def talk(turn: Turn) -> str:
    start = {"subtype": "initialize", "hooks": _HOOK}
    turn.send({"type": "control_request", "request_id": "start", "request": start})
    turn.send({"type": "user", "message": {"role": "user", "content": turn.prompt}})
    replies: set[str] = set()
    for message in turn.messages("type"):
        match message:
            case {"type": "system", "subtype": "init", "session_id": str(session)}:
                turn.steps.session = session
            case {"type": "assistant", "message": {"content": list(blocks)} as reply}:
                # Each block of a reply comes in a message of its own, with the same usage.
                if (name := str(reply.get("id"))) not in replies:
                    replies.add(name)
                    turn.steps.begin(text_of(reply.get("model")), _spent(reply.get("usage")))
                for block in blocks:
                    _hear(turn, block)
            case {"type": "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    _see_result(turn, block)
            case {"type": "control_request", "request_id": name, "request": dict(request)}:
                response = {"subtype": "success", "request_id": name}
                response["response"] = _decide(turn, request)
                turn.send({"type": "control_response", "response": response})
            case {"type": "result"}:
                break
    return _finish(turn, message)


def _spent(usage: object) -> Spent:
    # It gives its cost at the end. A price from the table would be counted beside that.
    return Spent(tokens(usage, *_INPUT), tokens(usage, "output_tokens"), cost=0)


def _hear(turn: Turn, block: object) -> None:
    match block:
        case {"type": "text", "text": str(text)} if turn.steps.is_under_way:
            turn.steps.hear(text)
        case {"type": "thinking", "thinking": str(thought)} if turn.steps.is_under_way:
            turn.steps.hear(thought=thought)
        case {"type": "tool_use", "id": str(key), "name": str(name), "input": dict(given)}:
            turn.calls.begin(key, *_as_ours(turn, name, given))


def _see_result(turn: Turn, block: object) -> None:
    match block:
        case {"type": "tool_result", "tool_use_id": str(key), **rest}:
            text, code = text_of(rest.get("content")), int(bool(rest.get("is_error")))
            if code and (found := _EXIT_CODE.match(text)):
                text, code = text[found.end() :], int(found[1])
            turn.calls.end(key, text, code)


def _decide(turn: Turn, request: Message) -> Message:
    match request:
        case {
            "input": {"tool_use_id": str(key), "tool_name": str(name), "tool_input": dict(given)}
        }:
            turn.calls.waits_for_leave = True
            turn.calls.begin(key, *(call := _as_ours(turn, name, given)))
            refusal = turn.calls.refusal(key, call)
            decision = {"permissionDecision": "deny" if refusal else "allow"}
            decision |= {"permissionDecisionReason": refusal} if refusal else {}
            return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}
    # The gate has allowed it, but its own settings want a person as well.
    return {"behavior": "deny", "message": "Nobody is there to approve this. Find another way."}


def _as_ours(turn: Turn, name: str, given: dict[str, Any]) -> tuple[str, Arguments]:
    tool, names = _TOOLS.get(name, (name, {}))
    if not names or not isinstance(given.get(next(iter(names))), str):
        # In lower case it could pass for a tool of ours, without that tool's arguments.
        return name if "__" in name else name[:1].upper() + name[1:], given
    arguments = {ours: given[theirs] for theirs, ours in names.items() if theirs in given}
    if isinstance(path := arguments.get("path"), str):
        arguments["path"] = turn.path(path)
    return tool, arguments


def _finish(turn: Turn, result: Message) -> str:
    steps, usage = turn.steps, result.get("usage")
    total = tokens(usage, *_INPUT), tokens(usage, "output_tokens")
    if isinstance(models := result.get("modelUsage"), dict) and models:
        # These include its subagents, and in newer versions the session's earlier turns.
        each = [(tokens(m, *_ALL_INPUT), tokens(m, "outputTokens")) for m in models.values()]
        total = sum(pair[0] for pair in each), sum(pair[1] for pair in each)
    answer = text_of(result.get("result")) or steps.last_words()
    if steps.logged or steps.is_under_way:
        of_session = total[0] >= steps.earlier.tokens_in + tokens(usage, *_INPUT)
        steps.settle(Spent(*total, amount(result.get("total_cost_usd"))), of_session=of_session)
    if result.get("subtype") == "error_max_budget_usd" and (limit := turn.desk.settings.max_cost):
        raise BudgetSpent(f"The budget of ${limit:g} is spent. Resume with a higher --max-cost.")
    if result.get("is_error") or result.get("subtype", "success") != "success":
        said = text_of(result.get("errors")) or answer or str(result.get("subtype"))
        raise ToolError(f"failed: {turn.quoted(said)}")
    return answer
