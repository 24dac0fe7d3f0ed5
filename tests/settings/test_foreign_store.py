"""A store that was not written under this user's key, as from a clone or a backup."""

import shutil

import pytest
from support.outside import FIX, run_agent
from support.tasks import CALC, CHECK, FIXED, run_task, write
from support.trust import command

from woodox import Runtime, UsageError
from woodox.models.scripted import ScriptedModel
from woodox.settings.keyring import Keyring


def stopped(tmp_path, **settings):
    return run_task(tmp_path, CALC, [write("a", "")], check=CHECK, max_steps=1, **settings)


def offered(ran):
    return {tool["name"] for tool in ran.model.requests[-1].tools}


def test_its_agent_starts_only_when_the_user_names_it_again(tmp_path, config):
    agent = f"echo x >> runs; test -e ready && {FIX}"
    ran = run_agent(tmp_path, agent_command=agent, max_cycles=1)
    shutil.rmtree(config)
    with Runtime(ran.workspace, model=ScriptedModel([])) as runtime:
        with pytest.raises(UsageError, match="another agent"):
            runtime.replay("last")
        for go_on in (
            lambda: runtime.resume("last", max_cycles=2),
            lambda: runtime.fork("last", 0),
            lambda: runtime.process_task("Again", follows="last"),
        ):
            with pytest.raises(UsageError, match='`agent_command` = "echo x'):
                go_on()
    assert (ran.workspace / "runs").read_text() == "x\n"
    assert ran.resume([], agent_command=FIX, max_cycles=3).status == "completed"


def test_it_widens_nothing_and_lifts_no_limit_of_the_users(tmp_path, config, caplog):
    ran = stopped(tmp_path, allow_network=True)
    ran = ran.resume([write("b", "")], max_steps=2)
    assert "fetch" in offered(ran)
    shutil.rmtree(config)
    Keyring().seal("another key")
    (config / "woodox.toml").write_text('deny = "write_file:c"')
    ran = ran.resume([write("c", ""), write("calc.py", FIXED), "Done."], max_steps=9)
    assert ran.status == "completed" and "fetch" not in offered(ran)
    assert not (ran.workspace / "c").exists() and "`allow_network` = true" in caplog.text


def test_its_endpoint_counts_if_the_user_has_the_same(tmp_path, config, monkeypatch, caplog):
    ran = stopped(tmp_path, base_url=(url := "http://localhost:9/v1"))
    shutil.rmtree(config)
    with pytest.raises(UsageError, match=url):
        ran.resume([], max_steps=2)
    with Runtime(ran.workspace, model="qwen3") as runtime, pytest.raises(UsageError, match=url):
        runtime.resume("last", max_steps=2)
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    assert ran.resume([write("b", "")], max_steps=2).model.requests and not caplog.text


def test_it_cannot_choose_the_folder(tmp_path, config):
    ran = stopped(tmp_path, store=(store := tmp_path / "clone/.woodox"))
    shutil.rmtree(config)
    for words in (["resume", "last"], ["undo", "last"], ["run", "Again", "--continue", "last"]):
        with pytest.raises(UsageError, match="says that it ran in"):
            command(*words, "--store", store)
    with Runtime(ran.workspace, store=store, model=ScriptedModel([write("b", "")])) as runtime:
        runtime.resume("last", max_steps=2, workspace=ran.workspace)
    assert [(ran.workspace / name).exists() for name in "ab"] == [True, True]


def test_a_task_runs_where_no_key_can_be_kept(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("WOODOX_CONFIG_DIR", str(tmp_path / "file/config"))
    ran = stopped(tmp_path).resume([write("calc.py", FIXED), "Done."], max_steps=9)
    assert ran.status == "completed"
