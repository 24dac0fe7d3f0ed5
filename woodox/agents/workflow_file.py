"""Reading a workflow, and refusing one that could not run."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from woodox.agents.workflow import Workflow
from woodox.encoding import read_input


def read_workflow(given: str | os.PathLike[str] | Mapping[str, Any]) -> Workflow:
    """From a YAML or JSON file, or from the same as a dict."""
    is_dict = isinstance(given, Mapping)
    return Workflow.model_validate(given if is_dict else yaml.safe_load(read_input(Path(given))))  # type: ignore[arg-type]
