"""The flags that bound what an agent may do."""

from click import option

FLAGS = (
    option("--access", metavar="read-only|read-write", help="Whether Do may change files."),
    option("--scope", multiple=True, metavar="GLOB", help="Paths that Do may change. ! excludes."),
    option("--forbid", multiple=True, metavar="TOOL", help="A tool that Do may not use."),
    option("--deadline", metavar="TIME", help="When the task stops, as in 17:30."),
    option("--article", multiple=True, metavar="TEXT", help="Adds to the constitution."),
    option(
        "--methodology",
        multiple=True,
        metavar="[NAME=]advise|strict|off",
        help="For the gates reproduce, read-first and find-cause. Default: advise.",
    ),
    option("--shapes", metavar="DIR", help="Your own SHACL shapes for the gates."),
    option("--allow", multiple=True, metavar="TOOL[:GLOB]", help="Calls that need not ask."),
    option("--deny", multiple=True, metavar="TOOL[:GLOB]", help="Calls that are refused."),
    option("--ask", multiple=True, metavar="TOOL[:GLOB]", help="Calls that wait for approval."),
)
