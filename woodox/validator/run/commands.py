"""Claims that a command was run, that it succeeded, or that work was committed."""

import re
from collections.abc import Iterator, Sequence

from woodox.text import one_line
from woodox.validator.proof.bench import Run
from woodox.validator.run.record import Record, Settled, contradicted, supported
from woodox.validator.run.tests import RUNS_TESTS

_PROGRAMS = (
    r"pytest|unittest|ruff|mypy|pyright|black|flake8|pylint|eslint|prettier|tsc|tox|jest|clippy"
    r"|gofmt"
    r"|(?:npm|cargo|go|make) (?:run )?(?:test|build|lint|check|fmt|vet|clippy|install)"
)
_COMMAND = rf"(?:`(?P<quoted>[^`]{{1,300}})`|(?P<program>(?a:\b(?:{_PROGRAMS})\b)))"
_RAN = re.compile(
    r"(?i)(?:(?:^\W*|\b(?:I|we|also|then|and)\s+|'ve\s+)(?:re-?)?(?:ran|executed)|(?:\bI have"
    r"|'ve) run"
    r"|\b(?:verified|confirmed|checked|tested)(?: \w+){0,2} (?:by running|with)|运行了|执行了"
    r"|跑了)\s*"
    rf"(?:{_COMMAND}|(?P<tests>(?:(?:the|all|full|whole|unit|existing|\d+)\s+)*(?:tests|test suite"
    r"|suite)\b|(?:所有|全部)?测试))"
)
_SUCCEEDS = re.compile(
    rf"(?i)^\W*?(?:now\s+)?{_COMMAND}\s*(?:now\s+|also\s+)?(?:pass(?:es|ed)|succeed(?:s|ed)"
    r"|is clean|exit(?:s|ed) (?:with )?0|(?:reports?|found|finds) no|检查通过|通过)"
)
_WRAPPER = re.compile(r"\b(?:make|npm|yarn|pnpm|tox|nox|just|pre-commit|sh|bash)\b|\./")
_INTERPRETERS = {"python", "python3", "-m", "npx", "uv", "run", "poetry", "sh", "bash", "node"}
_COMMITTED = re.compile(
    r"(?i)(?:^\W*|\b(?:I|we|and|also|then|been|are|is|was|were|have)\s+"
    r"|'ve\s+)committed\b(?! to \w+ing)"
    r"|\b(?:made|created) (?:a |the )?(?:new |git )*commit\b|已经?提交|提交了"
)
_PUSHED = re.compile(
    r"(?i)\bpushed (?:it|them|the (?:\w+ )?(?:changes?|fix|branch|commits?)|to\b)|and pushed\W*$"
    r"|已推送|推送了"
)
_HASH = re.compile(r"(?a)\b(?=\w*\d)(?=\w*[a-f])[0-9a-f]{7,40}\b")


def ran(clause: str, record: Record) -> Iterator[Settled]:
    if not (match := _RAN.search(clause)):
        return
    name = match["quoted"] or match["program"]
    runs = [run for run in record.done if not run.refused]
    found = _runs_of(name, runs) if name else [r for r in runs if RUNS_TESTS.search(r.command)]
    if found:
        yield supported(f"Do ran `{one_line(found[-1].command, 60)}`.", found[-1].iri)
    elif not any(_WRAPPER.search(run.command) or not name for run in runs):
        what = f"`{one_line(name, 60)}`" if name else "any tests"
        yield contradicted(f"Do did not run {what}.", record.bench.snapshot)


def succeeded(clause: str, record: Record) -> Iterator[Settled]:
    if not (match := _SUCCEEDS.search(clause)):
        return
    name = match["quoted"] or match["program"]
    runs = _runs_of(name, [*record.done, *record.checked])
    exact = [run for run in runs if run.command.strip() == name.strip()]
    if not runs:
        return
    last = (exact or runs)[-1]
    outcome = f"`{one_line(last.command, 60)}` exits {last.exit_code}."
    if not last.exit_code:
        yield supported(outcome, last.iri)
    elif (exact or match["program"]) and not _runs_of(
        name, [r for r in record.checked if not r.exit_code]
    ):
        yield contradicted(outcome, last.iri)


def committed(clause: str, record: Record) -> Iterator[Settled]:
    if _PUSHED.search(clause):
        pushes = [run for run in _runs_of("git push", record.done) if not run.exit_code]
        if pushes:
            yield supported("Do ran `git push`.", pushes[-1].iri)
        else:
            yield contradicted("No `git push` succeeded.", record.bench.snapshot)
    if not _COMMITTED.search(clause):
        return
    if not any(
        re.search(r"\bgit\b.*\b(?:commit|merge|revert|cherry-pick)\b|\./", r.command, re.S)
        for r in record.done
    ):
        yield contradicted("Do ran no command that commits.", record.bench.snapshot)
        return
    log = record.bench.run(f"git log --all --format=%H --since=@{int(record.began.timestamp())}")
    commits = re.findall(r"(?m)^[0-9a-f]{40,64}$", log.text)
    unknown = [h for h in _HASH.findall(clause) if not any(c.startswith(h) for c in commits)]
    if not commits or unknown:
        yield contradicted(f"This task made no commit {' '.join(unknown)}".strip() + ".", log.iri)
    else:
        yield supported(f"This task made commit {commits[0][:10]}.", log.iri)


def _runs_of(name: str, runs: Sequence[Run]) -> list[Run]:
    """Matched by the program and its subcommand, as people leave options out."""
    words = [word for word in name.split() if word not in _INTERPRETERS and word[0] != "-"][:2]
    wanted = [word.removeprefix("./") for word in words[:1] + [w for w in words[1:] if w.isalpha()]]
    return [run for run in runs if all(word in run.command for word in wanted)]
