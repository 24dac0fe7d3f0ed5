"""Every setting, with its type and default. `docs/commands.md` explains them."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
)

from woodox.errors import UsageError
from woodox.settings.sources import DEFAULT_QUERY_TIMEOUT, Given, gather

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Path) else value


def _as_three(value: Any) -> Any:
    if isinstance(value, dict):
        return [value.get(name) for name in ("fcs", "rcs", "sas")]
    weights = value.split(",") if isinstance(value, str) else value
    if not isinstance(weights, list | tuple) or len(weights) != 3:
        raise ValueError("give three weights, as in 0.4,0.3,0.3")
    return weights


def _as_table(value: Any) -> Any:
    pairs = value.split(",") if isinstance(value, str) else value
    if isinstance(pairs, list | tuple):
        if not all("=" in str(pair) for pair in pairs):
            raise ValueError("write it as ROLE=MODEL")
        value = dict(pair.split("=", 1) for pair in pairs)
    if isinstance(value, dict):
        return {role.strip().lower(): model for role, model in value.items()}
    return value


def _as_prices(value: Any) -> Any:
    if not isinstance(value, dict):
        entries = (str(entry).rpartition("=") for entry in _as_list(value))
        value = {model or "*": prices.split(",") for model, _, prices in entries}
    if not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in value.values()):
        raise ValueError("write it as MODEL=IN,OUT, in dollars for a million tokens")
    return {model.strip().lower(): pair for model, pair in value.items()}


def _not_blank(value: str) -> str:
    if not value.strip() or "\0" in value:
        raise ValueError("it must not be blank")
    return value


def _existing_folder(path: Path) -> Path:
    if not (folder := path.expanduser().resolve()).is_dir():
        raise ValueError("there is no such folder")
    return folder


def _http_url(url: str) -> str:
    parts = urlsplit(url := url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give a URL such as http://localhost:11434/v1")
    return url


Many = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Words = Annotated[str, AfterValidator(_not_blank)]
Folder = Annotated[Path, AfterValidator(_existing_folder)]
Seconds = Annotated[float, Field(gt=0, lt=1e8)]
Dollars = Annotated[float, Field(ge=0, lt=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
LevelName = Annotated[Literal["L0", "L1", "L2"], BeforeValidator(lambda level: str(level).upper())]
RoleName = Literal["supervisor", "plan", "do", "check", "act"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: Words | None = None
    base_url: Annotated[str, AfterValidator(_http_url)] | None = None
    role_model: Annotated[dict[RoleName, Words], BeforeValidator(_as_table)] = {}
    lead: bool | None = None
    model_timeout: Seconds = 300
    level: LevelName | None = None
    check: Many[Words] = ()
    may_edit: Many[Words] = ()
    shapes: Folder | None = None
    max_steps: PositiveInt = 500
    max_cycles: PositiveInt = 5
    max_tokens: PositiveInt | None = None
    max_seconds: Seconds | None = None
    max_cost: Annotated[float, Field(gt=0, lt=1e9)] | None = None
    price: Annotated[dict[str, tuple[Dollars, Dollars]], BeforeValidator(_as_prices)] = {}
    cycle_timeout: Seconds = 3600
    context_tokens: PositiveInt | None = None
    tool_timeout: Seconds | None = None
    allow_network: bool = False
    allow_path: Many[Folder] = ()
    allow: Many[Words] = ()
    deny: Many[Words] = ()
    ask: Many[Words] = ()
    yes: bool = False
    session: Words | None = None
    strict: bool = False
    hri_weights: Annotated[tuple[Share, Share, Share], BeforeValidator(_as_three)] = (0.4, 0.3, 0.3)
    rewrite_at: Share = 0.2
    block_at: Share = 0.5
    entailment_model: Words | None = None
    knowledge_base: Folder | None = None
    search: Words | None = None
    members: dict[str, dict[str, Any]] = {}
    embedding_model: Words | None = None
    keep_days: Annotated[float, Field(gt=0, lt=1e6)] | None = None
    query_timeout: Seconds = DEFAULT_QUERY_TIMEOUT

    @classmethod
    def load(
        cls, workspace: Path, flags: Mapping[str, Any], kept: Mapping[str, Any] | None = None
    ) -> Self:
        """`kept` are the settings of an earlier run, which only flags override."""
        given = gather(workspace, cls.model_fields, flags)
        if url := os.environ.get("OPENAI_BASE_URL"):
            given.setdefault("base_url", Given(url, "OPENAI_BASE_URL"))
        for name, value in (kept or {}).items():
            if flags.get(name) is None:
                given[name] = Given(value, f"The task's own setting `{name}`")
        try:
            settings = cls.model_validate({name: value for name, (value, _) in given.items()})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            origin = given[name].origin
            if problem["type"] == "extra_forbidden":
                raise UsageError(f"{origin} is not a setting. {cls._hint(name)}") from None
            cause = problem["msg"].removeprefix("Value error, ")
            raise UsageError(f"{origin} cannot be '{problem['input']}': {cause}.") from None
        if settings.rewrite_at > settings.block_at:
            raise UsageError("--rewrite-at is above --block-at. Lower it, or raise the other.")
        return settings

    @classmethod
    def _hint(cls, name: str) -> str:
        if close := difflib.get_close_matches(name, cls.model_fields, 1):
            return f"Did you mean `{close[0]}`?"
        return f"The settings are: {', '.join(cls.model_fields)}."
