"""Topologies in which steps are run as tasks of their own, each in a copy of the workspace."""

from woodox.agents.topologies import COUNCIL, topology_of
from woodox.runtime.team.attempts import Attempts
from woodox.runtime.team.council import Council
from woodox.runtime.team.crew import Crew
from woodox.runtime.team.parts import Parts

__all__ = ["Crew", "team_for"]


def team_for(crew: Crew) -> Parts | Attempts | Council | None:
    topology = topology_of(crew.desk.graph.task)
    if topology is COUNCIL:
        return Council(crew)
    if topology.level == "L4":
        return Attempts(crew)
    return Parts(crew) if topology.level == "L3" else None
