"""The flags that make another agent the Do."""

from click import option

FLAGS = (
    option(
        "--agent",
        metavar="NAME",
        help="Another agent is the Do: claude, codex, gemini, mini-swe-agent or acp:COMMAND.",
    ),
    option(
        "--agent-command",
        metavar="COMMAND",
        help="Any command is the Do. It reads its instructions and prints its answer.",
    ),
)
