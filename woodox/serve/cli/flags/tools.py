"""The flags that give an agent its tools, and widen their sandbox."""

from click import option

MCP = option(
    "--mcp",
    multiple=True,
    metavar="NAME=COMMAND|NAME=URL|FILE",
    help="An MCP server whose tools the agent gets, or a JSON file of them.",
)
FLAGS = (
    MCP,
    option("--tool-timeout", metavar="SECONDS", help="For one command or MCP call."),
    option("--allow-network", is_flag=True, default=None, help="Let commands reach the network."),
    option("--allow-path", multiple=True, metavar="DIR", help="Another folder to read and write."),
)
