"""The runtime of `woodox run --server`."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from woodox.errors import UsageError
from woodox.serve.client.following import Approver
from woodox.serve.client.orders import sendable
from woodox.serve.client.runtime import RemoteRuntime
from woodox.serve.client.wire import Wire
from woodox.service.tasks.allowance import SETTABLE

# These widen a task here. A server would refuse every task that asked for them unbidden.
_NOT_FROM_VARIABLES = ("yes", "allow_network")


class _Trying(RemoteRuntime):
    """It submits to the first of the workspaces that the server takes."""

    workspaces: Sequence[str | None]

    def _submit(self, work: dict[str, Any], overrides: Mapping[str, Any]) -> str:
        *first, last = self.workspaces
        for workspace in first:
            with suppress(UsageError):
                return super()._submit(work, {**overrides, "workspace": workspace})
        return super()._submit(work, {**overrides, "workspace": last})


def runtime_for(
    url: str, workspaces: Sequence[str | None], approve: Approver | None, flags: Mapping[str, Any]
) -> RemoteRuntime:
    names = (name for name in SETTABLE if name not in _NOT_FROM_VARIABLES)
    variables = {name: os.environ.get(f"WOODOX_{name.upper()}") or None for name in names}
    settings = sendable(variables, flags)
    runtime = _Trying(Wire(url), approve, settings)
    runtime.workspaces = workspaces
    return runtime
