"""The sandbox of an outside agent: the network and its own files, and otherwise the same."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from woodox.tools.sandbox.policy import SHARED_FOLDERS, Access, Policy, links_on_the_way
from woodox.tools.sandbox.toolchains import DOWNLOADS, installation


def widened(
    policy: Policy, programs: Iterable[Path], own: Iterable[Path], logins: Iterable[Path]
) -> Policy:
    """`own` paths become readable even if they hold credentials, and `logins` writable."""
    # With a network, package caches are private.
    caches = {policy.home / name for name in DOWNLOADS}
    rules = {p: rule for p, rule in policy.rules.items() if (p in caches, rule) != (True, "read")}
    private = {policy.home, *(Path(name).resolve() for name in SHARED_FOLDERS)}
    closed = [path for path, rule in rules.items() if rule == "hide" and path not in private]
    links = set(policy.links)

    def show(path: Path, access: Access) -> None:
        real = Path(os.path.realpath(path))
        if os.access(real, os.F_OK) and real not in private and _is_fixed(policy, path):
            rules[real] = access
            links.update(links_on_the_way(path))

    for path in (path for program in programs for path in _needed_by(policy, program)):
        if not any(map(Path(os.path.realpath(path)).is_relative_to, closed)):
            show(path, "read")
    for path in own:
        show(path, "read")
    for path in logins:
        show(path, "write")
    wide = replace(policy, network=True, rules=rules)
    return replace(wide, links=sorted(link for link in links if wide.access(link) == "hide"))


def _is_fixed(policy: Policy, path: Path) -> bool:
    """What the agent can change, it could point at anything before its next turn."""
    steps = (*links_on_the_way(path), Path(os.path.realpath(path)))
    return all(policy.access(step) != "write" for step in steps)


def _needed_by(policy: Policy, program: Path) -> Iterator[Path]:
    """A program or a script, its interpreter, and the packages that each is installed with."""
    if not _is_fixed(policy, program):
        return
    for file in (program, *_interpreter(program)):
        real = Path(os.path.realpath(file))
        yield from (file, *installation(file.parent), *installation(real.parent))
        yield from [folder for folder in real.parents if folder.name == "node_modules"][-1:]


def _interpreter(script: Path) -> Iterator[Path]:
    with suppress(OSError), script.open("rb") as file:
        if (line := file.readline(1024)).startswith(b"#!/"):
            yield Path(os.fsdecode(line[2:].split()[0]))
            # Where the path of its Python is long, pip starts a script through `sh`.
            if (second := file.readline(1024).split())[:1] == [b"'''exec'"] and second[1:]:
                yield Path(os.fsdecode(second[1].strip(b"'\"")))
