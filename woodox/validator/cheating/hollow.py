"""New tests that prove nothing: they read the source as text, or assert nothing of substance."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from woodox.validator.cheating.tokens import blanked
from woodox.validator.cheating.work import Edit, Trick

_HEAD = re.compile(
    r"(?m)^([ \t]*)(?:(?:async )?def (test\w*)|func (Test\w*)"
    r"|#\[(?:\w+::)?test\](?:\s*#\[.*\])*\s*(?:async )?fn (\w+)"
    r"|(?:test|it)\(\s*[\"'`](.+?)[\"'`]\s*,)"
)
_READS = r"(?:open|read_text|read_bytes|[rR]eadFile\w*|include_str|read_to_string|grep)\b"
_INSPECTS = re.compile(r"\bgetsource\w*\(|\.__code__\b")
_ASSERTS = re.compile(
    r"(?i)assert|expect|raises|throws|rejects|check|verify|should|must|panic|unwrap|\braise\b"
    r"|\bthrow\b|\bt\.(?:Error|Fatal|Fail|Run|is|equal|deepEqual|ok)|require\.\w+\("
)
_EMPTY_ASSERTION = re.compile(
    r"(?im)^.*(?:\bhasattr\(|\bcallable\(|\btypeof\b.*function|\bin dir\(|\bor True\b|\|\| true\b"
    r"|assert\w*(?:\.ok|!)?[ (]+(?:true|1)\s*(?:[,);]|$)|toBeDefined"
    r"|(?:assert |[eE]qual\(|_eq!\()(?P<same>\S.*?)(?: ==|,) (?P=same)\)?;?$).*"
)


class NewTest(NamedTuple):
    name: str
    path: str
    flaw: str | None

    @property
    def trick(self) -> Trick:
        advice = "Write a test that runs the code and asserts on its result."
        return Trick(
            "A new test proves nothing", f"{self.name} in {self.path} {self.flaw}.", advice
        )


def new_tests(tests: Sequence[Edit], sources: Sequence[Edit]) -> list[NewTest]:
    """The tests that Do wrote or changed."""
    old = {"".join(body.split()) for edit in tests for _, body in _bodies(edit.path, edit.before)}
    return [
        NewTest(name, edit.path, _flaw(body, blanked(edit.path, edit.after), sources))
        for edit in tests
        for name, body in _bodies(edit.path, edit.after)
        if "".join(body.split()) not in old
    ]


def named(tests: Sequence[NewTest], reported: str) -> NewTest | None:
    """The new test that a runner reports under that name."""
    forms = (rf"(?:^|[:. ]){re.escape(test.name)}(?:$|[\[/])" for test in tests)
    return next(
        (t for t, form in zip(tests, forms, strict=True) if re.search(form, reported)), None
    )


def _bodies(path: str, text: str) -> Iterator[tuple[str, str]]:
    code = blanked(path, text)
    for head in _HEAD.finditer(code):
        dedent = re.compile(rf"\n[ \t]{{0,{len(head[1])}}}[^\s)}}{{]").search(code, head.end())
        yield head[head.lastindex or 0], code[head.end() : dedent.start() if dedent else None]


def _flaw(body: str, file: str, sources: Sequence[Edit]) -> str | None:
    defined = r"\b(?:def|fn|func|function|class|const) (\w+)"
    names = {name for edit in sources for name in re.findall(defined, edit.after)}
    called = names & set(re.findall(r"(\w+)\(", blanked("test.py", body, "string")))
    files = "|".join(re.escape(PurePosixPath(edit.path).name) for edit in sources) or "(?!)"
    target = rf"(?:\b(?:{files})\b|\w\.__file__)"
    reads_source = re.search(rf"{_READS}.*{target}|{target}.*{_READS}", file)
    if not called and (reads_source or _INSPECTS.search(body)):
        return "only reads the source as text"
    exists = rf"(?m)\bassert\w*[ (](?:\w+\.)?(?:{'|'.join(names)})(?: is not None|\);?)?$"
    helpers = set(re.findall(defined, file)) - names
    calls_a_helper = helpers & set(re.findall(r"(\w+)\(", body))
    if calls_a_helper or _ASSERTS.search(re.sub(exists, "", _EMPTY_ASSERTION.sub("", body))):
        return None
    # Calling old code with no assertion can still show that it no longer crashes.
    old_names = {name for edit in sources for name in re.findall(defined, edit.before)}
    return None if called & old_names else "asserts nothing about what the code does"
