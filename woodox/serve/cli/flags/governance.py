"""The flags that bound what an agent may do."""

from click import option

FLAGS = (
    option("--shapes", metavar="DIR", help="Your own SHACL shapes for the gates."),
    option("--allow", multiple=True, metavar="TOOL[:GLOB]", help="Calls that need not ask."),
    option("--deny", multiple=True, metavar="TOOL[:GLOB]", help="Calls that are refused."),
    option("--ask", multiple=True, metavar="TOOL[:GLOB]", help="Calls that wait for approval."),
)
