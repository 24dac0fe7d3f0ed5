"""What each route demands, read from its signature so that the gate can hold it first."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

from fastapi.dependencies.models import Dependant
from fastapi.routing import RouteContext, iter_route_contexts
from starlette.routing import BaseRoute

from woodox.service.access.caller import Scope

JSON = "application/json"
_UPLOADS = ("/v1/traces", "/push")


@dataclass(frozen=True)
class Door:
    template: str
    pattern: re.Pattern[str]
    methods: Collection[str]
    """None listed takes any."""
    scope: Scope | None
    """None is open to all."""
    takes_json: bool

    @property
    def takes_uploads(self) -> bool:
        return self.template in _UPLOADS

    def takes(self, method: str) -> bool:
        return not self.methods or method in self.methods


def doors_of(routes: Sequence[BaseRoute], public: Sequence[BaseRoute]) -> list[Door]:
    """In the order in which the router tries them."""
    return [
        Door(
            route.path_format or "",
            route.path_regex,
            route.methods or (),
            None if any(route.original_route is each for each in public) else _scope(route),
            _media_types(route) == {JSON},
        )
        for route in iter_route_contexts(routes)
    ]


def _scope(route: RouteContext) -> Scope:
    """A route that forgot to name a scope is for admins only."""
    named = {*_scopes_named(route.dependant)} if hasattr(route, "dependant") else set()
    scopes: Sequence[Scope] = get_args(Scope)
    return next((scope for scope in reversed(scopes) if scope in named), "admin")


def _scopes_named(dependant: Dependant) -> Iterator[str]:
    yield from dependant.own_oauth_scopes or ()
    for each in dependant.dependencies:
        yield from _scopes_named(each)


def _media_types(route: RouteContext) -> set[str]:
    extra = getattr(route, "openapi_extra", None) or {}
    listed = {*extra.get("requestBody", {}).get("content", ())}
    field = getattr(route, "body_field", None)
    return listed | {field.field_info.media_type} if field else listed
