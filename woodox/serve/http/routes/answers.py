"""The guarded answer, and sessions."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from woodox.ontology.nodes import Decision, Fate
from woodox.runtime.result import Usage, Verdict
from woodox.serve.http.access import Reader, Runner, Served
from woodox.serve.http.routes.slices import Sliced
from woodox.service.answers.outcome import Attempt, Guarded
from woodox.service.feedback import iri_of

router = APIRouter(tags=["answers"])


class Asking(BaseModel):
    input: str
    session_id: str | None = Field(None, description="One is made if none is given.")
    evidence: list[str] | str | None = Field(None, description="What the answer must keep to.")


class Scores(BaseModel):
    decision: Decision
    hri_score: float
    fcs: float
    rcs: float
    sas: float
    status: Fate
    answer: str = Field(description="The IRI of the `wx:Answer`, which feedback takes.")
    verdict: Verdict


class Try(Scores):
    text: str
    input_tokens: int
    output_tokens: int


class GuardedAnswer(Scores):
    input: str
    output: str
    raw_output: str | None = Field(description="The model's last text. Null on `PASS`.")
    session_id: str
    attempts: list[Try]
    usage: Usage


class ListedAnswer(BaseModel):
    answer: str
    input: str
    status: Fate
    created_at: datetime


class SessionTime(BaseModel):
    start: str | None
    last_update: str | None


class SessionJob(BaseModel):
    goal: str
    task: str | None
    status: str
    stack: list[str]


class SessionRule(BaseModel):
    text: str
    priority: int
    scope: str


class SessionState(BaseModel):
    time: SessionTime
    state: dict[str, Any] = Field(validation_alias="variables")
    process: list[SessionJob]
    rules: list[SessionRule]


@router.post("/run", response_model=GuardedAnswer)
async def guarded_answer(body: Asking, caller: Runner, service: Served) -> Any:
    """Generate an answer, validate it, have it rewritten up to 3 times, or block it."""
    answers = service.answers
    given = body.input, body.session_id, body.evidence or ()
    return _shown(await answers.lane.run(answers.answer, caller, *given))


@router.get("/answers", response_model=list[ListedAnswer])
def list_answers(session_id: str, page: Sliced, _: Reader, service: Served) -> Any:
    """A session's guarded answers, newest first."""
    nodes = page.of(service.answers.given_in(session_id), lambda node: node.iri)
    return [
        ListedAnswer(answer=n.iri, input=n.goal, status=n.disposition, created_at=n.created_at)
        for n in nodes
    ]


@router.get("/answers/{id}", response_model=GuardedAnswer)
def read_answer(id: str, _: Reader, service: Served) -> Any:
    """A guarded answer as the log has it, named by its IRI or the end of that."""
    return _shown(service.answers.recalled(iri_of("answer", id)))


@router.get("/sessions/{id:path}", response_model=SessionState)
def read_session(id: str, _: Reader, service: Served, or_empty: bool = False) -> Any:
    """A session's Time, State, Process and Rules. With `or_empty`, an unused one is no 404."""
    return service.answers.state(_session(id), or_empty=or_empty).model_dump(mode="json")


@router.put("/sessions/{id:path}", response_model=SessionState)
def set_session(
    id: str,
    state: Annotated[dict[str, Any], Body(examples=[{"logged_in": True}])],
    _: Runner,
    service: Served,
) -> Any:
    """Replace a session's state, with the four parts or with flat variables."""
    return service.answers.set_state(_session(id), state).model_dump(mode="json")


def _session(path: str) -> str:
    """An id may hold slashes, so `ann/state` would otherwise be a session that nobody asks in."""
    return path.removesuffix("/state")


def _shown(guarded: Guarded) -> dict[str, Any]:
    return _scored(guarded.attempts[-1]) | {
        "input": guarded.question,
        "output": guarded.output,
        "raw_output": guarded.raw_output,
        "session_id": guarded.session,
        "attempts": [_scored(attempt) for attempt in guarded.attempts],
        "usage": guarded.usage,
    }


def _scored(attempt: Attempt) -> dict[str, Any]:
    return {**vars(attempt.verdict), "hri_score": attempt.verdict.hri, **vars(attempt)}
