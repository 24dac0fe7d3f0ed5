"""The exit code that a tool's result spells out. Only its frame counts, never the output inside."""

import re

_CODE = r"(-?\d{1,10})\b"
_OPENING = re.compile(
    r"\s*(?:"
    r"(?:Observation: |<exception>(?s:.*?)</exception>\s*)?<returncode>"
    r'|\{\s*"(?:returncode|exit_code)": ?'
    r"|(?:Error: )?[Ee]xit ?code:? "
    r"|(?:(?:Command|Chunk ID|Wall time): .*\n)*Process exited with code "
    r"|The script ran(?:, then exited with Unix exit code| but produced .* exit code was): "
    rf"){_CODE}"
)
_CLOSING = re.compile(rf"\[(?:Command finished|The command completed) with exit code {_CODE}")
_ERROR = re.compile(
    r"(?:OBSERVATION:\n)?(?:Error|ERROR):|<tool_use_error>|The last command <command>"
)


def exit_code_in(result: str) -> int | None:
    if found := _OPENING.match(result, 0, 2000) or _CLOSING.search(result, len(result) - 400):
        return int(found[1])
    return 1 if _ERROR.match(result) else None
