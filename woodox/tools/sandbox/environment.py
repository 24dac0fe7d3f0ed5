"""A command's environment: the user's without its secrets, and with private caches."""

import os
from pathlib import Path

from woodox.tools.secrets import is_secret_variable

_CACHES = ("XDG_CACHE_HOME", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache", "GOCACHE")
# Without a network, the user's own copies of these are read instead.
_DOWNLOADS = ("GOMODCACHE", "CARGO_HOME")
_SOCKETS = ("DBUS_SESSION_BUS_ADDRESS", "DOCKER_HOST", "DISPLAY", "TMUX", "XDG_RUNTIME_DIR")
# A git hook exports these, and they would aim git at the repository that ran the hook.
_GIT = ("GIT_CONFIG_", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")


def environment(scratch: Path, network: bool) -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not is_secret_variable(name, value)
        and name not in _SOCKETS
        and not name.startswith(("WOODOX_", *_GIT))
    }
    private = [*_CACHES, "NPM_CONFIG_CACHE", *(_DOWNLOADS if network else ())]
    if network and "CARGO_HOME" not in kept:
        # The default is in the private home already, beside the user's choice of mirror.
        private.remove("CARGO_HOME")
    return kept | {
        **{name: str(scratch / "cache" / name.lower()) for name in private},
        "TMPDIR": str(scratch / "tmp"),
        "PAGER": "cat",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_EDITOR": "true",
        "NO_COLOR": "1",
        # Bytecode is checked by size and whole seconds, so a quick edit could run old code.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
