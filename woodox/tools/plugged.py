"""The tools of other people's plug-ins: an entry point is a function, or a list of them."""

from collections.abc import Callable, Mapping
from importlib.metadata import EntryPoint
from typing import Any

from woodox import plugins
from woodox.errors import UsageError
from woodox.settings.keyring import Subject
from woodox.tools.signed import Definition, Patience
from woodox.tools.tool import Output, Tool


class PlugIn:
    def __init__(self, point: EntryPoint) -> None:
        # Not the module's path or the version: moving the code must not make it a first use.
        package = point.dist.name if point.dist else ""
        self.subject = Subject("plug-in", f"{package}:{point.name}", point.name)
        loaded = plugins.load(point)
        functions = loaded if isinstance(loaded, list | tuple) else [loaded]
        try:
            if not all(map(callable, functions)):
                raise UsageError("It must be a function, or a list of functions.")
            tools = [each if isinstance(each, Tool) else Tool(each) for each in functions]
            self._tools = {tool.name: tool for tool in tools}
            if len(self._tools) < len(tools):
                raise UsageError("Two of its tools have one name.")
        except UsageError as error:
            raise UsageError(
                f"The plug-in {point.name} ({point.value}) gives no tools. {error} "
                "Repair it, or uninstall it."
            ) from error
        self.definitions: Mapping[str, Definition] = {
            tool.name: {key: tool.schema[key] for key in ("description", "parameters")}
            for tool in tools
        }

    def validate(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        return self._tools[name].validate(arguments)

    def call(
        self, name: str, arguments: dict[str, Any], patience: Patience, admit: Callable[[], None]
    ) -> Output:
        return self._tools[name].invoke(arguments)


def tool_plug_ins() -> list[PlugIn]:
    points = plugins.installed("tools").values()
    return [PlugIn(point) for point in points if not plugins.is_built_in(point)]
