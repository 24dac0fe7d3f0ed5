"""The OpenAPI document, with the refusals that the gate adds to every route."""

from collections.abc import Sequence
from typing import Any

from woodox.serve.http.doors import Door
from woodox.serve.http.problems import PROBLEM, Problem

_CONTENT = {PROBLEM: {"schema": {"$ref": "#/components/schemas/Problem"}}}
_REFUSALS = {
    "401": "No token, or one that is unknown or revoked.",
    "403": "The token's scope is too small, or the request is from another origin.",
    "429": "Over the rate. See Retry-After.",
}
_OTHERS = {
    "4XX": "The request is wrong, or over a limit.",
    "5XX": "The server has no room or time for it, or the model failed.",
}


def with_problems(document: dict[str, Any], doors: Sequence[Door]) -> dict[str, Any]:
    scopes = {(door.template, name.lower()): door.scope for door in doors for name in door.methods}
    schemas = document["components"]["schemas"]
    schemas["Problem"] = Problem.model_json_schema()
    schemas.pop("HTTPValidationError", None)
    schemas.pop("ValidationError", None)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            responses = operation["responses"]
            for status, words in ((_REFUSALS if scopes[path, method] else {}) | _OTHERS).items():
                responses.setdefault(status, {"description": words})
            for status, response in responses.items():
                if status[0] in "45":
                    response["content"] = _CONTENT
    return document
