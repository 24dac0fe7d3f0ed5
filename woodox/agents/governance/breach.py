"""Check's look at the frame. It catches what passed no guard, such as an outside agent's work."""

from woodox.agents.desk import Desk
from woodox.agents.governance.fence import Fence
from woodox.agents.governance.scope import Scope
from woodox.agents.transcript import finished
from woodox.text import listed
from woodox.tools.gate import REFUSED
from woodox.validator.proof.bench import Finding


def breach_of_frame(desk: Desk) -> Finding | None:
    """Failed if Do can still mend it, and unknown if not."""
    return _changes_outside(desk) or _forbidden_calls(desk)


def _changes_outside(desk: Desk) -> Finding | None:
    if not (scope := Scope.of(desk.frame())).is_limited:
        return None
    fence = Fence(
        desk.graph,
        desk.versions,
        scope,
        sandboxed=desk.shell.sandboxed,
        has_outside_agent=desk.settings.has_outside_agent,
    )
    if not (strays := fence.strays()):
        return None
    reason = f"{scope} The work also changed {listed(strays, 20)}."
    advice = "Take those changes back: restore each file as it was, or remove it if it is new."
    return Finding("failed", reason, [desk.bench.snapshot], advice)


def _forbidden_calls(desk: Desk) -> Finding | None:
    forbidden = desk.frame().forbidden
    if not (forbidden and desk.settings.has_outside_agent):
        return None
    for call, result in finished(desk.graph.log, desk.graph.task.iri):
        was_made = result and call["role"] == "do" and call.get("exitCode") != REFUSED
        if was_made and call["tool"] in forbidden:
            reason = f"The agent used {call['tool']}, which this task forbids."
            return Finding("unknown", reason, [call["@id"]])
    return None
