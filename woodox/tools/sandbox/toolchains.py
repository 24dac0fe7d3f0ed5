"""What the user's programs need to read, although it may lie in a hidden folder."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A home folder's dot-entries are hidden, since any may hold a login. These hold programs.
_TOOLCHAINS = (
    *(".asdf", ".bun/bin", ".cargo/bin", ".conda/envs", ".deno/bin", ".dotnet", ".ghcup"),
    *(".goenv", ".jdks", ".local/bin", ".local/lib", ".local/pipx", ".nix-profile", ".nvm"),
    *(".pixi/bin", ".pixi/envs", ".pyenv", ".rbenv", ".rustup", ".rvm", ".rye", ".sdkman"),
    *(".virtualenvs", ".volta", ".cache/pypoetry/virtualenvs", ".cache/ms-playwright"),
    *(f".local/share/{name}" for name in ("fnm", "hatch", "mise", "pipx", "pnpm", "virtualenvs")),
    *(".local/share/uv/python", ".local/share/uv/tools", ".python-version", ".tool-versions"),
    ".config/git/ignore",
    "Library/Python",
)
# Without a network, what was downloaded before is all there is. With one, caches are private.
DOWNLOADS = (".cargo/registry", ".cargo/git", ".m2/repository")
# These name the user and their package mirrors, and sometimes a login too.
_SETTINGS = (
    *(".gitconfig", ".config/git/config", ".cargo/config", ".cargo/config.toml", ".npmrc"),
    *(".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/go/env"),
)
_LOGIN = re.compile(rb"(?i)token|passw|secret|_auth|authorization|https?://[^/\s]*@")
_VARIABLES = (
    *("PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "RUSTUP_HOME"),
    *("GOROOT", "JAVA_HOME", "LD_LIBRARY_PATH"),
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
)
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")


def needed(workspace: Path, home: Path, network: bool) -> Iterator[Path]:
    yield from (home / name for name in (*_TOOLCHAINS, *(() if network else DOWNLOADS)))
    yield from (home / name for name in _SETTINGS if not _holds_login(home / name))
    yield Path("/etc/resolv.conf")
    # Check falls back on our own Python where the workspace and PATH have no pytest.
    for python in (Path(sys.executable), Path(sys.executable).resolve()):
        yield from installation(python.parent)
    for variable in _VARIABLES:
        yield from paths_in(variable)
    on_path = paths_in("PATH")
    # A command can point a link in the workspace anywhere, so one counts only if it ends in a bin.
    yield from (folder for folder in on_path if not folder.is_relative_to(workspace))
    environments = [e / "bin" for e in entries(workspace) if os.access(e / "pyvenv.cfg", os.F_OK)]
    for folder in dict.fromkeys([*on_path, *environments]):
        yield from installation(folder)
        for link in _linked_programs(folder):
            yield link
            yield from installation(Path(os.path.realpath(link)).parent)


def settings_with_logins(home: Path) -> list[Path]:
    return [(home / name).resolve() for name in _SETTINGS if _holds_login(home / name)]


def paths_in(variable: str) -> list[Path]:
    names = os.environ.get(variable, "").split(os.pathsep)
    return [Path(os.path.normpath(name)) for name in names if name.startswith("/")]


def entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def installation(folder: Path) -> Iterator[Path]:
    """A `bin` folder, with the libraries that its programs expect beside it."""
    real = Path(os.path.realpath(folder))
    if real.name in ("bin", "sbin"):
        yield folder
        yield from (real.parent / name for name in _BESIDE_BIN)
        if os.access(real.parent / "src/runtime", os.F_OK):  # Go builds from its own sources.
            yield real.parent


def _linked_programs(folder: Path) -> list[Path]:
    # The system's own folder is large, and links only within the system.
    if os.path.realpath(folder) in ("/usr/bin", "/usr/sbin", "/bin", "/sbin"):
        return []
    runnable = (entry for entry in entries(folder) if os.access(entry, os.X_OK))
    return [entry for entry in runnable if entry.is_symlink() and entry.is_file()]


def _holds_login(path: Path) -> bool:
    try:
        return bool(_LOGIN.search(path.read_bytes()))
    except OSError:
        return False
