"""The members: those in `members.toml`, with the user's `[members.NAME]` tables laid over them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from woodox.errors import UsageError
from woodox.text import one_line
from woodox.validator.assertions.finder import Finder
from woodox.validator.assertions.profile import Profile

Table = dict[str, Any]
_NAME = re.compile(r"\w[\w-]{0,63}")
_MORE = "more_"
# Their keys are the user's own names, so a dash in one stays a dash.
_NAMED_BY_USER = ("checks", "words", "topics", "when")
# A list that no check reads would seem to restrict a member, and would not.
_READ_BY = {
    "allowed_domains": "domain",
    "sources": "source",
    "formats": "format",
    "permissions": "git",
}


@dataclass(frozen=True)
class Member:
    name: str
    profile: Profile
    finders: list[Finder]


class Members:
    """Keep one for many assertions: a member's patterns are compiled on its first."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        self._compiled: dict[str, Member] = {}
        self._profiles = {name: self._profile(name) for name in (*_shipped()["members"], *tables)}
        self.by_alias = {
            alias.casefold(): name
            for name, profile in self._profiles.items()
            for alias in (name, *profile.aliases)
        }

    def __getitem__(self, name: str) -> Member:
        if name not in self._profiles:
            raise UsageError(
                f"There is no member '{one_line(name, 40)}'. Use {', '.join(self._profiles)}, "
                "or add a [members.NAME] table to woodox.toml."
            )
        if name not in self._compiled:
            self._compiled[name] = self._compile(name)
        return self._compiled[name]

    def _profile(self, name: str) -> Profile:
        if not _NAME.fullmatch(name):
            raise _wrong(name, "a name is up to 64 letters, digits and dashes")
        try:
            return Profile.model_validate(self._table(name))
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(str(step) for step in (name, *problem["loc"]) if step != "")
            is_unknown = problem["type"] == "extra_forbidden"
            raise _wrong(place, "there is no such key" if is_unknown else problem["msg"]) from None

    def _table(self, name: str, heirs: tuple[str, ...] = ()) -> Table:
        own = dict(self._tables.get(name, {}))
        if (parent := own.pop("extends", None)) is None:
            base = _merged({"words": _shipped()["words"]}, _shipped()["members"].get(name, {}))
        elif parent in (name, *heirs) or parent not in (*_shipped()["members"], *self._tables):
            raise _wrong(f"{name}.extends", "name another member, which does not extend this one")
        else:
            base = self._table(parent, (name, *heirs)) | {"aliases": []}
        return _merged(base, own)

    def _compile(self, name: str) -> Member:
        profile = self._profiles[name]
        required = {check.requires for check in profile.checks.values()}
        for key, requirement in _READ_BY.items():
            if getattr(profile, key) and requirement not in required:
                cause = f"no check has requires = '{requirement}', so add one or use `extends`"
                raise _wrong(f"{name}.{key}", cause)
        longest_first = sorted(self.by_alias, key=len, reverse=True)
        words = {**profile.words, "member": tuple(map(re.escape, longest_first))}
        finders = []
        for check_name, check in profile.checks.items():
            try:
                finders += [Finder(check_name, check, words)] if check.enabled else []
            except ValueError as error:
                raise _wrong(f"{name}.checks.{check_name}", str(error)) from None
        return Member(name, profile, finders)


@cache
def _shipped() -> Table:
    return tomllib.loads(files(__package__).joinpath("members.toml").read_text(encoding="utf-8"))


def _merged(base: Table, changes: Table, *, keep_dashes: bool = False) -> Table:
    """Tables merge, `more_KEY` adds to the list at KEY, and any other value replaces."""
    merged = dict(base)
    for written, value in changes.items():
        key = written if keep_dashes else written.replace("-", "_")
        old = merged.get(key.removeprefix(_MORE))
        if key.startswith(_MORE):
            merged[key.removeprefix(_MORE)] = _as_list(old or []) + _as_list(value)
        elif isinstance(value, dict):
            old = old if isinstance(old, dict) else {}
            merged[key] = _merged(old, value, keep_dashes=key in _NAMED_BY_USER and not keep_dashes)
        else:
            merged[key] = value
    return merged


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _wrong(place: str, cause: str) -> UsageError:
    return UsageError(f"`members.{place}` is wrong: {cause}. Correct it in woodox.toml.")
