"""Tools, validators and topologies are found by entry point, Woodox's own among them."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from woodox.errors import UsageError

Group = Literal["tools", "validators", "topologies"]


@cache
def installed(group: Group) -> dict[str, EntryPoint]:
    """By name, with Woodox's own first. Nothing is imported yet."""
    found: dict[str, EntryPoint] = {}
    for point in sorted(entry_points(group=f"woodox.{group}"), key=lambda p: not is_built_in(p)):
        if (first := found.setdefault(point.name, point)).value != point.value:
            raise UsageError(
                f"Two plug-ins in woodox.{group} are called {point.name}: {first.value} and "
                f"{point.value}. Uninstall one."
            )
    return found


def is_built_in(point: EntryPoint) -> bool:
    return point.module.startswith("woodox.")


def load(point: EntryPoint) -> Any:
    try:
        return point.load()
    except Exception as error:  # Somebody else's module may raise anything.
        raise UsageError(
            f"The plug-in {point.name} ({point.value}) does not load: "
            f"{type(error).__name__}: {error}. Repair it, or uninstall it."
        ) from error
