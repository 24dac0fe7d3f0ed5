"""The flags that make another agent the Do."""

from click import option

FLAGS = (
    option("--agent", metavar="NAME", help="Another agent is the Do."),
    option("--agent-command", metavar="COMMAND", help="Any command is the Do."),
)
