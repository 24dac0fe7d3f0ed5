"""Do: works on the task with tools, and takes Check's feedback from one cycle to the next."""

from woodox.agents.desk import Desk
from woodox.agents.listing import file_listing
from woodox.agents.prompts import opening, render
from woodox.agents.runner import Runner
from woodox.memory.digest import Digest, Turn, size
from woodox.memory.projection import project
from woodox.text import clip


class Do:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._runner = Runner(desk, "do")
        self._digest = Digest(self._runner.context_tokens)
        self._files = file_listing(desk, "do")
        self._answer: str | None = None

    def work(self, *, first_call_among: frozenset[str] | None = None) -> str:
        """One turn. Given `first_call_among`, only those tools are offered and one must be used."""
        task = project(self._desk.graph, "do", self._runner.context_tokens // 2)
        tools = self._runner.tools(first_call_among)
        criteria_apply = any(criterion.method != "answer" for criterion in self._desk.criteria())
        pinned = opening(
            "do", task=task, has_tools=bool(tools), criteria_apply=criteria_apply, files=self._files
        )
        self._digest.pin(pinned, overhead=size(tools))
        if self._answer is not None:
            verdict = self._desk.graph.task.judged_by or ""
            self._digest.add(Turn(clip(self._answer, 2000) or "Done.", verdict))
            self._digest.tell(render("feedback", task=task) or "Go on.", verdict, "Sent back")
        self._answer = self._runner.work(self._digest, tools, must_call=bool(first_call_among))
        return self._answer

    def reword(self, answer: str) -> str:
        """Another turn with the same tools, as making a claim true also mends it."""
        return self.work()
