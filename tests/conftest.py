import os
import sys
from pathlib import Path

import pytest

from woodox.tools.sandbox.probe import why_no_sandbox


@pytest.fixture(scope="session")
def has_sandbox():
    return why_no_sandbox() is None


@pytest.fixture(autouse=True)
def _own_settings_only(request, monkeypatch, has_sandbox):
    """The developer's settings and keys stay out, and `pytest` in a check is this one."""
    for name in [name for name in os.environ if name.startswith(("WOODOX_", "OPENAI_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    # Each plug-in adds to the start of every pytest that a task runs.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    if not has_sandbox:
        monkeypatch.setenv("WOODOX_YES", "1")
    if not request.node.get_closest_marker("model"):
        monkeypatch.setenv("WOODOX_ENTAILMENT_MODEL", "none")
        monkeypatch.setenv("WOODOX_EMBEDDING_MODEL", "none")
