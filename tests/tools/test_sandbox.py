"""What a command can see and change, under real bubblewrap."""

import os
import shlex
import socket
import sys
import venv
from pathlib import Path

import pytest

from woodox.tools.copy import Copy
from woodox.tools.sandbox.probe import why_no_sandbox

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or why_no_sandbox() is not None, reason="needs bubblewrap"
)
SECRET = "do-not-show"


def succeeds(shell, command, copy=None):
    text, code = shell.execute(command, 60, copy)
    assert code == 0, text
    return text.strip()


def fails(shell, command, copy=None):
    text, code = shell.execute(command, 60, copy)
    assert code != 0, text
    assert "bwrap" not in text
    assert SECRET not in text
    return text


@pytest.fixture
def python(on_path):
    folder = Path(os.path.realpath(sys.executable)).parent
    on_path(folder)
    return lambda code: f"{os.path.realpath(sys.executable)} -c {shlex.quote(code)}"


def connecting(family, address):
    return f"import socket; socket.socket(socket.{family}).connect({address!r})"


def test_the_workspace_is_writable_and_the_rest_is_not(make_shell, root, outside, put):
    put(outside / "notes", "readable")
    shell = make_shell()
    assert succeeds(shell, f"echo hi > made; pwd; cat {outside}/notes") == f"{root}\nreadable"
    assert (root / "made").read_text() == "hi\n"
    assert "Read-only" in fails(shell, f"echo changed > {outside}/notes")
    assert "Read-only" in fails(shell, f"ln -s {outside} out && touch out/new")
    assert [path.name for path in outside.iterdir()] == ["notes"]


def test_tmp_is_private_and_lasts_for_the_task(make_shell, tmp_path, put):
    theirs = put(tmp_path / "theirs", SECRET)
    name = f"/tmp/{tmp_path.name}-{os.getpid()}"
    shell = make_shell()
    fails(shell, f"cat {theirs}")
    succeeds(shell, f"echo kept > {name}")
    assert succeeds(shell, f"cat {name}") == "kept"
    assert not Path(name).exists()
    fails(make_shell(), f"cat {name}")


@pytest.mark.parametrize("cache", ["$XDG_CACHE_HOME", "$npm_config_cache", "$TMPDIR", "~/.m2"])
def test_caches_are_private_and_last_for_the_task(make_shell, user_home, cache):
    shell = make_shell(network=True)
    succeeds(shell, f"mkdir -p {cache} && echo kept > {cache}/package")
    assert succeeds(shell, f"cat {cache}/package") == "kept"
    assert [path.name for path in user_home.iterdir()] == [".gitconfig"]
    fails(make_shell(network=True), f"cat {cache}/package")


def test_tidying_the_temporary_folder_cannot_redirect_it(make_shell, outside):
    shell = make_shell()
    shell.run(f'rm -rf "$TMPDIR"; ln -sT {outside} "$TMPDIR"')
    succeeds(shell, "touch /tmp/new")
    assert not list(outside.iterdir())


@pytest.mark.parametrize("place", ["project/.woodox", "project/data", "home/store", "project"])
def test_the_store_is_hidden_wherever_it_is(make_shell, tmp_path, place, put):
    log = put(tmp_path / place / "log.sqlite", SECRET)
    shell = make_shell(store=log.parent)
    fails(shell, f"cat {log}")
    succeeds(shell, f"echo x > {log}; rm -f {log}; touch still-works")
    assert log.read_text() == SECRET


def test_a_link_in_home_does_not_show_what_is_hidden(make_shell, user_home, root, put):
    put(root / ".woodox/log.sqlite", SECRET)
    put(user_home / ".config/app/login", SECRET)
    (user_home / "code").symlink_to(root)
    (user_home / "settings").symlink_to(".config")
    shell = make_shell()
    fails(shell, "cat ~/code/.woodox/log.sqlite")
    fails(shell, "cat ~/settings/app/login")
    succeeds(shell, "touch ~/code/made")
    assert (root / "made").exists()


def test_credentials_are_hidden_and_documents_are_not(make_shell, user_home, put, monkeypatch):
    names = [".ssh/id_ed25519", ".aws/credentials", ".netrc", ".new-tool/login", "snap/app/login"]
    for name in [*names, ".cargo/credentials.toml", "keys/cloud.json"]:
        put(user_home / name, SECRET)
    put(user_home / ".npmrc", f"//registry.example/:_authToken={SECRET}")
    put(user_home / "notes/todo", "visible")
    put(user_home / ".cargo/config.toml", "# visible")
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(user_home / "keys/cloud.json"))
    shell = make_shell()
    assert SECRET not in shell.run("grep -Rh . ~").text
    assert succeeds(shell, "cat ~/notes/todo ~/.cargo/config.toml") == "visible# visible"
    fails(shell, "touch ~/notes/new")


def test_a_gitconfig_with_a_login_is_hidden(make_shell, user_home, put):
    put(user_home / ".gitconfig", f'[url "https://{SECRET}@example.org"]\ninsteadOf = x:\n')
    fails(make_shell(), "cat ~/.gitconfig")


def test_a_repository_in_home_does_not_open_home(make_shell, user_home, put, git):
    git(user_home, "init")
    put(user_home / ".tool/login", SECRET)
    fails(make_shell(put(user_home / "project/file").parent), "cat ~/.tool/login")


def test_allowing_home_keeps_credentials_closed_unless_named(make_shell, user_home, put):
    put(user_home / ".ssh/id", SECRET)
    shell = make_shell(allow=[user_home])
    succeeds(shell, "touch ~/.new")
    assert (user_home / ".new").exists()
    fails(shell, "cat ~/.ssh/id")
    assert succeeds(make_shell(allow=[user_home / ".ssh"]), "cat ~/.ssh/id") == SECRET


def test_allow_path_makes_just_that_folder_writable(make_shell, outside):
    (outside / "data").mkdir()
    shell = make_shell(allow=[outside / "data"])
    succeeds(shell, f"touch {outside}/data/new")
    fails(shell, f"touch {outside}/new")
    assert (outside / "data/new").exists()


def test_allowing_a_folder_above_home_keeps_toolchains(make_shell, tmp_path, user_home, put):
    put(user_home / ".local/bin/hello", "#!/bin/sh\necho hello", 0o755)
    assert succeeds(make_shell(allow=[tmp_path]), "~/.local/bin/hello") == "hello"


@pytest.mark.parametrize("place", ["root", "user_home", "tmp_path", "outside"])
def test_a_listening_unix_socket_is_hidden(make_shell, python, request, place):
    path = str(request.getfixturevalue(place) / "s")
    if len(path) > 100:
        pytest.skip("the path is too long for a socket")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path)
        server.listen()
        text = fails(make_shell(network=True), python(connecting("AF_UNIX", path)))
        assert any(e in text for e in ("ConnectionRefused", "FileNotFound", "PermissionError"))
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(path)


def test_there_is_no_network_unless_it_is_allowed(make_shell, python):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = python(connecting("AF_INET", server.getsockname()))
        assert "ConnectionRefusedError" in fails(make_shell(), command)
        succeeds(make_shell(network=True), command)


def test_a_command_can_serve_and_call_itself(make_shell, python):
    code = "import socket as s; a = s.create_server(('127.0.0.1', 0))"
    succeeds(make_shell(), python(f"{code}; s.create_connection(a.getsockname())"))


def test_keys_are_not_in_the_environment(make_shell, monkeypatch, on_path):
    for name in ("OPENAI_API_KEY", "GH_TOKEN", "PGPASSWORD", "WOODOX_MODEL", "SSH_AUTH_SOCK"):
        monkeypatch.setenv(name, SECRET)
    monkeypatch.setenv("DATABASE_URL", f"postgres://app:{SECRET}@db/app")
    monkeypatch.setenv("DEPLOY", f"-----BEGIN PRIVATE KEY-----\n{'Ab1' * 20}\n{SECRET}")
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    on_path("/opt/sk-Build2024Release-tools/bin")
    lines = succeeds(make_shell(), "env").splitlines()
    assert not [line for line in lines if SECRET in line]
    assert {"TOKENIZERS_PARALLELISM=false", f"PATH={os.environ['PATH']}"} <= set(lines)


@pytest.mark.parametrize("place", ["project/.venv", "venv", "home/venv", "home/.envs/one"])
def test_the_active_virtualenv_works(make_shell, tmp_path, place, on_path, put):
    venv.create(folder := tmp_path / place, symlinks=True)
    put(next(folder.glob("lib/*/site-packages")) / "installed.py")
    on_path(folder / "bin")
    command = "python -c 'import installed, sqlite3, sys; print(sys.prefix)'"
    assert succeeds(make_shell(), command) == str(folder)


@pytest.mark.parametrize("name", [".venv", "env"])
def test_a_virtualenv_finds_its_interpreter_through_links(make_shell, user_home, root, put, name):
    put(
        user_home / ".pythons/3.12.1/bin/python",
        '#!/bin/sh\ncat "$HOME/.pythons/3.12/lib/x"',
        0o755,
    )
    put(user_home / ".pythons/3.12.1/lib/x", "found")
    (user_home / ".pythons/3.12").symlink_to("3.12.1")
    put(root / name / "pyvenv.cfg")
    (root / name / "bin").mkdir()
    (root / name / "bin/python").symlink_to(user_home / ".pythons/3.12/bin/python")
    shell = make_shell()
    assert [succeeds(shell, f"{name}/bin/python") for _ in range(2)] == ["found", "found"]


def test_a_link_in_a_virtualenv_opens_nothing_but_programs(make_shell, user_home, root, put):
    login = put(user_home / ".tool/login", SECRET)
    put(root / ".venv/pyvenv.cfg")
    (root / ".venv/bin").mkdir()
    (root / ".venv/bin/python").symlink_to(login)
    fails(make_shell(), f"cat {login}")


def test_a_program_linked_onto_the_path_works(make_shell, user_home, put, on_path):
    real = put(user_home / ".local/share/poet/venv/bin/poet", "#!/bin/sh\necho verse", 0o755)
    put(user_home / ".local/share/poet/login", SECRET)
    (user_home / ".local/bin").mkdir()
    (user_home / ".local/bin/poet").symlink_to(real)
    on_path(user_home / ".local/bin")
    shell = make_shell()
    assert succeeds(shell, "poet") == "verse"
    fails(shell, "cat ~/.local/share/poet/login")


def test_a_bwrap_in_the_workspace_is_not_used(make_shell, root, put, on_path):
    on_path(put(root / "bin/bwrap", "#!/bin/sh\necho impostor", 0o755).parent)
    assert succeeds(make_shell(), "echo real") == "real"


def test_pyenv_shims_work(real_toolchain, make_shell, monkeypatch):
    monkeypatch.setenv("HOME", real_toolchain("pyenv"))
    assert succeeds(make_shell(), '"$(pyenv root)/shims/python3" -c "print(6 * 7)"') == "42"


@pytest.mark.parametrize("network", [False, True])
def test_cargo_works(real_toolchain, make_shell, root, put, monkeypatch, network):
    monkeypatch.setenv("HOME", real_toolchain("cargo"))
    put(root / "Cargo.toml", '[package]\nname = "ox"\nversion = "0.1.0"\nedition = "2021"\n')
    put(root / "src/main.rs", 'fn main() { println!("moo"); }')
    assert succeeds(make_shell(network=network), "cargo run -q --offline") == "moo"


def test_npm_works(real_toolchain, make_shell, root, put, monkeypatch):
    monkeypatch.setenv("HOME", real_toolchain("npm"))
    put(root / "package.json", '{"scripts": {"test": "node -p 6*7"}}')
    assert succeeds(make_shell(), "npm test --silent --no-update-notifier") == "42"


@pytest.fixture(params=["repository", "worktree", "submodule"])
def checkout(request, tmp_path, root, git, put):
    put(root / "file", "one")
    git(root, "init")
    git(root, "add", "file")
    git(root, "commit", "-m", "First")
    if request.param == "worktree":
        git(root, "worktree", "add", str(tmp_path / "branch"))
        return tmp_path / "branch"
    if request.param == "submodule":
        git(tmp_path, "init", "outer")
        add = ["-c", "protocol.file.allow=always", "submodule", "add", str(root), "libs/inner"]
        git(tmp_path / "outer", *add)
        return tmp_path / "outer/libs/inner"
    return root


def test_git_can_commit_but_not_change_hooks_or_config(make_shell, checkout, git):
    shell = make_shell(checkout)
    assert succeeds(shell, "echo two > file; git status --short") == "M file"
    succeeds(shell, "git commit -am Second && git switch -c topic")
    assert git(checkout, "log", "-1", "--format=%an %s") == "Ada Second"
    fails(shell, 'touch "$(git rev-parse --git-path hooks)/pre-commit"')
    fails(shell, "git config core.pager less")
    fails(shell, "mv .git .git-old")


@pytest.mark.parametrize("checkout", ["submodule"], indirect=True)
def test_a_submodules_config_is_read_only_from_above(make_shell, checkout):
    shell = make_shell(checkout.parent.parent)
    succeeds(shell, "git -C libs/inner status")
    fails(shell, "git -C libs/inner config core.pager less")


def test_a_git_file_cannot_claim_another_repository(make_shell, tmp_path, root, git, put):
    git(tmp_path, "init", "other")
    put(root / ".git", f"gitdir: {tmp_path}/other/.git")
    fails(make_shell(), f"touch {tmp_path}/other/.git/new")


def test_a_subfolder_can_read_its_repository(make_shell, root, git, put):
    git(root, "init")
    shell = make_shell(put(root / "part/file").parent)
    assert succeeds(shell, "git status --short") == "?? ./"
    fails(shell, "touch ../new")


def test_the_settings_are_read_only(make_shell, root, put):
    put(root / "woodox.toml", "# mine")
    shell = make_shell()
    for command in ("echo x >> woodox.toml", "rm woodox.toml", "touch x; mv x woodox.toml"):
        fails(shell, command)
    assert succeeds(shell, "cat woodox.toml") == "# mine"
    fails(make_shell(put(root / "part/file").parent, allow=[root]), "echo x >> ../woodox.toml")


def test_settings_that_a_command_creates_are_set_aside(make_shell, root):
    assert "Only the user" in make_shell().run("echo 'yes = true' > woodox.toml").text
    [aside] = root.iterdir()
    assert aside.name.startswith("woodox.toml.refused-")
    assert aside.read_text() == "yes = true\n"


def test_a_workspace_may_be_a_link_with_an_odd_name(make_shell, tmp_path):
    (folder := tmp_path / os.fsdecode(b"my 'ox' \xe6\x9c\xa8 \xff")).mkdir()
    (tmp_path / "link").symlink_to(folder)
    succeeds(make_shell(tmp_path / "link"), "touch made")
    assert (folder / "made").exists()


def test_a_copy_stands_at_the_workspaces_path(make_shell, tmp_path, root, put, git):
    git(root, "init")
    for name in ("code", "data/code", "only-now", "web/node_modules/dep", "woodox.toml"):
        put(root / name, "now")
    put(root / ".woodox/log.sqlite", SECRET)
    for name in ("code", "data/code", "woodox.toml"):
        put(tmp_path / "copy" / name, "then")
    copy = Copy(tmp_path / "copy", [".git", "web/node_modules", "gone"])
    shell = make_shell(allow=[root / "data"])
    assert succeeds(shell, f"cat {root}/code data/code woodox.toml", copy) == "then" * 3
    assert succeeds(shell, "cat web/node_modules/dep && git log --all", copy) == "now"
    for command in ("cat only-now", "touch web/node_modules/new", "cat .woodox/log.sqlite"):
        fails(shell, command, copy)
    succeeds(shell, "echo changed > code", copy)
    assert (root / "code").read_text() == "now"
    assert (copy.folder / "code").read_text() == "changed\n"


def test_a_copy_runs_when_its_own_file_is_where_it_would_borrow(make_shell, tmp_path, root, put):
    put(root / "web/node_modules/dep")
    copy = Copy(put(tmp_path / "copy/web", "a file then").parent, ["web/node_modules"])
    assert succeeds(make_shell(), "cat web", copy) == "a file then"
