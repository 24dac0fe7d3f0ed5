"""`woodox trust` in this process, and packages that are installed for one test."""

import contextlib
import io
import json
import sys

from woodox import plugins
from woodox.serve.cli import woodox
from woodox.validator.stages import stages


def command(*arguments):
    """The exit status, and what was printed."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = woodox([*map(str, arguments)], standalone_mode=False)
    text = printed.getvalue()
    return status or 0, json.loads(text) if "--json" in arguments else text


def trust(workspace, *arguments):
    return command("trust", "--workspace", workspace, "--yes", *arguments)


@contextlib.contextmanager
def installed(folder, group, source, name="acme", value="acme_plug_in:it"):
    """As pip would leave it: a module, and a dist-info folder beside it."""
    (info := folder / "acme-1.0.dist-info").mkdir(parents=True, exist_ok=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[woodox.{group}]\n{name} = {value}\n")
    (folder / "acme_plug_in.py").write_text(source)
    sys.path.append(str(folder))
    _forget()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        sys.modules.pop("acme_plug_in", None)
        _forget()


def _forget():
    plugins.installed.cache_clear()
    stages.cache_clear()
