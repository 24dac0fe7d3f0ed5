"""The callback handler that a LangGraph user holds, and the Check node that it gives."""

import os
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig
from langgraph.errors import GraphBubbleUp

from woodox.errors import UsageError
from woodox.memory.store import Store
from woodox.models.prices import Prices
from woodox.runtime.guest.runs import CheckedRun
from woodox.runtime.guest.state import MESSAGES, answer_in, messages_in, result_in, value_of
from woodox.runtime.guest.visit import Visit
from woodox.settings.schema import Settings
from woodox.settings.sources import existing_workspace

STATE_KEY = "woodox"


class GraphRecorder(BaseCallbackHandler):
    """Records each run of a LangGraph graph as a task. Give it to the graph as a callback.

    Other keywords are settings, such as `max_cycles` or `may_edit`.
    """

    # Or a run with no baseline would go ahead.
    raise_error = True

    def __init__(
        self,
        workspace: str | os.PathLike[str] = ".",
        *,
        store: str | os.PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        self._workspace = existing_workspace(workspace)
        self._store = Store.locate(store, self._workspace)
        self._settings = settings
        self._prices = Prices(Settings.load(self._workspace, settings))
        self._checking: dict[str, Any] | None = None
        self._answer = MESSAGES
        self._roots: set[UUID] = set()
        self._visits: dict[UUID | None, Visit] = {}
        """By the id of each run under way, however deep."""

    def check_node(
        self, checks: Sequence[str] | None = None, *, answer: str = MESSAGES
    ) -> Callable[..., dict[str, Any]]:
        """Check, as a node. It writes to the state's key `woodox`. `answer` is the key to judge."""
        if self._checking is not None:
            raise UsageError("A recorder has one Check node. Make another GraphRecorder.")
        given = self._settings | ({} if checks is None else {"check": checks})
        Settings.load(self._workspace, given)
        self._checking, self._answer = given | {"level": "L1", "lead": True}, answer

        def check(state: Any, config: RunnableConfig) -> dict[str, Any]:
            visit = self._visits.get(getattr(config.get("callbacks"), "parent_run_id", None))
            if visit is None or not isinstance(visit.run, CheckedRun):
                raise UsageError(
                    "Check has no baseline from before the work. Give the graph its recorder: "
                    "graph.with_config(callbacks=[recorder])."
                )
            if answer != MESSAGES and value_of(state, answer) is None:
                raise UsageError(
                    f"The state holds no `{answer}`. Name the answer's key in answer=."
                )
            messages = messages_in(value_of(state, MESSAGES))
            visit.scribe.catch_up(messages)
            report = visit.run.check(answer_in(state, answer))
            # `add_messages` gives each an id. Without it, a new list could replace the old.
            if report["feedback"] and messages and all(message.id for message in messages):
                return {STATE_KEY: report, MESSAGES: [HumanMessage(report["feedback"])]}
            return {STATE_KEY: report}

        return check

    def on_chain_start(self, serialized: Any, inputs: Any, *, run_id: UUID, **about: Any) -> None:
        if self._join(run_id, about) is None:
            thread = (about.get("metadata") or {}).get("thread_id")
            place = self._store, self._workspace, self._prices
            self._visits[run_id] = Visit(*place, inputs, thread, self._checking)
            self._roots.add(run_id)

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_: Any) -> None:
        if visit := self._leave_chain(run_id):
            visit.end(answer_in(outputs, self._answer))

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if visit := self._leave_chain(run_id):
            visit.end("", None if isinstance(error, GraphBubbleUp) else error)

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **about: Any
    ) -> None:
        if visit := self._join(run_id, about):
            name = (about.get("metadata") or {}).get("ls_model_name") or _name(serialized, about)
            visit.scribe.model_began(run_id, name, messages[0])

    def on_llm_start(
        self, serialized: Any, prompts: list[str], *, run_id: UUID, **about: Any
    ) -> None:
        self.on_chat_model_start(serialized, [[HumanMessage(prompts[0])]], run_id=run_id, **about)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if visit := self._visits.pop(run_id, None):
            first = next((each for group in response.generations for each in group), None)
            if not isinstance(reply := getattr(first, "message", None), AIMessage):
                reply = AIMessage(first.text if first else "")
            visit.scribe.model_ended(run_id, reply)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if visit := self._visits.pop(run_id, None):
            visit.scribe.model_ended(run_id, error)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **about: Any) -> None:
        if visit := self._join(run_id, about):
            arguments = input_str if about.get("inputs") is None else about["inputs"]
            name, call_id = _name(serialized, about), about.get("tool_call_id")
            visit.scribe.tool_began(run_id, name, arguments, call_id)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if visit := self._visits.pop(run_id, None):
            visit.scribe.tool_ended(run_id, result_in(output))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if visit := self._visits.pop(run_id, None):
            if isinstance(error, Exception) and not isinstance(error, GraphBubbleUp):
                visit.scribe.tool_ended(run_id, error)
            else:
                visit.scribe.tool_was_cut_off(run_id)

    def on_retriever_start(self, serialized: Any, query: str, **about: Any) -> None:
        self.on_tool_start(serialized, query, **about)

    def on_retriever_end(self, documents: Sequence[Any], **about: Any) -> None:
        self.on_tool_end("\n\n".join(each.page_content for each in documents), **about)

    def on_retriever_error(self, error: BaseException, **about: Any) -> None:
        self.on_tool_error(error, **about)

    def _join(self, run_id: UUID, about: dict[str, Any]) -> Visit | None:
        if visit := self._visits.get(about.get("parent_run_id")):
            self._visits[run_id] = visit
        return visit

    def _leave_chain(self, run_id: UUID) -> Visit | None:
        """The visit, if this was the whole graph."""
        visit = self._visits.pop(run_id, None)
        if run_id not in self._roots:
            return None
        self._roots.remove(run_id)
        for straggler in [run for run, other in self._visits.copy().items() if other is visit]:
            self._visits.pop(straggler, None)
        return visit


def _name(serialized: Any, about: dict[str, Any]) -> str:
    return str((serialized or {}).get("name") or about.get("name") or "unnamed")
