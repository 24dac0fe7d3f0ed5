"""The object that users hold."""

import asyncio
import contextlib
import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self, get_args

from woodox.errors import UsageError
from woodox.memory.blackboard import Blackboard
from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.models.choose import open_model
from woodox.models.protocol import Model
from woodox.ontology.nodes import Role
from woodox.runtime.events import Event
from woodox.runtime.monitor import Watcher
from woodox.runtime.result import TaskResult
from woodox.runtime.task_run import BUILT_IN_TOOLS, TaskRun
from woodox.settings.schema import Settings
from woodox.settings.sources import existing_workspace
from woodox.shapes.gate import Gates
from woodox.tools.sandbox.probe import why_no_sandbox
from woodox.tools.tool import Tool
from woodox.validator.sources.web import engine_named

_MAX_GOAL_CHARACTERS = 1024 * 1024


class Runtime:
    """Runs tasks in one workspace, and reads their history.

    Other keywords are settings (`level`, `max_steps`, `allow_network` and so on), here or for one
    task. `approve` is asked about each command where there is no sandbox.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] = ".",
        *,
        tools: Iterable[Callable[..., Any]] = (),
        store: str | os.PathLike[str] | None = None,
        model: str | Model | None = None,
        base_url: str | None = None,
        approve: Callable[[str], bool] | None = None,
        **settings: Any,
    ) -> None:
        self._workspace = existing_workspace(workspace)
        self._store = Store.locate(store, self._workspace)
        if self._workspace.is_relative_to(self._store.folder):
            raise UsageError("The store may not hold the workspace. Give another --store.")
        self._tools = _as_tools(tools)
        self._approve = approve
        self._given_model = None if isinstance(model, str) else model
        name = model if isinstance(model, str) else None
        self._flags = {"model": name, "base_url": base_url, **settings}
        self._query_timeout = Settings.load(self._workspace, self._flags).query_timeout
        self._models: dict[tuple[object, ...], Model] = {}
        self._sandboxed: bool | None = None
        self._lock = threading.Lock()
        self._closed = False
        self._log: Log | None = self._store.open_log() if self._store.exists() else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the store and the models."""
        self._closed = True
        self._models.clear()
        if self._log:
            self._log.close()

    @property
    def blackboard(self) -> Blackboard:
        """Every task in the store, read-only."""
        return Blackboard(self._store, self._open_log(), self._query_timeout)

    def process_task(
        self,
        goal: str,
        checks: Sequence[str] | None = None,
        *,
        on_event: Callable[[Event], None] | None = None,
        **settings: Any,
    ) -> TaskResult:
        """Run a task to its end. Bad input raises `UsageError`; a failed task is a result."""
        return self._process(goal, checks, settings, on_event, threading.Event())

    async def aprocess_task(
        self,
        goal: str,
        checks: Sequence[str] | None = None,
        *,
        on_event: Callable[[Event], None] | None = None,
        **settings: Any,
    ) -> TaskResult:
        """`process_task` in a thread. Cancelling the await cancels the task."""
        cancel = threading.Event()
        work = asyncio.ensure_future(
            asyncio.to_thread(self._process, goal, checks, settings, on_event, cancel)
        )
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            cancel.set()
            with contextlib.suppress(Exception):
                await work
            raise

    def stream(
        self, goal: str, checks: Sequence[str] | None = None, **settings: Any
    ) -> Iterator[Event]:
        """Run a task and yield its events. Closing the iterator early cancels the task."""
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        cancel = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            work = thread.submit(self._process, goal, checks, settings, events.put, cancel)
            work.add_done_callback(lambda _: events.put(None))
            try:
                while event := events.get():
                    yield event
            finally:
                cancel.set()
        work.result()

    def _process(
        self,
        goal: str,
        checks: Sequence[str] | None,
        overrides: dict[str, Any],
        watcher: Watcher | None,
        cancel: threading.Event,
    ) -> TaskResult:
        if not goal.strip():
            raise UsageError("The goal is empty. Say what should be done.")
        if len(goal) > _MAX_GOAL_CHARACTERS:
            raise UsageError("The goal is over the limit of 1 MB. Shorten it.")
        given = {k: v for k, v in {"check": checks, **overrides}.items() if v is not None}
        settings = Settings.load(existing_workspace(self._workspace), self._flags | given)
        gates = Gates(settings.shapes)
        if settings.search:
            engine_named(settings.search)  # A bad one is refused now, not after the work.

        def notify(text: str) -> None:
            if watcher:
                watcher(Event("notice", text))

        with self._lock:
            models = {role: self._model(role, settings, notify) for role in get_args(Role)}
            sandboxed = self._has_sandbox(settings, notify)
        run = TaskRun(
            workspace=self._workspace,
            store=self._store,
            log=self._open_log(),
            settings=settings,
            gates=gates,
            models=models,
            tools=self._tools,
            sandboxed=sandboxed,
            approve=(lambda _: True) if settings.yes else self._approve,
            watcher=watcher,
            cancel=cancel,
        )
        return run.execute(goal.strip())

    def _open_log(self) -> Log:
        if self._closed:
            raise UsageError("This Runtime is closed. Make a new one.")
        with self._lock:
            self._log = self._log or self._store.open_log(create=True)
            return self._log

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
                asks = "Each command needs your approval." if self._approve else None
                then = asks or "Commands are refused unless you pass --yes."
                notify(
                    f"No sandbox: {cause}. {'Commands run unconfined.' if settings.yes else then}"
                )
        return self._sandboxed


def _as_tools(functions: Iterable[Callable[..., Any]]) -> list[Tool[..., Any]]:
    tools = [function if isinstance(function, Tool) else Tool(function) for function in functions]
    names = [*BUILT_IN_TOOLS, *(tool.name for tool in tools)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise UsageError(f"Two tools are called {twice}. Rename yours.")
    return tools
