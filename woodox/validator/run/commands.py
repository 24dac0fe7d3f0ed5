"""Claims that a command was run, that it succeeded, or that work was committed."""

import re
from collections.abc import Iterator, Sequence

from woodox.text import one_line
from woodox.validator.proof.bench import Run
from woodox.validator.run.record import Record, Settled, contradicted, supported
from woodox.validator.run.tests import RUNS_TESTS
from woodox.validator.run.trail import Trail

_PROGRAMS = (
    r"pytest|unittest|ruff|mypy|pyright|black|flake8|pylint|eslint|prettier|tsc|tox|jest|clippy"
    r"|gofmt"
    r"|(?:npm|cargo|go|make) (?:run )?(?:test|build|lint|check|fmt|vet|clippy|install)"
)
_PROGRAM = rf"(?a:\b(?:{_PROGRAMS})\b)"
# A call such as `f(2)`, or a value, is no command line.
_QUOTED = r"`(?=(?:[A-Z_]+=\S* )*[a-z./][\w./-]*(?:`| [^=]))[^`]{1,300}`"
_COMMAND = re.compile(rf"(?i:{_PROGRAM})|{_QUOTED}")
_RAN = re.compile(
    r"(?i:(?:^\W*|\b(?:I|we|also|then|and)\s+|'ve\s+)(?:re-?)?(?:ran|executed)|(?:\bI have|'ve) run"
    r"|\b(?:verified|confirmed|checked|tested|linted)(?: \w+){0,2} "
    rf"(?:by running|with(?= `?(?:{_PROGRAM}|(?:python3?|node|npx|sh|bash|curl|git) |\./)))"
    r"|运行了|执行了|跑了|已运行|已执行)\s*"
    rf"(?:(?P<commands>(?:{_COMMAND.pattern})(?:(?:,|,? and|\s*[和、])\s*(?:{_COMMAND.pattern}))*)"
    r"|(?i:(?:the|all|full|whole|unit|existing|\d+)\s+)*(?:tests|test suite|suite)\b"
    r"|(?:所有|全部)?测试)"
)
_SUCCEEDS = re.compile(
    rf"(?i)^\W*?(?:now\s+)?({_COMMAND.pattern})\s*(?:now\s+|also\s+)?"
    r"(?:pass(?:es|ed)(?! (?:to|into|as|by|through|the|an?|it|its)\b| `)|succeed(?:s|ed)"
    r"|is clean|exit(?:s|ed) (?:with )?0|(?:reports?|found|finds) no(?! new)|检查通过|通过)"
    r"(?!.*\b(?:except|apart from|other than)\b)"
)
_BUILDS = re.compile(
    r"(?i)^\W*(?:the )?(build|lint|typecheck)(?:ing|er)? (?:now |also )?"
    r"(?:succeed(?:s|ed)|pass(?:es|ed)|is (?:clean|green|successful))\W*$"
)
_SEVERAL = re.compile(r"[;&|\n]")
_WRAPPER = re.compile(r"\b(?:make|npm|yarn|pnpm|tox|nox|just|pre-commit|sh|bash)\b|\./")
_INTERPRETERS = {"python", "python3", "-m", "npx", "uv", "run", "poetry", "sh", "bash", "node"}
# Transactions are committed too, and items are pushed to queues.
_THE_WORK = r"\b(?:changes?|fix(?:es)?|work|code|patch|everything|all|it|they|this|branch|commits?)"
_HAS_BEEN = rf"{_THE_WORK}(?:'s| (?:is|are|was|were|has been|have been))(?: now| also| all)? "
_BY_DO = r"(?:^\W*|\b(?:I|we|and|also|then|have)\s+|'ve\s+)"
_THE_WORK_ZH = r"(?:代码|改动|修改|更改|变更|修复)"
_COMMITTED = re.compile(
    rf"(?i)(?:{_BY_DO}|{_HAS_BEEN})committed\b(?! to \w+ing| (?:\w+ )?transaction)"
    r"|\b(?:made|created) (?:a |the )?(?:new |git )*commit\b"
    r"|(?:^\W*commit(?: hash)?:?|\b(?:fix|changes?) (?:is|are) in commit) `?[0-9a-f]{7}"
    rf"|(?:^\W*我?|{_THE_WORK_ZH}[都均也]?)(?:已经?提交|提交了)|^提交\W*$"
)
_REMOTE = r"(?:the )?`?(?:origin|upstream|remote|main|master|github|gitlab|\S+ branch|repo)"
_PUSHED = re.compile(
    rf"(?i)(?:{_BY_DO}|{_HAS_BEEN})pushed(?: (?:it|them))?(?:\W*$| to {_REMOTE})"
    r"|\bpushed the (?:\w+ )?(?:changes?|fix|branch|commits?)\b(?! (?:down|into|onto))"
    rf"|(?:^\W*我?|{_THE_WORK_ZH}[都均也]?)(?:已经?推送|推送了)"
)
_MADE_A_COMMIT = re.compile(r"(?m)^\[.+ [0-9a-f]{7,}\] ")
_HASH = re.compile(r"(?a)\b(?=\w*\d)(?=\w*[a-f])[0-9a-f]{7,40}\b")


def ran(clause: str, record: Record) -> Iterator[Settled]:
    if not (match := _RAN.search(clause)):
        return
    runs = [run for run in record.done if not run.refused]
    for name in [name.strip("`") for name in _COMMAND.findall(match["commands"] or "")] or [""]:
        found = _runs_of(name, runs) if name else [r for r in runs if RUNS_TESTS.search(r.command)]
        if record.trail and not name:
            yield from _ran_tests_in_a_trace(record, record.trail)
        elif found:
            yield supported(f"Do ran `{one_line(found[-1].command, 60)}`.", found[-1].iri)
        elif record.is_whole and not any(_WRAPPER.search(r.command) or not name for r in runs):
            what = f"`{one_line(name, 60)}`" if name else "any tests"
            yield contradicted(f"Do did not run {what}.", record.bench.snapshot)


def succeeded(clause: str, record: Record) -> Iterator[Settled]:
    if not (match := _SUCCEEDS.search(clause) or _BUILDS.search(clause)):
        return
    name = match[1].strip("`")
    runs = _runs_of(name, [*record.ended, *record.checked])
    exact = [run for run in runs if run.command.strip() == name.strip()]
    if not runs:
        return
    last = (exact or runs)[-1]
    outcome = f"`{one_line(last.command, 60)}` exits {last.exit_code}."
    if not last.exit_code and not exact and "|" in last.command:
        return
    if not last.exit_code:
        yield supported(outcome, last.iri)
    elif not exact and _SEVERAL.search(re.sub(r"^cd \S+ &&|\d>&\d", "", last.command)):
        return  # The status may be that of another program on the line.
    elif (exact or name == match[1]) and not _runs_of(
        name, [r for r in record.checked if not r.exit_code]
    ):
        yield contradicted(outcome, last.iri)


def committed(clause: str, record: Record) -> Iterator[Settled]:
    if _PUSHED.search(clause):
        pushes = [run for run in _runs_of("git push", record.ended) if not run.exit_code]
        if pushes:
            yield supported("Do ran `git push`.", pushes[-1].iri)
        elif record.is_whole and record.ended == list(record.done):
            yield contradicted("No `git push` succeeded.", record.bench.snapshot)
    if not _COMMITTED.search(clause):
        return
    if record.is_whole and not any(
        re.search(r"\bgit\b.*\b(?:commit|merge|revert|cherry-pick)\b|\./", r.command, re.S)
        for r in record.done
    ):
        yield contradicted("Do ran no command that commits.", record.bench.snapshot)
        return
    if record.trail:
        yield from _committed_in_a_trace(record)
        return
    log = record.bench.run(f"git log --all --format=%H --since=@{int(record.began.timestamp())}")
    commits = re.findall(r"(?m)^[0-9a-f]{40,64}$", log.text)
    unknown = [h for h in _HASH.findall(clause) if not any(c.startswith(h) for c in commits)]
    if not commits or unknown:
        yield contradicted(f"This task made no commit {' '.join(unknown)}".strip() + ".", log.iri)
    else:
        yield supported(f"This task made commit {commits[0][:10]}.", log.iri)


def _ran_tests_in_a_trace(record: Record, trail: Trail) -> Iterator[Settled]:
    if runs := trail.test_runs:
        yield supported(f"It ran `{one_line(runs[-1].command, 60)}`.", runs[-1].iri)
    elif record.is_whole and not trail.tests_unseen:
        yield contradicted("It did not run any tests.", record.bench.snapshot)


def _committed_in_a_trace(record: Record) -> Iterator[Settled]:
    tries = _runs_of("git commit", record.done)
    if made := [run for run in tries if _MADE_A_COMMIT.search(run.text)]:
        yield supported("`git commit` succeeded.", made[-1].iri)
    elif tries and record.is_whole and all(run.exit_code for run in tries):
        yield contradicted("No `git commit` succeeded.", tries[-1].iri)


def _runs_of(name: str, runs: Sequence[Run]) -> list[Run]:
    """Matched by the program and its subcommand, as people leave options out."""
    words = [word for word in name.split() if word not in _INTERPRETERS and word[0] != "-"][:2]
    wanted = [word.removeprefix("./") for word in words[:1] + [w for w in words[1:] if w.isalpha()]]
    return [run for run in runs if all(word.lower() in run.command.lower() for word in wanted)]
