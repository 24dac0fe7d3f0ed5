"""The embedded default, for a run that may never call a model of its own."""

from collections.abc import Callable

from woodox.errors import ModelError, UsageError
from woodox.models.choose import EMBEDDED
from woodox.models.protocol import Model, Reply, Request


class OnDemand:
    is_small = True
    context_tokens = 6000

    def __init__(self, open_it: Callable[[], Model]) -> None:
        self.name = f"{EMBEDDED}default"
        self._open_it = open_it

    def complete(self, request: Request) -> Reply:
        try:
            model = self._open_it()
        except UsageError as error:  # The task has begun, so it is too late to refuse it.
            raise ModelError(str(error)) from error
        self.name = model.name
        return model.complete(request)
