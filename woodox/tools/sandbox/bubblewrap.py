"""A policy as a bubblewrap command line."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from woodox.tools.sandbox.policy import Access, Policy


class Copy(NamedTuple):
    """Another state of the workspace, and the paths that it borrows from the real one."""

    folder: Path
    borrowed: Sequence[str]


def bubblewrap(policy: Policy, copy: Copy | None) -> list[str]:
    # A PID namespace of its own ends every child with the command, and hides our environment.
    argv = ["bwrap", "--die-with-parent", "--unshare-all", "--cap-drop", "ALL"]
    argv += ["--share-net"] * policy.network
    argv += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    rules: dict[Path, Access] = {**policy.rules, **dict.fromkeys(_host_sockets(policy), "hide")}
    for path in sorted(rules, key=lambda path: len(path.parts)):
        if copy and path == policy.workspace:
            # Mounted at the original path, so that an editable install imports the copy's code.
            argv += ["--bind", str(copy.folder), str(path)]
            for name in copy.borrowed:
                argv += ["--ro-bind-try", str(path / name), str(path / name)]
        elif os.access(path, os.F_OK):
            argv += _mount(policy, path, rules[path])
    return [*argv, "--chdir", str(policy.workspace), "--"]


def _mount(policy: Policy, path: Path, access: Access) -> list[str]:
    above = policy.access(path.parent)
    if access == "write":
        return ["--bind", str(path), str(path)]
    if access == "read":
        return [] if above == "read" else ["--ro-bind", str(path), str(path)]
    if path == Path("/tmp"):
        return ["--bind", str(policy.scratch / "tmp"), "/tmp"]
    if above == "hide" and path != policy.home:
        return []
    return ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]


def _host_sockets(policy: Policy) -> Iterator[Path]:
    """A read-only mount does not stop a connection, so each listening socket is covered."""
    with contextlib.suppress(OSError):
        rows = (row.split(None, 7) for row in Path("/proc/net/unix").read_bytes().splitlines())
        for name in {row[7] for row in rows if len(row) == 8 and row[7].startswith(b"/")}:
            path = Path(os.path.realpath(os.fsdecode(name)))
            with contextlib.suppress(OSError):
                if policy.access(path) != "hide" and path.is_socket():
                    yield path
