"""Do, for a model too small to choose its steps: one file shown, and one rewrite asked for."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, Literal

from pydantic import create_model

from woodox.agents.check import Check
from woodox.agents.desk import Desk
from woodox.agents.do import Do, has_unread_steer
from woodox.agents.governance.scope import Scope
from woodox.agents.lead.relevance import LANGUAGES, file_to_create, part_of, ranked, tests_in
from woodox.agents.lead.splice import code_in, fit_python
from woodox.agents.lead.tools import tools_meant
from woodox.agents.lead.web import pages_named, search_results
from woodox.agents.prompts import opening
from woodox.agents.runner import CLOSED_SCHEMA, Runner
from woodox.agents.transcript import Step, read_conversation
from woodox.memory.digest import Digest, Message
from woodox.memory.projection import project
from woodox.ontology.terms import Document
from woodox.text import clip, estimate_tokens
from woodox.validator.proof.judges import is_judge, matches

_NOISE = re.compile(
    r"^(?:PASSED |FAILED |[=_-]{4,}|[.FEsx]+ +\[|\s*[\^~]+$|\s*at .*node:"
    r"|Traceback|\d+ (?:failed|passed)|E +Use -v|\s*$)"
)
_SAMPLES = 3
_WARM = 0.75
_WARMER = 0.125
_CLEAR_LEAD = 2
_MOST_CHOICES = 5
_MOST_RESULTS = 2


class Leader:
    def __init__(self, desk: Desk, check: Check, last_failure: Callable[[], str]) -> None:
        self._desk = desk
        self._runner = Runner(desk, "do")
        self._free = Do(desk)
        self._last_failure = last_failure
        self._commands = [c.command for c in desk.criteria() if c.command]
        # A prompt is read at a few dozen tokens a second on a CPU, so each part is kept short.
        self._part_limit = min(1600, self._runner.context_tokens * 2 // 3)
        opening_failure = check.opening_failure
        self._first_failure = self._essentials(opening_failure.text) if opening_failure else ""
        self._tried: set[str] = set()
        self._round = 0
        step = desk.step()
        self._diverges = bool(step and step.purpose in ("attempt", "reply") and step.position > 1)

    def work(self, cycle: int) -> str:
        desk, frame = self._desk, self._desk.frame()
        if frame.who == "no-tools":
            return self._free.work()
        if frame.goal_kind in ("question", "other") and (meant := tools_meant(desk)):
            answer = self._free.work(first_call_among=meant)
            return self._answer_from_results() if "<tool_call>" in answer else answer
        task = project(desk.graph, "do", self._runner.context_tokens // 3)
        if frame.goal_kind == "question" and not self._commands:
            return self._answer(task)
        if written := desk.journal.last_write:
            return written.text
        self._round = cycle
        failure = self._first_failure if cycle == 1 else self._essentials(self._last_failure())
        tests = tests_in(" ".join([failure, *self._commands]), desk.bench.files(), self._commands)
        test_text = desk.secrets.mask(desk.bench.read(tests[0])) if tests else ""
        path = self._choose_file(task, failure, test_text)
        if path is None:
            return self._free.work(first_call_among=frozenset({"write_file", "run"}))
        return self._rewrite(task, path, failure, test_text)

    def reword(self, cycle: int, answer: str) -> str:
        # Once a file is rewritten the answer is the harness's own, and there is no truer one.
        is_final = self._desk.bench.changes() and not has_unread_steer(self._desk)
        return answer if is_final else self.work(cycle)

    def _answer(self, task: Document) -> str:
        bench, goal = self._desk.bench, task["goal"]
        scored = ranked(goal, "", bench.files(), bench.read)
        shown = pages_named(goal, self._runner, self._part_limit)
        is_about_files = bool(scored) and scored[0][0] >= _CLEAR_LEAD
        if self._desk.settings.search and not (shown or is_about_files):
            shown = search_results(goal, self._runner, self._part_limit)
        if is_about_files or not shown:
            paths = [path for score, path in scored[:2] if score * 2 >= scored[0][0]]
            for path in paths[: 2 - len(shown)]:
                shown[path] = part_of(self._read(path), goal, "", self._part_limit)
        messages = opening("lead_answer", task=task, shown=shown)
        temperature = _WARM if task.get("claim") or self._diverges else 0
        return self._runner.ask(
            self._fitted(messages), max_tokens=400, temperature=temperature
        ).text

    def _answer_from_results(self) -> str:
        """For a model that goes on imitating its calls. It is shown their results alone."""
        graph, shown = self._desk.graph, dict[str, str]()
        steps = (s for s in read_conversation(graph.log, graph.task.iri) if isinstance(s, Step))
        for step in steps:
            for call, outcome in zip(step.reply.calls, step.outcomes, strict=False):
                if not outcome.exit_code and len(shown) < _MOST_RESULTS:
                    shown.setdefault(call.name, clip(outcome.text, self._part_limit))
        task = project(graph, "do", self._runner.context_tokens // 3)
        messages = opening("lead_answer", task=task, shown=shown)
        return self._runner.ask(self._fitted(messages), max_tokens=400).text

    def _choose_file(self, task: Document, failure: str, test_text: str) -> str | None:
        bench, goal, leave = self._desk.bench, task["goal"], task.get("mayEdit", [])
        files, scope = bench.files(), Scope.of(self._desk.frame())
        if (path := file_to_create(goal, self._first_failure, files)) and scope.allows(path):
            return path
        open_to_do = [
            path
            for path in filter(scope.allows, files)
            if not is_judge(path, self._commands) or any(matches(path, glob) for glob in leave)
        ]
        scored = ranked(goal, f"{failure}\n{test_text}", open_to_do, bench.read)
        close = [
            path for score, path in scored[:_MOST_CHOICES] if score > scored[0][0] - _CLEAR_LEAD
        ]
        if len(close) < 2 or scored[0][0] == 0:
            return close[0] if close and scored[0][0] else None
        one_of_them: Any = Literal[tuple(close)]
        shape = create_model(
            "Choice",
            __config__=CLOSED_SCHEMA,
            path=one_of_them,
        )
        messages = opening("lead_choose", task=task, failure=failure, paths=close)
        choice = self._runner.structured(messages, shape, temperature=_WARM * (self._round > 1))
        return str(choice.model_dump()["path"]) if choice else close[0]

    def _rewrite(self, task: Document, path: str, failure: str, test_text: str) -> str:
        current = self._read(path) if path in self._desk.bench.files() else ""
        is_changed = any(change.path == path for change in self._desk.bench.changes())
        at_start = self._desk.bench.read(path, at_start=True)
        original = self._desk.secrets.mask(at_start) if is_changed else current
        self._tried |= {current, original}
        attempts = [(original, self._first_failure)] * _SAMPLES
        # Mending keeps what progress was made, but the model often just repeats itself.
        if self._round % 2 == 0 or original == current:
            attempts[0] = current, failure
        for number, (base, output) in enumerate(attempts):
            is_warm = self._round > 1 or number or self._diverges
            temperature = _WARM + number * _WARMER if is_warm else 0
            content = self._sample(task, path, base, output, test_text, temperature)
            if content and content not in self._tried:
                return self._runner.use("write_file", {"path": path, "content": content}).text
        return f"Found no new way to change {path}."

    def _sample(
        self, task: Document, path: str, base: str, failure: str, test: str, temperature: float
    ) -> str | None:
        """`base` with the part that matters rewritten, if the reply can be used."""
        part = part_of(base, task["goal"], f"{failure}\n{test}", self._part_limit)
        language = LANGUAGES.get(PurePosixPath(path).suffix, "text")
        messages = opening(
            "lead_rewrite",
            task=task,
            path=path,
            language=language,
            code=part.rstrip("\n"),
            test=test.strip() if len(test) <= self._part_limit // 2 else "",
            failure=failure,
        )
        reply = self._runner.ask(
            self._fitted(messages),
            pattern=f"```{language}\n([^`]|`[^`]|``[^`])*\n```",
            temperature=temperature,
            max_tokens=estimate_tokens(part) + 320,
        )
        if reply.cut_short or not (code := code_in(reply.text)).strip():
            return None
        new = fit_python(part, code) if language == "python" else code
        return new and (base.replace(part, new, 1) if part else new)

    def _read(self, path: str) -> str:
        outcome = self._runner.use("read_file", {"path": path})
        return "" if outcome.exit_code else outcome.text

    def _essentials(self, output: str) -> str:
        output = output.replace(f"{self._desk.bench.workspace}/", "")
        lines = [line[:200] for line in output.splitlines() if not _NOISE.match(line)]
        return clip("\n".join(lines), self._part_limit // 2)

    def _fitted(self, messages: list[Message]) -> list[Message]:
        digest = Digest(self._runner.context_tokens)
        digest.pin(messages)
        return digest.messages()
