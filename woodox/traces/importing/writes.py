"""The files that a foreign tool call plainly wrote."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from woodox.traces.trace import Action

_FILE_TOOLS = {
    **dict.fromkeys(("write", "writefile", "writetofile", "createfile"), "added"),
    **dict.fromkeys(
        ("edit", "multiedit", "notebookedit", "editfile", "strreplace", "replace", "replaceinfile"),
        "modified",
    ),
    "deletefile": "deleted",
}
_EDITOR_COMMANDS = {
    "create": "added",
    **dict.fromkeys(("str_replace", "insert", "undo_edit"), "modified"),
}
_PATH_KEYS = ("file_path", "path", "notebook_path", "filePath", "filename", "target_file")
_PATCH_LINE = re.compile(r"\n\*\*\* (Add|Update|Delete) File: ([^\r\n]+)")
_PATCH_CHANGES = {"Add": "added", "Update": "modified", "Delete": "deleted"}
_PATH = r"""["']?([\w./@+-]+)["']?"""
_AFTER_CD = rf"\s*(?:cd {_PATH} *&& *)?"
_COMMANDS = [
    (re.compile(_AFTER_CD + pattern + r" *(?:\r?$|&&|;|<<)", re.MULTILINE), change)
    for pattern, change in (
        (rf"cat *(?:<<-? *\S+ *)?> *{_PATH}", "added"),
        (rf"cat *(?:<<-? *\S+ *)?>> *{_PATH}", "modified"),
        (rf"""sed -i(?: -[Ee])* (?:'[^']*'|"[^"]*") {_PATH}""", "modified"),
        (rf"create {_PATH}", "added"),
    )
]
_FAILED = re.compile(r"\s*(?:<tool_use_error>|error\b|failed\b|apply_patch verification)", re.I)
_OVERWROTE = re.compile(r"has been updated|overwr[io]t", re.IGNORECASE)


def files_written(action: Action, workspace: str) -> dict[str, str]:
    """Each path, within the workspace if it lies there, and its change. Empty if it failed."""
    if action.result is None or action.exit_code or _FAILED.match(action.result):
        return {}
    written = {}
    for path, change in _named(action.tool, action.arguments):
        name = posixpath.normpath(path.strip())
        name = name.removeprefix(workspace.rstrip("/") + "/") if workspace else name
        if not name.startswith("/dev/"):
            was_there = change == "added" and _OVERWROTE.search(action.result, 0, 400)
            written[name] = "modified" if was_there else change
    return written


def _named(tool: str, arguments: Any) -> Iterator[tuple[str, str]]:
    given = arguments if isinstance(arguments, dict) else {"command": arguments}
    command = given.get("command") or given.get("cmd") or given.get("input") or given.get("patch")
    if isinstance(command, list):
        tool, command = str(command[0]), command[-1]
    command = command if isinstance(command, str) else ""
    path = next(filter(None, map(given.get, _PATH_KEYS)), None)
    change = _EDITOR_COMMANDS.get(command) or _FILE_TOOLS.get(tool.lower().replace("_", ""))
    if change and isinstance(path, str):
        yield path, change
    elif "*** Begin Patch" in command and (
        "patch" in tool.lower() or "apply_patch" in command[:200]
    ):
        yield from ((name, _PATCH_CHANGES[verb]) for verb, name in _PATCH_LINE.findall(command))
    else:
        for pattern, change in _COMMANDS:
            if found := pattern.match(command):
                yield posixpath.join(found[1] or "", found[2]), change
