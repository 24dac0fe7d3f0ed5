"""mini-swe-agent, through the agent class in `mini_swe_agent/woodox_agent.py`."""

from woodox.agents.desk import Desk
from woodox.agents.outside.steps import Spent
from woodox.agents.outside.turn import Turn, amount, text_of, tokens
from woodox.errors import ToolError

ASKS = True
HAS_SESSIONS = False


def flags(desk: Desk, resumes: str | None) -> list[str]:
    return ["--agent-class=woodox_agent.Agent", "--task=-"]


def talk(turn: Turn) -> str:
    turn.send({"task": turn.prompt})
    turn.calls.waits_for_leave = True
    steps, key, words = turn.steps, "", ""
    for number, message in enumerate(turn.messages("woodox")):
        match message:
            case {"woodox": "query"}:
                steps.demand_leave()
                turn.send({})
            case {"woodox": "reply", "text": str(words), "usage": usage}:
                read = tokens(usage, "prompt_tokens", "input_tokens")
                written = tokens(usage, "completion_tokens", "output_tokens")
                spent = Spent(read, written, amount(message.get("cost")) or None)
                steps.spend(spent, text_of(message.get("model")))
                steps.hear(words)
            case {"woodox": "command", "command": str(command)}:
                turn.calls.begin(key := str(number), *(call := ("run", {"command": command})))
                turn.send({"refusal": turn.calls.refusal(key, call)})
            case {"woodox": "result", "output": str(output), "returncode": int(code)}:
                turn.calls.end(key, output, code)
            case {"woodox": "exit"}:
                break
    if (status := message.get("status")) != "Submitted":
        said = turn.quoted(f"{status}: {text_of(message.get('error'))}")
        raise ToolError(f"stopped with {said.rstrip(': ')}")
    return text_of(message.get("submission")).strip() or words
