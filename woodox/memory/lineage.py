"""The user's own words: each steer, and the requests that a follow-up comes after."""

from woodox.memory.log import Log
from woodox.ontology.terms import Document


def steers(log: Log, task: str) -> list[str]:
    return [n["text"] for n in log.of_type("wx:Intervention", task) if n["kind"] == "steer"]


def earlier_tasks(log: Log, task: str) -> list[Document]:
    """The tasks that `task` continues, oldest first. One that was removed ends the line."""
    line: list[Document] = []
    node = log.node(task)
    while node and (node := log.node(node.get("follows", ""))):
        line.insert(0, node)
    return line
