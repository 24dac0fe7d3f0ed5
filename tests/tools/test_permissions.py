import pytest

from woodox.errors import UsageError
from woodox.tools.permissions import Permissions

TOOLS = ["run", "read_file", "write_file", "edit_file", "refund"]
RULES = {
    "deny": ["run:git push*", "write_file:*.lock", "read_file:secrets/*"],
    "allow": ["run:pytest*", "run:ls*", "refund:small *"],
    "ask": ["run", "refund"],
}


def effect(root, tool, **arguments):
    ruling = Permissions(RULES, TOOLS, root).ruling(tool, arguments)
    return ruling and ruling.effect


@pytest.mark.parametrize(
    "command",
    [
        "git push",
        "  git   push -f",
        "ls && git push",
        "ls\ngit push",
        "echo $(git push)",
        "GIT_DIR=/a/b sudo -E /usr/bin/git push",
        "bash -c 'git push origin'",
        "if true; then timeout 5 git 'push'; fi",
    ],
)
def test_a_denied_command_is_found_wherever_it_stands(root, command):
    assert effect(root, "run", command=command) == "deny"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest -q 2>&1", "allow"),
        ("ls; pytest", "allow"),
        ("ls; rm -r .", "ask"),
        ("ls > calc.py", "ask"),
        ("ls `rm x`", "ask"),
        ("echo git push", "ask"),
        ("", "ask"),
    ],
)
def test_a_command_is_allowed_only_if_all_of_it_is(root, command, expected):
    assert effect(root, "run", command=command) == expected


def test_a_path_is_judged_as_what_it_leads_to(root):
    (root / "link").symlink_to("secrets")
    assert effect(root, "edit_file", path="./web/yarn.lock") == "deny"
    assert effect(root, "read_file", path="link/key") == "deny"
    assert effect(root, "read_file", path=str(root / "a/../secrets/key")) == "deny"
    assert effect(root, "read_file", path="yarn.lock") is None


def test_a_users_tool_is_matched_on_its_arguments(root):
    assert effect(root, "refund", size="small", amount=5) == "allow"
    assert effect(root, "refund", size="large", amount=5) == "ask"


def test_a_rule_that_names_no_tool_is_refused(root):
    with pytest.raises(UsageError, match="--deny 'git push' names no tool"):
        Permissions({"deny": ["git push"]}, TOOLS, root)
