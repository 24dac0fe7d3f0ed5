"""The settings that make another agent the Do."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from woodox.settings.kinds import Many, Words

ProtocolName = Literal["acp", "claude", "codex", "mini-swe-agent", "command"]


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _variable(name: Any) -> Any:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z_]\w*\*?", name)):
        raise ValueError('`env` lists names, as in ["MY_KEY", "AWS_*"], and holds no values')
    return name


def _full_path(path: Path) -> Path:
    if not (path.is_absolute() or path.parts[:1] == ("~",)):
        raise ValueError("each of `paths` starts with / or ~/")
    return path


def _only_known_keys(table: Any) -> Any:
    if not isinstance(table, dict):
        raise ValueError("write it as a table, [agents.NAME]")
    table = {_lower(key): value for key, value in table.items()}
    if unknown := table.keys() - AgentTable.model_fields.keys():
        keys = ", ".join(AgentTable.model_fields)
        raise ValueError(f"`{min(unknown)}` is not one of an agent's keys, which are {keys}")
    if isinstance(table.get("env"), dict):
        _variable(None)
    return table


class AgentTable(BaseModel):
    """`[agents.NAME]`: another agent, or changes to a preset."""

    model_config = ConfigDict(frozen=True)

    command: Words | None = None
    protocol: Annotated[ProtocolName | None, BeforeValidator(_lower)] = None
    env: Many[Annotated[str, BeforeValidator(_variable)]] = ()
    paths: Many[Annotated[Path, AfterValidator(_full_path)]] = ()


class OutsideAgentSettings(BaseModel):
    agent: Words | None = None
    agent_command: Words | None = None
    agents: dict[
        Annotated[str, BeforeValidator(_lower)],
        Annotated[AgentTable, BeforeValidator(_only_known_keys)],
    ] = {}

    @property
    def has_outside_agent(self) -> bool:
        return bool(self.agent or self.agent_command)
