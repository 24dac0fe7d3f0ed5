"""`woodox approve`, `deny`, `steer` and `cancel`."""

from typing import TYPE_CHECKING

from click import argument, command

from woodox.serve.cli.options import standard_input
from woodox.serve.cli.output import print_json, say
from woodox.serve.cli.places import Place, anywhere

if TYPE_CHECKING:
    from woodox.runtime.result import TaskResult


@command()
@argument("task")
@anywhere
def approve(place: Place, task: str, as_json: bool) -> None:
    """Approve the call that a task waits on."""
    result, call = place.tell(task, "approve")
    _report(place, result, as_json, f"Approved: {call}")


@command()
@argument("task")
@argument("reason", default="")
@anywhere
def deny(place: Place, task: str, reason: str, as_json: bool) -> None:
    """Refuse the call that a task waits on. The agent is told the REASON."""
    result, call = place.tell(task, "deny", reason)
    _report(place, result, as_json, f"Denied: {call}")


@command()
@argument("task")
@argument("text")
@anywhere
def steer(place: Place, task: str, text: str, as_json: bool) -> None:
    """Add to an unfinished task. The words stay in every later prompt."""
    result, _ = place.tell(task, "steer", standard_input() if text == "-" else text)
    _report(place, result, as_json, "The agent will see it at its next step.")


@command()
@argument("task")
@anywhere
def cancel(place: Place, task: str, as_json: bool) -> None:
    """Stop a task for good. Its changes stay; `undo` takes them out."""
    result, _ = place.tell(task, "cancel")
    _report(place, result, as_json)


COMMANDS = [approve, deny, steer, cancel]


def _report(place: Place, result: "TaskResult", as_json: bool, *lines: str) -> None:
    if as_json:
        return print_json(result.to_dict())
    go_on = f" To go on: woodox resume {result.task.rpartition(':')[2]}{place.flag}"
    return say("\n".join([*lines, f"The task is {result.status}.{go_on * result.resumable}"]))
