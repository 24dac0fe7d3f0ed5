"""What a task needs before it can begin. Bad set-up is refused here, with nothing stored."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from woodox.agents.governance.limits import demand_enforceable
from woodox.errors import UsageError
from woodox.models.choose import open_model
from woodox.models.prices import Prices
from woodox.models.protocol import Model
from woodox.ontology.nodes import Role
from woodox.runtime.watch.reporter import Watcher, notifier
from woodox.settings.schema import Settings
from woodox.shapes.gate import Gates
from woodox.tools.gate import WEB_TOOLS
from woodox.tools.guard import ToolGuard, only_guards
from woodox.tools.permissions import Permissions
from woodox.tools.sandbox.probe import why_no_sandbox
from woodox.tools.tool import Tool
from woodox.validator.sources.web import engine_named

_BUILT_IN_TOOLS = ("read_file", "write_file", "edit_file", "search", "run", "recall", "give_up")


@dataclass(frozen=True)
class Equipment:
    settings: Settings
    gates: Gates
    permissions: Permissions
    models: Mapping[Role, Model]
    tools: Sequence[Tool[..., Any]]
    """The user's own."""
    sandboxed: bool
    guards: Sequence[ToolGuard]
    """The user's own."""


class Depot:
    """Keeps what is slow to get, such as a loaded model, from one task to the next."""

    def __init__(
        self,
        functions: Iterable[Callable[..., Any]],
        model: Model | None,
        guards: Iterable[ToolGuard] = (),
    ) -> None:
        self.guards = only_guards(guards)
        self.tools = [each if isinstance(each, Tool) else Tool(each) for each in functions]
        self._names = names = [*_BUILT_IN_TOOLS, *(tool.name for tool in self.tools)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UsageError(f"Two tools are called {twice}. Rename yours.")
        self._given_model = model
        self._models: dict[tuple[object, ...], Model] = {}
        self._sandboxed: bool | None = None
        self._lock = threading.Lock()

    def close(self) -> None:
        self._models.clear()

    def equip(self, workspace: Path, settings: Settings, watcher: Watcher | None) -> Equipment:
        notify = notifier(watcher)
        gates = Gates(settings.shapes)
        permissions = Permissions(
            {"allow": settings.allow, "deny": settings.deny, "ask": settings.ask},
            [*self._names, *WEB_TOOLS],
            workspace,
        )
        demand_enforceable(settings, [*self._names, *WEB_TOOLS])
        if settings.search:
            engine_named(settings.search)
        with self._lock:
            models = {role: self._model(role, settings, notify) for role in get_args(Role)}
            sandboxed = self._has_sandbox(settings, notify)
        Prices(settings).demand_known(model.name for model in models.values())
        return Equipment(settings, gates, permissions, models, self.tools, sandboxed, self.guards)

    def _model(self, role: Role, settings: Settings, notify: Callable[[str], None]) -> Model:
        if self._given_model and role not in settings.role_model:
            return self._given_model
        name = settings.role_model.get(role, settings.model)
        key = name, settings.base_url, settings.model_timeout
        if key not in self._models:
            self._models[key] = open_model(name, settings, notify)
        return self._models[key]

    def _has_sandbox(self, settings: Settings, notify: Callable[[str], None]) -> bool:
        if self._sandboxed is None:
            self._sandboxed = (cause := why_no_sandbox()) is None
            if cause:
                then = (
                    "Commands run unconfined." if settings.yes else "Each command needs approval."
                )
                notify(f"No sandbox: {cause}. {then}")
        return self._sandboxed
