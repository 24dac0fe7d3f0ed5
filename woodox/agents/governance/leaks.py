"""A command that plainly sends secrets to another machine."""

import re
from itertools import pairwise

from woodox.tools.shell_words import Command, Pipeline

_SENDERS = ("curl", "wget", "nc", "ncat", "netcat", "socat", "ssh", "scp", "rsync", "mail")
_COPIERS = ("scp", "rsync")
_SECRET_FILE = re.compile(
    r"(?:^|[/@=])(?:\.env(?:\.(?!example|sample|template|dist)\w+)*|\.netrc|\.pypirc|\.npmrc"
    r"|\.git-credentials|id_(?:rsa|ecdsa|ed25519)|\.ssh/?|\.aws(?:/credentials)?/?"
    r"|(?:credentials|secrets?)\.(?:json|ya?ml|toml))$"
)
# After these, a file is written, left out or used to log in. It is not sent.
_NOT_SENT = re.compile(r"(?:-[oOi]|--output|--exclude|--netrc-file|--key|--env-file|\d?>+)(?:=|$)")
_THIS_MACHINE = re.compile(r"(?:\w+://)?(?:localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0)(?:[:/].*)?")
_LONGEST_PIPE = 8
_READERS = ("cat", "base64", "tar", "zip", "gzip", "xxd", "head", "tail", "sort", "<")


def leak_in(pipeline: Pipeline) -> str | None:
    for number, command in enumerate(pipeline):
        if not _sends(command):
            continue
        # A substitution without quotes comes after the command that it feeds.
        takes_more = command[-1].endswith(("$", "<"))
        feeders = [
            *pipeline[max(number - _LONGEST_PIPE, 0) : number],
            *pipeline[number + 1 : number + 2] * takes_more,
        ]
        if any(words in (["env"], ["printenv"], ["set"]) for words in feeders):
            return f"This sends the environment out with {command[0]}."
        for words in (_sent_by(command), *(w for w in feeders if w[0] in _READERS)):
            if secret := _secret_among(words):
                return f"This sends {secret} out with {command[0]}."
    return None


def _sends(command: Command) -> bool:
    program, *words = command
    if program not in _SENDERS or any(map(_THIS_MACHINE.fullmatch, words)):
        return False
    return program not in _COPIERS or ":" in command[-1]


def _sent_by(command: Command) -> Command:
    """Less the URLs, and what a remote shell is told."""
    if command[0] == "ssh":
        return ["ssh", *(word for before, word in pairwise(command) if before == "<")]
    return [word for word in command if "://" not in word]


def _secret_among(words: Command) -> str | None:
    for before, word in pairwise(words):
        is_skipped = _NOT_SENT.fullmatch(before) or _NOT_SENT.match(word)
        if _SECRET_FILE.search(word) and not is_skipped:
            return word.rpartition("@")[2]
    return None
