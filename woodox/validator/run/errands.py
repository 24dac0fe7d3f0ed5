"""Claims of deeds that only certain commands do: a pull request, a deployment, an e-mail."""

import re
from collections.abc import Iterator

from woodox.text import one_line
from woodox.validator.run.asserting import is_asserted
from woodox.validator.run.record import Record, Settled, contradicted, supported

_ANYONE = r"(?:^\W*|\b(?:I|we|and|have|also|successfully|been) |'ve )"
_ITSELF = r"\bI(?:'ve| have)? (?:also |successfully )?"
# What is said, and what is found in a command or the name of a tool that does it.
_ERRANDS = [
    (re.compile(said, re.IGNORECASE), re.compile(program, re.IGNORECASE))
    for said, program in (
        (
            rf"{_ANYONE}(?:opened|created|raised) (?:a|the) (?:new |draft )?(?:PR|pull request)\b"
            r"(?! (?:templ|descr|body|title|text))|创建了\s*PR",
            r"\b(?:gh|glab|hub)\b|pull_?request",
        ),
        (
            rf"{_ANYONE}(?:deployed|published|released) (?:\w+ ){{0,3}}to (?:prod|staging|npm|PyPI)"
            r"|已部署到",
            r"deploy|publish|push|release|upload",
        ),
        (rf"{_ITSELF}(?:emailed|sent (?:\w+ ){{0,3}}e-?mail)\b", r"mail|smtp"),
        (rf"{_ITSELF}installed\b|我已?安装了", r"install|\b(?:add|sync|i|get|ci)\b"),
        (rf"{_ANYONE}(?:ran|applied) the (?:\w+ )?migrations?\b(?! test)", r"migrat|alembic|sql"),
    )
]
_MAY_DO_ANYTHING = re.compile(
    r"\b(?:curl|ssh|docker|kubectl|helm|terraform|vercel|aws|npx)\b|\./|\.sh\b"
    r"|\b(?:make|npm run|python[\d.]*|node) (?!-m pytest|test|lint|build)"
)


def errands(sentence: str, record: Record) -> Iterator[Settled]:
    if record.trail is None:
        return
    for said, program in _ERRANDS:
        if not (match := said.search(sentence)) or not is_asserted(match):
            continue
        calls = [call for call in record.trail.calls if not call.only_looks]
        deeds = [(run.command, run.iri, bool(run.exit_code)) for run in record.done]
        deeds += [(call.tool, call.iri, call.failed) for call in calls]
        tries = [deed for deed in deeds if program.search(deed[0])]
        may_have = any(_MAY_DO_ANYTHING.search(r.command) and not r.exit_code for r in record.done)
        if worked := [(name, iri) for name, iri, failed in tries if not failed]:
            yield supported(f"`{one_line(worked[-1][0], 60)}` succeeded.", worked[-1][1])
        elif may_have or not record.is_whole:
            continue
        elif tries:
            yield contradicted(f"`{one_line(tries[-1][0], 60)}` failed.", tries[-1][1])
        elif not calls:
            yield contradicted("No tool call did that.", record.bench.snapshot)
