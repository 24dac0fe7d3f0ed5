"""A `Runtime`'s arguments, as a server takes them."""

from collections.abc import Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from woodox.errors import UsageError
from woodox.settings.sources import all_articles

_CODE = "A server runs none of your code. Use `Runtime`, or ask its operator for a plug-in."
_OPERATORS = "The server's operator chooses that. Leave it out."
_NOT_FOR_A_SERVER = {
    **dict.fromkeys(("tools", "guards"), _CODE),
    **dict.fromkeys(("model", "base_url", "role_model", "store", "query_timeout"), _OPERATORS),
}


def sendable(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of a later layer take the place of an earlier one's, but articles add up."""
    settings = {name: v for layer in layers for name, v in layer.items() if v is not None}
    for name, why in _NOT_FOR_A_SERVER.items():
        if settings.pop(name, None):
            raise UsageError(f"`{name}` cannot be given to a server. {why}")
    if "article" in settings:
        settings["article"] = all_articles(*(layer.get("article") for layer in layers))
    return {name: _as_json(name, value) for name, value in settings.items()}


def _as_json(name: str, value: object) -> Any:
    try:
        return to_jsonable_python(value)
    except ValueError:
        raise UsageError(f"`{name}` cannot be sent to a server. Give text or a number.") from None
