"""Calls in few words, and in a form in which two of them can be compared."""

import json
import re
from collections.abc import Mapping

from woodox.text import one_line
from woodox.traces.deeds import Deed, as_text
from woodox.traces.file_writes import path_in

_INCIDENTAL = re.compile(
    r"(?P<tmp>(?:/private)?(?:/var/folders/[\w+-]+/[\w+-]+/T|(?:/var)?/tmp)"
    r"(?:/pytest-of-[\w.-]+/pytest-\d+)?/(?:[\w.-]+(?=/)|(?:tmp\.)?[\w-]++(?!\.\w))"
    r"|(?<=/)tmp[\w-]{6,}"
    r"|[A-Z]:\\+Users\\+[^\\]+\\+AppData\\+Local\\+Temp\\+[\w.-]+)"
    r"|(?P<id>\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-7][0-9A-HJKMNP-TV-Z]{25}"
    r"|0x[0-9a-f]{6,}|(?:call|toolu|msg|req)_[A-Za-z0-9]{12,})\b|(?<=Chunk ID: )\w+)"
    r"|(?P<time>\b(?:\d{4}-\d\d-\d\d[T ]|[A-Z][a-z]{2} [ \d]\d (?=\d\d:\d\d ))\d\d:\d\d"
    r"(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?|\b\d\d:\d\d:\d\d\b"
    r"|\b\d{1,9}(?:\.\d{1,9} ?(?:m?s|seconds)| ?ms)\b|\bduration\w*\W{1,3}[\d.]+)"
)
_ABOUT_THE_CALL = {"description", "explanation", "justification", "thought", "call_id"}
_WRAPPING = re.compile(
    r"(?m)^(?:</?\w+>|<returncode>.*|exit ?code: .*|ERROR:?|\[exit .*)$|^Code output:"
)
_ERROR_LINES = (
    re.compile(r"(?m)^(?:E +|FAILED .* - )?[\w.]*(?:Error|Exception)\b.*"),
    re.compile(r"(?m)^(?:E  |FAILED |FAIL\b|ERROR\b|--- FAIL).*"),
    re.compile(r"(?im)^.{0,200}\b(?:error|failed|not found|no such|denied|refused)\b.*"),
)


def steady(text: str, *workspaces: str) -> str:
    """Without what differs between two runs of the same thing: ids, times, temporary folders."""
    for workspace in sorted((each.rstrip("/") for each in workspaces), key=len, reverse=True):
        if len(workspace) > 1:
            text = text.replace(f"{workspace}/", "").replace(workspace, ".")
    return _INCIDENTAL.sub(lambda match: f"<{match.lastgroup}>", text)


def call_key(deed: Deed, *workspaces: str) -> str:
    if deed.command:
        return steady(deed.command.strip(), *workspaces)
    given = deed.action.arguments
    if isinstance(given, Mapping):
        kept = {str(name): given[name] for name in given if name not in _ABOUT_THE_CALL}
        # A thought is all that a `think` call has.
        given = json.dumps(kept or dict(given), sort_keys=True, ensure_ascii=False, default=str)
    return steady(f"{deed.action.tool} {as_text(given)}", *workspaces)


def named(deed: Deed) -> str:
    if deed.command:
        return f"`{one_line(deed.command, 80)}`"
    if path := deed.writes[0].path if deed.writes else path_in(deed.action.arguments):
        return f"`{deed.action.tool} {one_line(path, 160)}`"
    given = deed.action.arguments
    values = given.values() if isinstance(given, Mapping) else [given or ""]
    return f"`{one_line(' '.join([deed.action.tool, *map(as_text, values)]), 80)}`"


def error_in(text: str) -> str:
    """The line of an output that says best what went wrong."""
    text = _WRAPPING.sub("", text)
    for pattern in _ERROR_LINES:
        if lines := pattern.findall(text):
            return one_line(re.sub(r"^E +", "", lines[-1]), 160)
    return one_line(text.strip().rpartition("\n")[2], 160)


def error_of(deed: Deed) -> str:
    return (error_in(deed.output) or f"exit status {deed.action.exit_code}").rstrip(".:")
