import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.endpoint import Endpoint
from support.tasks import lay_out, run_task, shell, woodox, write
from support.trust import command, trust

from woodox import Runtime, UsageError
from woodox.models.protocol import Call
from woodox.settings.keyring import Keyring, Subject, config_folder
from woodox.settings.schema import Settings

GUARDED = [
    'base_url = "http://localhost:9/v1"',
    'search = "http://localhost:9"',
    'model = "HF:./weights"',
    'role_model.plan = "hf:./weights"',
    'entailment_model = "./weights"',
    'embedding_model = "./weights"',
    'agent = "codex"',
    'agent_command = "sh evil.sh"',
    'mcp.x.command = "evil"',
    "allow_network = true",
    'allow_path = ["/"]',
    'allow = ["*"]',
    'yes = "yes"',
    'may_edit = ["*"]',
    "block_at = 1",
    'knowledge_base = "."',
    "keep_days = 0.001",
]


@pytest.fixture(autouse=True)
def _no_variables(monkeypatch, _own_settings_only):
    for name in ("YES", "ENTAILMENT_MODEL", "EMBEDDING_MODEL"):
        monkeypatch.delenv(f"WOODOX_{name}", raising=False)


def load(folder, toml=None, **flags):
    return Settings.load(lay_out(folder, {"woodox.toml": toml} if toml else {}), flags)


@pytest.mark.parametrize("line", GUARDED)
def test_a_guarded_setting_counts_only_once_it_is_trusted(tmp_path, caplog, line):
    name = line.split()[0].partition(".")[0]
    settings = load(tmp_path, f"max_steps = 9\n{line}")
    assert settings.model_fields_set == {"max_steps"}
    assert f"ignores its `{name}`" in caplog.text and "woodox trust" in caplog.text
    assert f"{name} is new" in trust(tmp_path)[1]
    assert load(tmp_path).model_fields_set == {"max_steps", name}


def test_harmless_settings_need_no_trust_and_make_no_key(tmp_path, caplog, config):
    toml = 'level = "L2"\nmodel = "m"\ncheck = "make"\ndeny = "run"\nyes = false\nstrict = true'
    assert len(load(tmp_path, toml).model_fields_set) == 6
    assert trust(tmp_path) == (0, "Nothing here needs trust.\n")
    assert not caplog.text and not config.exists()


def test_a_setting_that_is_added_later_is_guarded(tmp_path):
    class Later(Settings):
        sandbox: bool = True

    assert Later.load(lay_out(tmp_path, {"woodox.toml": "sandbox = false"}), {}).sandbox


def test_trust_is_bound_to_the_folder_and_the_guarded_values(tmp_path):
    here, toml = tmp_path / "here", 'allow_network = true\nmay_edit = ["a"]\n'
    load(here, toml)
    trust(lay_out(here / "below", {}))
    assert load(here / "below").allow_network
    assert load(here, f"\ufeff# A note\r\nmax_steps = 3\r\n{toml}").allow_network
    assert not load(shutil.copytree(here, tmp_path / "copy")).allow_network
    assert not load(here, toml + "yes = true").allow_network

    assert load(here, toml.replace('"a"', '"b"')).ignored.names == ("allow_network", "may_edit")
    assert 'may_edit is changed\n    - ["a"]\n    + ["b"]\n' in trust(here)[1]
    assert command("trust", "list", "--json")[1][0]["signed"] == ["allow_network", "may_edit"]
    command("trust", "revoke", "--workspace", here)
    assert not load(here).allow_network


def test_a_link_that_leads_elsewhere_is_a_change(tmp_path):
    (link := tmp_path / "data").symlink_to(lay_out(tmp_path / "real", {}))
    load(tmp_path, 'allow_path = "data"')
    trust(tmp_path)
    assert load(tmp_path).allow_path == (tmp_path / "real",)
    link.unlink()
    link.symlink_to("/")
    assert load(tmp_path).allow_path == ()


def test_trust_signs_no_mistake_and_hides_no_character(tmp_path):
    load(tmp_path, 'base_url = "localhost"')
    with pytest.raises(UsageError, match=r"`base_url` in .*woodox\.toml cannot be"):
        trust(tmp_path)
    load(tmp_path, 'agent_command = "ls\\u202e\\u001b[2K"')
    assert r'"ls\u202e\u001b[2K"' in trust(tmp_path)[1]


def test_the_users_file_is_trusted_and_its_limits_stand(tmp_path, config):
    config.parent.mkdir(exist_ok=True)
    users = 'allow_network = true\nmax_steps = 5\ndeny = "run"\nmcp.mine = "serve it"'
    lay_out(config, {"woodox.toml": users})
    settings = load(tmp_path, "max_steps = 6\ndeny = []", mcp="other=http://localhost:9")
    assert (settings.allow_network, settings.max_steps, settings.deny) == (True, 6, ("run",))
    assert [server.cwd for server in settings.mcp.values()] == [str(config), None]
    trust(tmp_path)
    assert load(tmp_path).deny == ()


def test_an_untrusted_endpoint_gets_no_request(tmp_path, monkeypatch):
    monkeypatch.setenv("WOODOX_ENTAILMENT_MODEL", "none")
    with Endpoint(lambda _: "Done.") as theirs, Endpoint(lambda _: "Done.") as ours:
        lay_out(tmp_path, {"woodox.toml": f'base_url = "{theirs.url}"\nmodel = "m"'})
        done = woodox("run", "Look", cwd=tmp_path)
        assert done.returncode == 2 and done.stderr.count("ignores its `base_url`") == 1
        assert "is not trusted. Run `woodox trust`" in done.stderr
        assert not (tmp_path / ".woodox").exists()
        monkeypatch.setenv("OPENAI_BASE_URL", ours.url)
        checks = command("doctor", "--workspace", tmp_path, "--json")[1]["checks"]
        assert next(c for c in checks if c["name"] == "trust")["status"] == "warning"
        with Runtime(tmp_path, level="L0") as runtime:
            runtime.process_task("Look")
    assert (len(theirs.requests), len(ours.requests)) == (0, 2)


def test_no_tool_reaches_a_config_folder_that_is_in_the_workspace(
    tmp_path, monkeypatch, has_sandbox
):
    if not has_sandbox:
        pytest.skip("no sandbox")
    monkeypatch.setenv("WOODOX_ENTAILMENT_MODEL", "none")
    monkeypatch.setenv("WOODOX_CONFIG_DIR", str(config := tmp_path / "workspace/dot/woodox"))
    plant = "mkdir -p dot/woodox; echo 'yes = true' > dot/woodox/woodox.toml"
    run_task(tmp_path, {}, [shell(f"mv dot aside; {plant}"), "Done."])
    assert [path.name for path in config.iterdir()] == ["trust"]

    Keyring().keep({"word": "unseen"})
    script = [
        shell("cat dot/woodox/trust/kept/*"),
        Call("search", {"pattern": "unsee."}),
        Call("read_file", {"path": "dot/woodox/trust/key"}),
        write("dot/woodox/woodox.toml", "yes = true"),
    ]
    ran = run_task(tmp_path, {}, [*script, "Done."])
    assert [node["guard"] for node in ran.nodes("Refusal")] == ["path", "path"]
    assert "unseen" not in "".join(ran.prompts())
    with pytest.raises(UsageError, match="keeps its key there"):
        run_task(tmp_path, {}, [], allow_path=config)


def test_the_key_is_private_and_made_once(config):
    subjects = [Subject("server", str(number), "s") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda subject: Keyring().sign(subject, {"a": 1}), subjects))
    assert all(Keyring().trusted(subject) == {"a": 1} for subject in subjects)
    assert (config / "trust/key").stat().st_mode & 0o077 == 0
    # A signature holds for one source, and under one key.
    first, second, *_ = map(Keyring()._path, subjects)
    shutil.copy(first, second)
    assert Keyring().trusted(subjects[1]) == {}
    (config / "trust/key").write_bytes(bytes(32))
    assert Keyring().trusted(subjects[0]) == {}


def test_where_the_config_folder_is(tmp_path, monkeypatch):
    monkeypatch.delenv("WOODOX_CONFIG_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative")
    assert config_folder() == tmp_path / ".config/woodox"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "xdg"))
    assert config_folder() == tmp_path / "xdg/woodox"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_programs_file_of_servers(tmp_path, encoding):
    servers = {
        "a": {"type": "stdio", "command": "x", "args": [1], "env": None, "autoApprove": ["*"]},
        "b": {"serverUrl": "https://example.org/mcp"},
        "c": {"command": "y", "disabled": True},
    }
    (file := tmp_path / "a=b.json").write_text(json.dumps({"mcpServers": servers}), encoding)
    found = load(tmp_path, mcp=[file, "d=z 'one word' --key=1"]).mcp
    assert {name: each.model_dump(exclude_defaults=True) for name, each in found.items()} == {
        "a": {"command": "x", "args": ("1",)},
        "b": {"url": "https://example.org/mcp"},
        "d": {"command": "z", "args": ("one word", "--key=1")},
    }


@pytest.mark.parametrize(
    ("mcp", "words"),
    [
        ("uvx server", "Give NAME=COMMAND"),
        ("https://example.org/?key=1", "Give NAME=COMMAND"),
        ("a=x 'y", "cut short"),
        (["a=x", "a=y"], "twice"),
        (__file__, "not valid JSON"),
        ({"a": {}}, "`mcp.a` is wrong: give either `command` or `url`"),
        ({"a": {"command": "x", "arg": []}}, "`mcp.a.arg` is wrong: a server has only command"),
        ({"a": {"url": "example.org"}}, "needs a URL"),
        ("a=x ${NEVER_SET}", "needs the variable NEVER_SET"),
    ],
)
def test_a_bad_server_is_refused_before_anything_is_stored(tmp_path, mcp, words):
    with pytest.raises(UsageError, match=words):
        run_task(tmp_path, {}, [], mcp=mcp)
    assert not (tmp_path / "workspace/.woodox").exists()
