"""`web_search` and `fetch`, which Do has once the network is allowed."""

from woodox.runtime.toolbox import Functions, ToolContext


def web_tools(context: ToolContext) -> Functions:
    return []
