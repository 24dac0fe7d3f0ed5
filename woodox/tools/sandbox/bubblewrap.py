"""A policy as a bubblewrap command line."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from woodox.errors import ToolError
from woodox.tools.copy import Copy
from woodox.tools.sandbox.policy import Access, Policy
from woodox.tools.sandbox.toolchains import paths_in

_ROOT = Path("/")


def bubblewrap(policy: Policy, copy: Copy | None) -> list[str]:
    # A PID namespace of its own ends every child with the command, and hides our environment.
    argv = [_program(policy), "--die-with-parent", "--unshare-all", "--cap-drop", "ALL"]
    argv += ["--share-net"] * policy.network
    argv += ["--bind" if policy.access(_ROOT) == "write" else "--ro-bind", "/", "/"]
    argv += ["--dev", "/dev", "--proc", "/proc"]
    rules: dict[Path, Access] = {**policy.rules, **dict.fromkeys(_host_sockets(policy), "hide")}
    root = policy.workspace
    for path in sorted(rules.keys() - {_ROOT}, key=lambda path: len(path.parts)):
        if not os.access(path, os.F_OK):
            continue
        _clear_the_way(policy, path)
        if copy and path == root:
            argv += _mount_copy(path, copy)
        elif copy and path.is_relative_to(root) and not path.is_relative_to(policy.scratch):
            argv += _mount_in_copy(policy, path, rules[path], copy)
        else:
            argv += _mount(policy, path, rules[path])
    if copy and policy.access(root) != "write":
        argv += ["--remount-ro", str(root)]
    for link in filter(Path.is_symlink, policy.links):
        _clear_the_way(policy, link)
        argv += ["--symlink", str(link.readlink()), str(link)]
    return [*argv, "--chdir", str(root), "--"]


def _program(policy: Policy) -> str:
    """The real bwrap, not one that a command left in a folder on PATH."""
    folders = [f for f in paths_in("PATH") if policy.access(f.resolve()) != "write"]
    if program := shutil.which("bwrap", path=os.pathsep.join([os.defpath, *map(str, folders)])):
        return program
    raise ToolError("bwrap is only in a folder that commands can write to. Install it elsewhere.")


def _private(policy: Policy) -> dict[Path, Path]:
    """Hidden folders whose stand-ins keep their files from one command to the next."""
    return {Path("/tmp").resolve(): policy.scratch / "tmp", policy.home: policy.scratch / "home"}


def _mount(policy: Policy, path: Path, access: Access) -> list[str]:
    above = policy.access(path.parent)
    if access == "write":
        return ["--bind", str(path), str(path)]
    if access == "read":
        return [] if above == "read" else ["--ro-bind", str(path), str(path)]
    if stand_in := _private(policy).get(path):
        return ["--bind", str(stand_in), str(path)]
    if above == "hide":
        return []
    return ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]


def _mount_copy(workspace: Path, copy: Copy) -> list[str]:
    # At the original path, so that an editable install imports the copy's code.
    argv = ["--bind", str(copy.folder), str(workspace)]
    for name, source in copy.sources(workspace).items():
        argv += ["--ro-bind-try", str(source), str(workspace / name)]
    return argv


def _mount_in_copy(policy: Policy, path: Path, access: Access, copy: Copy) -> list[str]:
    """Inside a copy, nothing of the real workspace appears but what was borrowed."""
    if not copy.has_room_for(name := path.relative_to(policy.workspace)):
        return []
    if access == "hide":
        return _mount(policy, path, access)
    if copy.lender_of(name, policy.workspace):
        return []
    return [
        "--bind-try" if access == "write" else "--ro-bind-try",
        str(copy.folder / name),
        str(path),
    ]


def _clear_the_way(policy: Policy, path: Path) -> None:
    """Remove links that earlier commands left where bwrap must now make `path`."""
    private = _private(policy)
    folder = next((folder for folder in path.parents if folder in private), None)
    if folder and policy.access(path.parent) == "hide":
        step = private[folder]
        for part in path.relative_to(folder).parts:
            if os.path.islink(step := step / part):  # noqa: PTH114
                step.unlink()


def _host_sockets(policy: Policy) -> Iterator[Path]:
    """A read-only mount does not stop a connection, so each listening socket is covered."""
    with contextlib.suppress(OSError):
        rows = (row.split(None, 7) for row in Path("/proc/net/unix").read_bytes().splitlines())
        for name in {row[7] for row in rows if len(row) == 8 and row[7].startswith(b"/")}:
            path = Path(os.path.realpath(os.fsdecode(name)))
            with contextlib.suppress(OSError):
                if policy.access(path) != "hide" and path.is_socket():
                    yield path
