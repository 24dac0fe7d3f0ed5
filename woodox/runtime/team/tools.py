"""The tools that a topology brings: `delegate` at L5, and `share` among parallel parts."""

from typing import Any

from woodox.errors import StepFailed, Stopped, ToolError
from woodox.memory.lineage import wholes
from woodox.ontology.nodes import ModelCall, Step, new_iri
from woodox.runtime.team.crew import Crew
from woodox.runtime.team.roster import Roster
from woodox.runtime.team.settling import Settler
from woodox.runtime.watch.commons import lending
from woodox.tools.secrets import without_own_secrets
from woodox.tools.tool import Output, Tool

_DEEPEST = 3


def tools_of_topology(crew: Crew) -> list[Tool[..., Any]]:
    tools, step = _Tools(crew), crew.desk.step()
    offered: list[Any] = [tools.delegate] if crew.desk.graph.task.level == "L5" else []
    if step and step.purpose == "part":
        offered.append(tools.share)
    return [Tool(function) for function in offered]


class _Tools:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._graph = crew.desk.graph

    def share(self, finding: str) -> str:
        """Tell the agents on the other steps something brief that they need to know."""
        assert self._crew.monitor.board is not None
        self._crew.monitor.board.share(finding, self._crew.desk.secrets)
        return "Shared."

    def delegate(self, goal: str, checks: list[str] | None = None) -> Output:
        """Hand a large sub-job to a new agent, which plans it, does it and has it checked.

        It sees none of your conversation. `checks` are commands that must exit 0 for its changes
        to be merged into your workspace. It draws on your budget.
        """
        if not goal.strip():
            raise ToolError("The goal is empty. Say what should be done.")
        commands = tuple(dict.fromkeys(filter(str.strip, checks or ())))
        step = self._step(without_own_secrets(goal.strip()), commands)
        settler = Settler(self._crew, roster := Roster(self._graph, [step.iri]))
        try:
            with lending(self._crew.monitor.commons.seats):
                settler.finish()
            settler.demand_merged(roster.first)
        except StepFailed as failure:
            return Output(str(failure), 1)
        except Stopped as stop:
            if type(stop) is not Stopped:
                raise
            self._crew.monitor.budgets.demand_all()
            return Output(f"{stop} The same call again goes on with it.", 1)
        proof = "Its checks pass." if commands else "It had no check, so it is unproven."
        return Output(f"Merged. {proof} {roster.first[0].reason}")

    def _step(self, goal: str, checks: tuple[str, ...]) -> Step:
        """A call that was cut off finds its step again."""
        graph, call = self._graph, self._graph.latest(ModelCall)
        asked = [step for step in graph.all(Step) if step.subtask and not step.was_derived_from]
        for step in (graph.get(each.iri, Step) for each in asked if each.text == goal):
            is_this_call = call and step.was_generated_by == call.iri
            if step.checks == checks and (is_this_call or step.disposition is None):
                return step
        can_delegate = len(wholes(graph.log, graph.task.iri)) + 1 < _DEEPEST
        step = Step(
            position=len(asked) + 1,
            text=goal,
            subtask=new_iri("Task"),
            name=f"job-{len(asked) + 1}",
            purpose="job",
            level="L5" if can_delegate else "L2",
            checks=checks,
            was_generated_by=call.iri if call else None,
        )
        return graph.add(step)
