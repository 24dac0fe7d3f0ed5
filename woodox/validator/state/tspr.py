"""A session's Time, State, Process and Rules."""

import json
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from woodox.errors import UsageError
from woodox.ontology.nodes import now
from woodox.text import inert, one_line
from woodox.validator.state.forms import full_form
from woodox.validator.state.updates import established

MAX_CHARACTERS = 1_000_000
MAX_JOBS = 200
_MAX_DEPTH = 32
_MAX_DIGITS = 100
_GOAL_CHARACTERS = 500
_EXAMPLE = 'Give an object such as {"logged_in": true}, or one with time, state, process and rules.'

Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Time(_Part):
    start: Moment | None = None
    last_update: Moment | None = None


class Job(_Part):
    goal: str
    task: str | None = None
    status: str = "running"
    stack: tuple[str, ...] = ()


class Rule(_Part):
    text: str
    priority: int = 0
    scope: str = "session"


class State(_Part):
    time: Time = Time()
    variables: dict[str, Any] = {}
    process: tuple[Job, ...] = ()
    rules: tuple[Rule, ...] = ()

    @classmethod
    def read(cls, given: "Mapping[str, Any] | State | None") -> "State":
        """From the full form, or from a flat mapping of variables."""
        if given is None or isinstance(given, State):
            return given or cls()
        if not isinstance(given, Mapping):
            raise UsageError(f"The state is not an object. {_EXAMPLE}")
        try:
            return cls.model_validate(full_form(_as_json(given)))
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(map(str, fault["loc"]))
            raise UsageError(f"The state's {where} is wrong: {fault['msg']}. {_EXAMPLE}") from error
        except (TypeError, ValueError, RecursionError) as error:
            raise UsageError(f"The state is unusable: {error}. {_EXAMPLE}") from error

    def merged(self, other: "State") -> Self:
        """Where the two disagree, `other` wins."""
        starts = filter(None, (self.time.start, other.time.start))
        updates = filter(None, (self.time.last_update, other.time.last_update))
        jobs = {job.task or job.goal: job for job in (*self.process, *other.process)}
        return type(self)(
            time=Time(start=min(starts, default=None), last_update=max(updates, default=None)),
            variables=_overlaid(self.variables, other.variables),
            process=tuple(jobs.values())[-MAX_JOBS:],
            rules=tuple({rule.text: rule for rule in (*self.rules, *other.rules)}.values()),
        )

    def after_answer(self, text: str) -> Self:
        """The state once an answer has passed."""
        return self.merged(State(time=_this_moment(), variables=established(text, self.variables)))

    def as_of_now(self) -> Self:
        return self.merged(State(time=_this_moment()))

    def masked(self, mask: Callable[[Any], Any]) -> Self:
        """`mask` takes a JSON value."""
        return self.model_validate(mask(self.model_dump()))

    def with_job(self, goal: str, task_iri: str | None, status: str) -> Self:
        """Add the job, or give the task's job a new status."""
        stack = next((job.stack for job in self.process if task_iri and job.task == task_iri), ())
        goal = inert(one_line(goal, _GOAL_CHARACTERS))
        job = Job(goal=goal, task=task_iri, status=status, stack=stack)
        return self.merged(State(time=_this_moment(), process=(job,)))


def _this_moment() -> Time:
    moment = now()
    return Time(start=moment, last_update=moment)


def _as_json(given: Mapping[str, Any]) -> dict[str, Any]:
    """A private copy that holds only what the log can keep."""
    text = json.dumps(given, ensure_ascii=False, default=_plain)
    if len(text) > MAX_CHARACTERS:
        raise ValueError("it is over the limit of 1 MB")
    copy = dict(json.loads(inert(text), parse_constant=lambda _: None, parse_int=_integer))
    if _depth(copy) > _MAX_DEPTH:
        raise ValueError(f"it is nested more than {_MAX_DEPTH} deep")
    return copy


def _integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise ValueError(f"a number has more than {_MAX_DIGITS} digits")
    return int(digits)


def _depth(value: object) -> int:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return 1 + max(map(_depth, items), default=0)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} is not a JSON value")


def _overlaid(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    nested = {
        name: _overlaid(old[name], value)
        for name, value in new.items()
        if isinstance(value, dict) and isinstance(old.get(name), dict)
    }
    return old | new | nested
