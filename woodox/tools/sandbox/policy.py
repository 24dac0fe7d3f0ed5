"""What a command may see and change. All else is readable, and nothing else is writable."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from woodox.memory.store import STORE_NAME
from woodox.settings.sources import SETTINGS_FILE, nearest
from woodox.tools.secrets import is_secret_variable
from woodox.tools.workspace import Workspace

Access = Literal["write", "read", "hide"]

# A home folder's dot-entries are hidden, since any may hold a login. These hold programs.
_TOOLCHAINS = (
    *(".asdf", ".bun/bin", ".cargo/bin", ".conda/envs", ".deno/bin", ".dotnet", ".ghcup"),
    *(".goenv", ".jdks", ".local/bin", ".local/lib", ".local/pipx", ".nix-profile", ".nvm"),
    *(".pixi/bin", ".pixi/envs", ".pyenv", ".rbenv", ".rustup", ".rvm", ".rye", ".sdkman"),
    *(".virtualenvs", ".volta", ".cache/pypoetry/virtualenvs", ".cache/ms-playwright"),
    *(f".local/share/{name}" for name in ("fnm", "hatch", "mise", "pipx", "pnpm", "virtualenvs")),
    *(".local/share/uv/python", ".local/share/uv/tools", ".python-version", ".tool-versions"),
    *(".config/git/ignore", "Library/Python"),
)
# Without a network, what was downloaded before is all there is. With one, caches are private.
_DOWNLOADS = (".cargo/registry", ".cargo/git", ".m2/repository")
# Hidden even where the home folder itself was allowed.
_CREDENTIALS = (
    *(".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".netrc", ".git-credentials"),
    *(".npmrc", ".pypirc", ".config/gh", ".config/gcloud", ".cargo/credentials.toml"),
    *(".cache/huggingface/token", "Library/Keychains"),
)
_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
SHARED_FOLDERS = ("/tmp", "/var/tmp", "/run", "/var/run")
_BESIDE_BIN = ("lib", "lib64", "libexec", "include", "pyvenv.cfg")
_CACHE_VARIABLES = (
    "XDG_CACHE_HOME",
    "PIP_CACHE_DIR",
    "UV_CACHE_DIR",
    "npm_config_cache",
    "GOCACHE",
)
_SOCKET_VARIABLES = (
    "DBUS_SESSION_BUS_ADDRESS",
    "DOCKER_HOST",
    "DISPLAY",
    "TMUX",
    "XDG_RUNTIME_DIR",
)


@dataclass(frozen=True)
class Policy:
    workspace: Path
    scratch: Path
    home: Path
    network: bool
    rules: Mapping[Path, Access]
    """The deepest rule above a path decides."""

    @classmethod
    def of(cls, workspace: Workspace, scratch: Path, *, network: bool) -> "Policy":
        home = Path.home().resolve()
        writable = [
            workspace.root,
            scratch,
            *workspace.also_allowed,
            *_worktree_data(workspace.root),
        ]
        hidden = [
            *(Path(name).resolve() for name in SHARED_FOLDERS),
            *([home] if home.name else []),
        ]
        rules: dict[Path, Access] = dict.fromkeys(hidden, "hide")
        for path in _needed(workspace.root, home, network):
            covered = any(path.is_relative_to(folder) for folder in writable)
            if not covered and any(folder in path.parents for folder in hidden):
                rules[path] = "read"
        rules |= dict.fromkeys(writable, "write")
        rules |= dict.fromkeys(_run_outside_later(workspace.root), "read")
        secret = [*(home / name for name in _CREDENTIALS), *map(Path, _SYSTEM_SECRETS)]
        for path in (*secret, workspace.store, workspace.root / STORE_NAME):
            if path.resolve() not in writable:
                rules[path.resolve()] = "hide"
        return cls(workspace.root, scratch, home, network, rules)

    def access(self, path: Path) -> Access:
        return next((self.rules[p] for p in (path, *path.parents) if p in self.rules), "read")

    def environment(self) -> dict[str, str]:
        """The user's environment without its secrets, and with private caches."""
        kept = {
            name: value
            for name, value in os.environ.items()
            if not is_secret_variable(name, value)
            and name not in _SOCKET_VARIABLES
            and not name.startswith(("WOODOX_", "GIT_CONFIG_"))
        }
        private = (*_CACHE_VARIABLES, *["GOMODCACHE"] * self.network)
        return kept | {
            **{name: str(self.scratch / "cache" / name.lower()) for name in private},
            "TMPDIR": str(self.scratch / "tmp"),
            "PAGER": "cat",
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_EDITOR": "true",
            "NO_COLOR": "1",
            # Bytecode is checked by size and whole seconds, so a quick edit could run old code.
            "PYTHONDONTWRITEBYTECODE": "1",
        }


def _needed(workspace: Path, home: Path, network: bool) -> Iterator[Path]:
    """Paths to keep readable although they lie in a hidden folder."""
    if home.is_dir():
        yield from (
            entry for entry in home.iterdir() if entry.name[0] != "." and entry.name != "Library"
        )
    yield from (home / name for name in (*_TOOLCHAINS, *(() if network else _DOWNLOADS)))
    yield from (home / name for name in (".gitconfig", ".config/git/config"))
    yield Path("/etc/resolv.conf").resolve()
    if repository := nearest(".git", workspace):
        yield repository.parent
        yield from _git_folders(repository)
    for variable in ("PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"):
        yield from _folders_in(variable)
    for folder in (*_folders_in("PATH"), workspace / ".venv/bin"):
        for real in (folder, folder.resolve(), (folder / "python").resolve().parent):
            yield real
            yield from (real.parent / name for name in _BESIDE_BIN)


def _folders_in(variable: str) -> list[Path]:
    names = os.environ.get(variable, "").split(os.pathsep)
    return [Path(os.path.normpath(name)) for name in names if name.startswith("/")]


def _git_folders(dot_git: Path) -> list[Path]:
    """The folders that a `.git` file points to: its own, then the repository's."""
    try:
        own = (dot_git.parent / dot_git.read_text().removeprefix("gitdir:").strip()).resolve()
        if not (own / "HEAD").is_file():
            return []
        return [own, own.parent.parent] if (own / "commondir").exists() else [own]
    except (OSError, ValueError):
        return []


def _worktree_data(workspace: Path) -> list[Path]:
    """A linked worktree's repository, if that repository agrees that the worktree is its own."""
    folders = _git_folders(dot_git := workspace / ".git")
    backlink = folders[0] / "gitdir" if len(folders) == 2 else None
    if (
        backlink
        and backlink.is_file()
        and (folders[0] / backlink.read_text().strip()).resolve() == dot_git
    ):
        return folders[1:]
    return []


def _run_outside_later(workspace: Path) -> Iterator[Path]:
    """Files through which a command could act outside the sandbox the next time they are used."""
    dot_git = workspace / ".git"
    candidates = [workspace / SETTINGS_FILE, *([dot_git] if dot_git.is_file() else [])]
    for repository in (dot_git, *_worktree_data(workspace)):
        candidates += [repository / "hooks", repository / "config"]
    yield from (path for path in candidates if path.exists() and path.resolve() == path)
