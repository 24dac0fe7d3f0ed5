import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from woodox.memory.store import Store
from woodox.memory.task_graph import TaskGraph
from woodox.ontology.nodes import Task
from woodox.tools.files import FileTools
from woodox.tools.gate import SystemCallGate
from woodox.tools.recall import Recall, give_up
from woodox.tools.sandbox.policy import Policy
from woodox.tools.secrets import Secrets
from woodox.tools.shell import Shell
from woodox.tools.tool import Tool
from woodox.tools.workspace import Workspace


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    """A made-up user's home, so that no test depends on the real one or touches it."""
    (folder := tmp_path / "home").mkdir()
    (folder / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.org\n")
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "VIRTUAL_ENV", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def root(tmp_path):
    (folder := tmp_path / "project").mkdir()
    return folder


@pytest.fixture
def outside():
    """A folder that the sandbox leaves readable, which `tmp_path` is not."""
    cache = Path(__file__).parent / "__pycache__"
    cache.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as name:
        if Path(name).resolve().is_relative_to("/tmp"):
            pytest.skip("the checkout is under /tmp, which the sandbox hides")
        yield Path(name).resolve()


@pytest.fixture
def put():
    def write(path, text="", mode=None):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if mode:
            path.chmod(mode)
        return path

    return write


@pytest.fixture
def git(user_home):
    def run(folder, *arguments):
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def make_shell(tmp_path, root, user_home):
    def make(folder=root, *, store=None, allow=(), network=False, sandboxed=True, **options):
        workspace = Workspace(folder, store or folder / ".woodox", allow)
        policy = Policy.of(workspace, Path(tempfile.mkdtemp(dir=tmp_path)), network=network)
        options = {"poll": lambda: None, "seconds": 60, **options}
        return Shell(policy, sandboxed, **options)

    return make


@pytest.fixture
def on_path(monkeypatch):
    return lambda folder: monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


@pytest.fixture
def real_toolchain():
    """Skips unless a program is installed, and gives the home in which it is set up."""
    home = os.path.expanduser("~")  # noqa: PTH111
    return lambda program: home if shutil.which(program) else pytest.skip(f"no {program}")


@pytest.fixture
def secrets():
    return Secrets({"OPENAI_API_KEY": "plain-Value-of-ours"})


@pytest.fixture
def files(root, secrets):
    return FileTools(Workspace(root, root / ".woodox"), secrets)


@pytest.fixture
def tool_log(root):
    log = Store(root / ".woodox").open_log(create=True)
    yield log
    log.close()


@pytest.fixture
def make_gate(root, tool_log, files, secrets, make_shell):
    def make(*functions, level="L1", page_size=4000):
        graph = TaskGraph(tool_log, Task(goal="Try the tools", workspace=str(root), level=level))
        shell = make_shell(sandboxed=False)
        built_in = [files.read_file, files.write_file, files.edit_file, files.search, shell.run]
        built_in += [Recall(Store(root / ".woodox"), graph, page_size, None).recall, give_up]
        return SystemCallGate(graph, secrets, map(Tool, [*built_in, *functions]))

    return make
