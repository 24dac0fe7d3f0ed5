import os

import pytest

from woodox.agents.outside.presets import MODEL_KEYS

_AGENTS = (
    "CLAUDE",
    "CODEX",
    "GOOGLE",
    "MSWEA",
    "QWEN",
    "OPENCODE",
    "XDG_",
    *(k.rstrip("*") for k in MODEL_KEYS),
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No agent in a test has the developer's own login, settings or proxy."""
    for name in list(os.environ):
        if name.startswith(_AGENTS) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    (folder := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def sandbox(has_sandbox):
    if not has_sandbox:
        pytest.skip("needs a sandbox")
