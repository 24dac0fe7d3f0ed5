"""Telling a check that could not run from one that ran and failed."""

import re

from woodox.validator.proof.bench import Bench, Run

_NO_PROGRAM = re.compile(
    r"(?m)(?:sh|env)(?:: line \d+|: \d+)?: [‘']?([^\s:’']+)[’']?: (?:command not found|not found)$"
    r"|^(?:make(?:\[\d+\])?|\S*env): [‘']?([^\s:’'/]+)[’']?: No such file or directory$"
    r"|sh(?:: line \d+)?: (/[^\s:]+): No such file or directory$"
)
_NO_MODULE = re.compile(r"No module named '?(\w+)|Cannot find (?:module|package) '([@\w][\w/-]*)'")
_NO_NETWORK = re.compile(
    r"Temporary failure in name resolution|Could not resolve host|Couldn't resolve host"
    r"|Network is unreachable|EAI_AGAIN|ENOTFOUND|Name or service not known|dial tcp: lookup"
    r"|network is unreachable|nodename nor servname"
)
_ASSERTION = re.compile(r"AssertionError|^E +assert |assertion .*failed", re.MULTILINE)
_TOOLS = {"pytest", "ruff", "mypy", "black", "flake8", "pylint", "tox", "nox", "coverage", "pip"}
_MANIFESTS = ("requirements.txt", "requirements-dev.txt", "pyproject.toml", "package.json")


def why_it_cannot_run(run: Run, bench: Bench) -> str | None:
    """The environment's fault, with its remedy. None if the work may be to blame."""
    if run.refused:
        return run.text.removeprefix("Refused: ")
    if run.exit_code == 0 or _ASSERTION.search(run.text):
        return None
    if missing := _NO_PROGRAM.search(run.text):
        program = missing[missing.lastindex or 0]
        if not program.startswith(str(bench.workspace)) and not _came_with_work(program, bench):
            return f"`{program}` is not installed, or not on PATH. Install it, and run again."
    if missing := _NO_MODULE.search(run.text):
        module = missing[missing.lastindex or 0]
        if module in _TOOLS or _is_declared(module, bench):
            return f"`{module}` is not installed. Install it, and run again."
    if (fault := _NO_NETWORK.search(run.text)) and not _is_own_message(fault[0], run, bench):
        return "It needs the network. Pass --allow-network, or fetch what it needs first."
    return None


def _came_with_work(name: str, bench: Bench) -> bool:
    """True if Do's own change calls the missing program."""
    return any(
        name in bench.read(path) and name not in bench.read(path, at_start=True)
        for path, _, _ in bench.changes()[:50]
    )


def _is_own_message(words: str, run: Run, bench: Bench) -> bool:
    named = [path for path in bench.files() if path.rpartition("/")[2] in run.text[-20_000:]]
    return any(words in bench.read(path) for path in named[:20])


def _is_declared(module: str, bench: Bench) -> bool:
    if any(f"/{module}/" in f"/{path}" or f"/{module}." in f"/{path}" for path in bench.files()):
        return False
    name = re.escape(module).replace("_", "[-_]")
    as_requirement = re.compile(rf"(?im)(?:^|(?<!name = )(?<!\"name\": )[\"']){name}(?![\w.-])")
    return any(as_requirement.search(bench.read(path, at_start=True)) for path in _MANIFESTS)
