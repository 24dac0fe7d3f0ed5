"""The prompts: strict templates, fed by a projection of the task's graph."""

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


def render(name: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{name}.j2").render(values).strip()


def opening(name: str, **values: Any) -> list[Message]:
    """A system and a user message, from the template's two blocks of those names."""
    template = _TEMPLATES.get_template(f"{name}.j2")
    return [
        {
            "role": role,
            "content": "".join(template.blocks[role](template.new_context(values))).strip(),
        }
        for role in ("system", "user")
    ]
