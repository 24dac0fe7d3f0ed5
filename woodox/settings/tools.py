"""The settings that give an agent its tools, and widen their sandbox."""

from pydantic import BaseModel

from woodox.settings.kinds import Folder, Many, Seconds


class ToolSettings(BaseModel):
    tool_timeout: Seconds | None = None
    allow_network: bool = False
    allow_path: Many[Folder] = ()
