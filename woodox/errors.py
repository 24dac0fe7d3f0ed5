"""Errors, split by whose fault they are."""


class WoodoxError(Exception):
    """Something failed, and the message names the cause."""


class UsageError(WoodoxError):
    """The input or the set-up is wrong, and the message names the remedy."""


class ContextTooSmall(UsageError):
    """The context cannot hold what must be in every prompt."""


class ModelError(WoodoxError):
    """The model could not be reached, or gave nothing usable after retries."""


class ContextTooLong(ModelError):
    """The model refused a prompt for its size. A smaller one may do."""


class AgentFailed(ModelError):
    """An outside agent died, hung or made no sense. Work that it left can still be checked."""


class ToolError(WoodoxError):
    """A tool could not do what was asked. The agent is told, and goes on."""


class Refused(WoodoxError):
    """A guard did not let a call through. The agent is told, and goes on."""

    def __init__(self, guard: str, reason: str) -> None:
        super().__init__(reason)
        self.guard = guard


class Stopped(WoodoxError):
    """The task ends here, whatever phase it is in."""


class BudgetSpent(Stopped):
    """No more model calls are allowed. Work already done can still be checked."""


class OutOfTime(Stopped):
    """The time budget is spent, so not even Check may run."""


class Cancelled(Stopped):
    """A person stopped the task."""


class GaveUp(Stopped):
    """The agent says that the task cannot be done."""


class Withheld(Stopped):
    """No answer may go out."""


class Paused(Stopped):
    """The task waits for a person, and goes on when it is resumed."""


class DiskFull(Paused):
    """A write found no room. Nothing of it was kept, and nothing older was harmed."""


class PlanIsWrong(WoodoxError):
    """The supervisor takes the task from Do, and gives it back to Plan."""


class StepFailed(WoodoxError):
    """A part could not be proven, so the plan cannot be carried out as it is."""
