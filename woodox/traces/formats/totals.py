"""Sources that give tokens or cost only for the whole run."""

from typing import Any

from woodox.traces.formats.fields import merge, take_cost, take_int
from woodox.traces.trace import Trace


def charge_totals(
    trace: Trace, input_tokens: Any = None, output_tokens: Any = None, cost: Any = None
) -> None:
    """Put a total that no step has a share of on the first model step, so that sums are right."""
    replies = [step for step in trace.steps if step.role == "model"]
    totals = {"input_tokens": input_tokens, "output_tokens": output_tokens, "cost": cost}
    charged = []
    for name, take in ("input_tokens", take_int), ("output_tokens", take_int), ("cost", take_cost):
        total = take(totals, name)
        if total and replies and not any(getattr(step, name) for step in replies):
            setattr(replies[0], name, total)
            charged.append(name)
    if charged:
        merge(replies[0].extra, {"totals_of_run": charged})
