"""The prompts: strict templates, fed by a projection of the task's graph."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from woodox.memory.digest import Message

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.tests["excluding"] = lambda glob: glob.startswith("!")


def render(name: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{name}.j2").render(values).strip()


def opening(name: str, **values: Any) -> list[Message]:
    """A system and a user message, from the template's two blocks of those names.

    The user's articles come with `task` or, before there is a frame, as `articles`.
    """
    template = _TEMPLATES.get_template(f"{name}.j2")
    messages = [
        {
            "role": role,
            "content": "".join(template.blocks[role](template.new_context(values))).strip(),
        }
        for role in ("system", "user")
    ]
    articles = values.get("articles") or sorted(values.get("task", {}).get("constitution", ()))
    return with_constitution(messages, articles, in_full=values.get("has_tools", False))


def with_constitution(
    messages: Sequence[Message], articles: Sequence[str], *, in_full: bool = False
) -> list[Message]:
    """It comes first, so that a small model reads its own job last."""
    constitution = render("_constitution", articles=articles, in_full=in_full)
    system, *rest = messages
    return [{**system, "content": f"{constitution}\n\n{system['content']}"}, *rest]
