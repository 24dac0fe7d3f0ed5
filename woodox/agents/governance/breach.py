"""Check's look at the frame. It catches what passed no guard, such as an outside agent's work."""

from woodox.agents.desk import Desk
from woodox.agents.governance.conduct import arguments_of
from woodox.agents.governance.constitution import article_against
from woodox.agents.governance.fence import Fence
from woodox.agents.governance.scope import Scope
from woodox.agents.transcript import finished
from woodox.text import listed
from woodox.tools.guard import TOO_LATE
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
    frame, log = desk.frame(), desk.graph.log
    if not (desk.settings.has_outside_agent and (frame.forbidden or frame.constitution)):
        return None
    for call, result in finished(log, desk.graph.task.iri):
        was_made = result and result.get("reason", TOO_LATE).startswith(TOO_LATE)
        if not was_made or call["role"] != "do":
            continue
        if (tool := call["tool"]) in frame.forbidden:
            return Finding("unknown", f"The agent used {tool}, which is forbidden.", [call["@id"]])
        if article := article_against(tool, arguments_of(log, call), frame, desk.bench.workspace):
            return Finding("unknown", f"The agent broke an article: {article}", [call["@id"]])
    return None
