"""The flags that give an agent its tools, and widen their sandbox."""

from click import option

FLAGS = (
    option("--tool-timeout", metavar="SECONDS", help="For one command."),
    option("--allow-network", is_flag=True, default=None, help="Let commands reach the network."),
    option("--allow-path", multiple=True, metavar="DIR", help="Another folder to read and write."),
)
