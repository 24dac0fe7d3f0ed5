"""What a part is told about the whole. It is pinned, so its size is bounded."""

from woodox.agents.desk import Desk
from woodox.agents.prompts import render
from woodox.ontology.nodes import Frame, Step, Task
from woodox.text import clip

_ROOM_FOR_NEEDS = 3000
_MOST_NEEDS = 15


def brief_for(desk: Desk, step: Step, whole: Frame) -> str:
    needs = [desk.graph.get(iri, Step) for iri in step.needs[-_MOST_NEEDS:]]
    goal = desk.graph.get(desk.graph.task.parent, Task).goal
    # A small model would do the whole job, or copy these words into the file.
    is_led = desk.is_led("do")
    return render(
        "brief",
        whole="" if is_led or goal in step.text else goal,
        above="" if is_led else whole.brief,
        needs={}
        if is_led
        else {n.name: clip(n.reason or "", _ROOM_FOR_NEEDS // len(needs)) for n in needs},
        own=step.brief,
    )
