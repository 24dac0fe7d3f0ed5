"""The parts of a frame that bound Do: who, when, where and how."""

from datetime import timedelta
from typing import Any

from woodox.agents.desk import Desk
from woodox.ontology.nodes import Level, now


def limits_of(desk: Desk, level: Level) -> dict[str, Any]:
    """As properties of a `Frame`."""
    seconds = desk.monitor.seconds_left()
    return {
        "who": "no-tools" if level == "L0" else "read-write",
        "when": None if seconds is None else now() + timedelta(seconds=seconds),
    }
