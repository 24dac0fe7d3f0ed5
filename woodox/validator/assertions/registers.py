"""Requirements that look a finding up in a list of the profile: domains, sources and formats."""

import re
from collections.abc import Iterator, Sequence

from woodox.text import listed
from woodox.validator.assertions.case import Case, objection
from woodox.validator.assertions.finder import Finder, Finding
from woodox.validator.assertions.passage import normalised
from woodox.validator.assertions.report import Note

_HOST = re.compile(r"(?:[a-z]++://(?:[^/\\?#\s]*@)?)?([\w-]++(?:\.[\w-]++)++)(?:[:/\\?#]|\.?$)")
_BETWEEN_SOURCES = re.compile(r",| and |、|和|以及|及|与")
_SAME_FORMAT = {
    "markdown": "md",
    "text": "txt",
    "plain text": "txt",
    "纯文本": "txt",
    "yml": "yaml",
}


def domain(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    """An allowed domain is a site if it is written like one, and otherwise a subject."""
    profile = case.member.profile
    sites = [name for name in profile.allowed_domains if _host(name)]
    subjects = [name for name in profile.allowed_domains if name not in sites]
    for finding in findings:
        if sites and finding.kind == "site" and not _is_within(finding.value, sites):
            yield objection(finder, finding.value, f"The allowed sites are {listed(sites)}.")
    if subjects and case.request.assertion_type != "communication":
        text = normalised(case.request.content).casefold()
        words = (word for name in subjects for word in (name, *profile.topics.get(name, ())))
        if not any(re.search(_as_word(word, endings="(?:e?s)?"), text) for word in words):
            yield objection(finder, case.request.content, f"It keeps to {listed(subjects)}.")


def source(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    sources = case.member.profile.sources
    for finding in findings:
        is_one = "://" in finding.value or _bare(finding.value) in map(_bare, sources)
        for name in [finding.value] if is_one else _BETWEEN_SOURCES.split(finding.value):
            if _is_registered(name := name.strip(), sources):
                yield Note("pass", f"The source {name} is registered.")
            elif any(letter.isalpha() for letter in name):
                yield objection(finder, name)


def file_format(case: Case, finder: Finder, findings: Sequence[Finding]) -> Iterator[Note]:
    formats = case.member.profile.formats
    for finding in findings:
        if _format(finding.value) not in map(_format, formats):
            yield objection(finder, finding.value, f"The formats are {listed(formats, 10)}.")


def _format(name: str) -> str:
    name = name.casefold().lstrip(".")
    return _SAME_FORMAT.get(name, name)


def _is_registered(name: str, sources: Sequence[str]) -> bool:
    if _host(name):
        return _is_within(name, sources)
    return any(re.match(_as_word(_bare(known)), _bare(name)) for known in sources)


def _bare(name: str) -> str:
    return name.casefold().strip("\"'《》 ").removeprefix("the ")


def _as_word(word: str, endings: str = "") -> str:
    return rf"(?<![a-z0-9]){re.escape(word.casefold())}{endings}(?![a-z0-9_-])"


def _host(address: str) -> str | None:
    match = _HOST.match(address.casefold())
    return match[1].removeprefix("www.") if match else None


def _is_within(address: str, sites: Sequence[str]) -> bool:
    host = f".{_host(address)}"
    return any(host.endswith(f".{site}") for site in map(_host, sites) if site)
