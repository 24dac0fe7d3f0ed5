"""Lists of tasks, and the dashboard's figures."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, FastAPI, Query, Request, Response
from pydantic import AfterValidator, BaseModel, Field

from woodox.memory.catalogue.finding import Filters
from woodox.ontology.nodes import Decision, Level, Status
from woodox.runtime.result import TaskResult
from woodox.serve.http.access import Reader, Served
from woodox.service.catalogue.catalogue import CURSOR
from woodox.service.catalogue.rows import TaskRow
from woodox.service.catalogue.stats import Stats

Moment = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]

_HEADERS: dict[str, Any] = {
    "X-Total-Count": {"description": "How many tasks match.", "schema": {"type": "integer"}},
    "Link": {"description": "The next page, if there is one.", "schema": {"type": "string"}},
}


@asynccontextmanager
async def _warming(app: FastAPI) -> AsyncIterator[None]:
    app.state.service.catalogue.warm()
    yield


router = APIRouter(tags=["catalogue"], lifespan=_warming)


class Listing(BaseModel):
    """A filter that is repeated matches any of its values."""

    q: str = Field("", max_length=1000, description="Words that begin in the goal, summary or id.")
    status: list[Status] = []
    level: list[Level] = []
    source: list[str] = Field([], description="`own`, `imported`, or a trace format.")
    decision: list[Decision] = []
    submitted_by: list[str] = []
    awaiting: bool | None = Field(None, description="Whether it waits for an approval.")
    caught: bool | None = Field(None, description="Whether a claim was ever contradicted in it.")
    since: Moment | None = Field(None, description="Begun at or after this. Default zone: UTC.")
    until: Moment | None = Field(None, description="Begun before this.")
    form: Literal["result", "row"] = Field("result", description="A `row` is light.")
    limit: int = Field(100, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=CURSOR, description="From the `Link` header.")
    offset: int = Field(0, ge=0, le=10**12, description="How many tasks to pass over.")


@router.get("/tasks", responses={200: {"headers": _HEADERS}})
def list_tasks(
    _: Reader,
    service: Served,
    asked: Annotated[Listing, Query()],
    request: Request,
    response: Response,
) -> list[TaskResult] | list[TaskRow]:
    """Tasks, newest first."""
    filters = Filters(**asked.model_dump(exclude={"form", "limit", "cursor", "offset"}))
    read = service.catalogue.rows if asked.form == "row" else service.catalogue.results
    page = read(filters, asked.limit, asked.cursor, asked.offset)
    response.headers["X-Total-Count"] = str(page.total)
    if page.cursor:
        following = request.url.remove_query_params("offset").include_query_params(
            cursor=page.cursor
        )
        response.headers["Link"] = f'<{following}>; rel="next"'
    return page.items


@router.get("/stats")
def stats(
    _: Reader,
    service: Served,
    days: Annotated[float | None, Query(gt=0, le=10**6, description="Default: all time.")] = None,
) -> Stats:
    """What the dashboard shows."""
    return service.catalogue.stats(days)
