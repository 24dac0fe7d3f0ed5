"""The many ways in which people write a state down, brought to one."""

import re
from typing import Any

_TIME = {
    "start": ("start", "starttime", "startedat", "started", "sessionstart", "createdat"),
    "last_update": ("lastupdate", "lastupdated", "lastupdatetime", "updatedat", "updated"),
}
_JOB = {
    "goal": ("goal", "name", "job", "title", "description", "task", "id"),
    "task": ("task", "id"),
    "status": ("status", "state"),
    "stack": ("stack", "steps"),
}
_RULE = {
    "text": ("text", "rule", "content", "description", "name"),
    "priority": ("priority",),
    "scope": ("scope",),
}
_PRIORITIES = {"low": -1, "normal": 0, "medium": 0, "high": 1, "critical": 2}
_GROUP = re.compile(
    r"(active|running|current|pending|completed|finished|done)?(?:jobs|tasks|process(?:es)?|rules)?"
)


def full_form(given: dict[str, Any]) -> dict[str, Any]:
    """A key is a section only if its value has a section's shape: `"state": "Ohio"` is not."""
    form: dict[str, Any] = {"variables": {}}
    for key, value in given.items():
        match _bare(key), value:
            case "time" | "state" | "variables" | "process" | "rules", None:
                pass
            case "time", dict():
                form["time"] = _fields(value, _TIME)
            case "state" | "variables", {"variables": dict(inner)} if len(value) == 1:
                form["variables"] |= inner
            case "state" | "variables", dict():
                form["variables"] |= value
            case "variables", _:
                raise ValueError("its variables are not an object")
            case "process" | "processes", dict() | list():
                form["process"] = _jobs(value)
            case "rules", _:
                form["rules"] = _rules(value)
            case _:
                form["variables"][key] = value
    return form


def _jobs(given: Any) -> list[Any]:
    if isinstance(given, list):
        return [job for item in given for job in _jobs(item)]
    if not isinstance(given, dict):
        return [{"goal": given}]
    if isinstance((job := _fields(given, _JOB)).get("goal"), str | int):
        return [job]
    jobs = []
    for key, value in given.items():
        if value is None:
            continue
        if group := _GROUP.fullmatch(_bare(key)):
            status = group[1] if group[1] not in (None, "active", "current") else "running"
            jobs += [{"status": status} | job for job in _jobs(value)]
        elif isinstance(value, dict):
            jobs.append({"goal": key} | _fields(value, _JOB))
        else:
            jobs.append({"goal": key, "stack" if isinstance(value, list) else "status": value})
    return jobs


def _rules(given: Any) -> list[Any]:
    if isinstance(given, list):
        return [rule for item in given for rule in _rules(item)]
    if not isinstance(given, dict):
        return [{"text": given}]
    if "text" not in (rule := _fields(given, _RULE)):
        return [{"text": key} | found for key, value in given.items() for found in _named(value)]
    if isinstance(priority := rule.get("priority"), str):
        rule["priority"] = _PRIORITIES.get(priority.lower(), priority)
    return [rule]


def _named(rule: Any) -> list[Any]:
    """What a mapping of rules holds under one name. Without a text, the name is the rule."""
    if isinstance(rule, dict) and "text" not in _fields(rule, _RULE):
        return [_fields(rule, _RULE)]
    return [{}] * rule if isinstance(rule, bool) else _rules(rule)


def _fields(given: dict[str, Any], spellings: dict[str, tuple[str, ...]]) -> dict[str, Any]:
    values = {_bare(key): value for key, value in given.items() if value is not None}
    return {
        field: values[name]
        for field, names in spellings.items()
        for name in reversed(names)
        if name in values
    }


def _bare(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower()
