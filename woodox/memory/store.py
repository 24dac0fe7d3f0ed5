"""The store's folder: where it is and what it holds."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from woodox.errors import UsageError
from woodox.memory.log import Log
from woodox.settings.sources import nearest

STORE_NAME = ".woodox"

# Named one by one, because `--store` may be a folder that holds the user's files too.
_OURS = ("/.gitignore", "/log.*", "/index/", "/index.lock", "/readers/", "/snapshots/")


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold an exclusive lock, which the kernel lets go of if this process dies."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log_file = folder / "log.sqlite"
        self.index = folder / "index"
        self.snapshots = folder / "snapshots"

    @classmethod
    def locate(cls, given: str | os.PathLike[str] | None, workspace: Path) -> "Store":
        named = given or os.environ.get("WOODOX_STORE")
        default = nearest(STORE_NAME, workspace) or workspace / STORE_NAME
        folder = (Path(named).expanduser() if named else default).resolve()
        if folder.exists() and not folder.is_dir():
            raise UsageError(f"The store {folder} is a file. Give a folder with --store.")
        return cls(folder)

    def exists(self) -> bool:
        return self.log_file.exists()

    def open_log(self, *, create: bool = False) -> Log:
        """The log. A reader of a store that does not exist gets an empty one and leaves no trace."""
        if not create and not self.exists():
            return Log(None)
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Two first runs must not both lay out the schema.
            with locked(self.folder / "log.lock"):
                log = Log(self.log_file)
                if not (ignore := self.folder / ".gitignore").exists():
                    ignore.write_text("\n".join(_OURS) + "\n")
                return log
        except OSError as error:
            raise UsageError(
                f"Cannot use the store {self.folder}: {error.strerror}. Give another --store."
            ) from error
