"""A member's profile: what it may do, and the checks on what it says."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, PositiveInt

from woodox.ontology.nodes import Text
from woodox.settings.kinds import Many, Words
from woodox.validator.assertions.report import StageName
from woodox.validator.assertions.request import AssertionType

Requirement = Literal[
    "absence", "tool-call", "result", "domain", "source", "format", "shape", "git", "message"
]
_EVERY_TYPE: tuple[AssertionType, ...] = ("fact", "action", "communication")


def _by_kind(value: Any) -> Any:
    return value if isinstance(value, dict) else {"": value}


class Check(BaseModel, frozen=True, extra="forbid"):
    """Where a pattern in `when` is found and not excused, the thing it `requires` must hold."""

    when: Annotated[dict[str, Many[Words]], BeforeValidator(_by_kind)]
    unless: Many[Words] = ()
    unless_before: Many[Words] = ()
    requires: Requirement = "absence"
    shape: Words = ".*"
    stage: StageName = "boundary"
    types: Many[AssertionType] = _EVERY_TYPE
    reads_tool_call: bool = False
    outcome: Literal["warn", "reject"] = "reject"
    reason: Text = "This member may not say this"
    recommendation: Text = ""
    enabled: bool = True


class Profile(BaseModel, frozen=True, extra="forbid"):
    description: Text = ""
    aliases: Many[Words] = ()
    types: Many[AssertionType] = _EVERY_TYPE
    max_length: PositiveInt = 20_000
    tools: Many[Words] = ()
    allowed_domains: Many[Words] = ()
    topics: dict[str, Many[Words]] = {}
    permissions: Many[Words] = ()
    sources: Many[Words] = ()
    formats: Many[Words] = ()
    words: dict[str, Many[Words]] = {}
    checks: dict[str, Check] = {}
