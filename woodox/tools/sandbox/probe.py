"""Finding out, by trying, whether this machine can sandbox a command."""

import subprocess
import sys
from pathlib import Path

from woodox.text import one_line

_MACOS_TRIAL = ["/usr/bin/sandbox-exec", "-p", "(version 1)(allow default)"]
_LINUX_TRIAL = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]


def why_no_sandbox() -> str | None:
    trial = _MACOS_TRIAL if sys.platform == "darwin" else _LINUX_TRIAL
    program = Path(trial[0]).name
    try:
        done = subprocess.run([*trial, "/bin/sh", "-c", ":"], capture_output=True, timeout=20)
    except FileNotFoundError:
        return f"{program} is not installed (on Linux, install the bubblewrap package)"
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"{program} does not start: {error}"
    if done.returncode:
        return f"{program} does not work here: {one_line(done.stderr.decode(errors='replace'))}"
    return None
