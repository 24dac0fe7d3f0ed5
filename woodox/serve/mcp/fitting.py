"""Cutting a result down to what a model's context can spare."""

import json
from typing import Any

from pydantic_core import to_json

from woodox.text import clip

MOST_BYTES = 40_000
# The longest text and the longest list, for each try.
_CUTS = ((20_000, 1000), (4000, 1000), (1000, 200), (400, 100), (400, 30), (200, 10), (200, 2))


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def fitted(result: dict[str, Any], most: int = MOST_BYTES) -> dict[str, Any]:
    """As JSON values. Whatever is cut says `truncated`."""
    whole: dict[str, Any] = json.loads(to_json(result, inf_nan_mode="strings"))
    if _fits(whole, most):
        return whole
    tries = (_cut(whole, *limits) | {"truncated": True} for limits in _CUTS)
    return next((each for each in tries if _fits(each, most)), {"truncated": True})


def _fits(value: object, most: int) -> bool:
    return len(as_text(value).encode()) <= most


def _cut(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, str):
        return clip(value, characters)
    if isinstance(value, list):
        return [_cut(item, characters, items) for item in value[:items]]
    if isinstance(value, dict):
        return {key: _cut(item, characters, items) for key, item in value.items()}
    return value
