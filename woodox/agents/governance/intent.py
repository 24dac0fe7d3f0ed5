"""What a call says that it will read, write and run."""

import posixpath
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from woodox.tools.permissions import WRITERS
from woodox.tools.shell_words import commands

_SHOW_A_FILE = {"cat", "head", "tail", "sed", "nl", "awk", "less", "more", "bat", "grep", "rg"}
_RUN_NO_CODE = _SHOW_A_FILE | {
    *("ls", "cd", "pwd", "find", "git", "echo", "printf", "wc", "tree", "which", "true", "sort"),
    *("mkdir", "touch", "cp", "mv", "rm", "tee", "stat", "file", "diff", "export"),
}
_IN_PLACE = re.compile(r"-[a-z0-9E]{0,3}i|--in-place")


class Intent(NamedTuple):
    """A command's words are all given: those that name no file do no harm."""

    reads: list[str]
    writes: list[str]
    runs_code: bool


def intent_of(tool: str, arguments: Mapping[str, Any]) -> Intent:
    if tool == "run":
        return _of_command(str(arguments.get("command", "")))
    path = [str(arguments.get("path", ""))]
    return Intent(path * (tool == "read_file"), path * (tool in WRITERS), False)


def _of_command(line: str) -> Intent:
    reads: list[str] = []
    writes: list[str] = []
    folder, runs_code = "", False
    for program, *words in commands(line):
        paths = [posixpath.join(folder, word) for word in words]
        if program == "cd":
            folder = paths[-1] if paths else "~"
        elif program == "tee" or (program in ("sed", "perl") and any(map(_IN_PLACE.match, words))):
            writes += paths
        else:
            targets = [paths[n] for n, (sign, _) in enumerate(pairwise(words), 1) if sign == ">"]
            writes += targets
            reads += paths if program in _SHOW_A_FILE and not targets else ()
            runs_code |= program not in _RUN_NO_CODE
    return Intent(reads, writes, runs_code)
