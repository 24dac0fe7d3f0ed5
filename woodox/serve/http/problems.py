"""Our errors as problem details (RFC 9457)."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from woodox import errors

STATUSES: dict[type[Exception], int] = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.UsageError: 400,
    errors.TooFrequent: 429,
    errors.ModelError: 502,
    errors.WoodoxError: 503,
}


def problem(status: int, detail: str) -> JSONResponse:
    body = {"title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return JSONResponse(body, status, media_type="application/problem+json")


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.WoodoxError)
    async def _ours(_: Request, error: Exception) -> JSONResponse:
        status = next(code for kind, code in STATUSES.items() if isinstance(error, kind))
        return problem(status, str(error))
