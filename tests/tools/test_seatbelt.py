"""The text of the macOS profile. Nothing here shows that macOS accepts or enforces it."""

import re

from woodox.tools.copy import Copy
from woodox.tools.sandbox.seatbelt import seatbelt


def last_rule(argv, path):
    """The profile's last line about `path` or a folder above it, which is the one that wins."""
    parameters = dict(word[2:].split("=", 1) for word in argv if word.startswith("-D"))
    rules = re.findall(r'^\((.*) \(subpath \(param "(\w+)"\)\)\)$', argv[2], re.MULTILINE)
    return [rule for rule, name in rules if path.is_relative_to(parameters[name])][-1]


def test_the_deepest_rule_comes_last(make_shell, root, user_home, git):
    git(root, "init")
    argv = seatbelt(make_shell().policy)
    assert last_rule(argv, root / "code.py") == "allow file-read* file-write*"
    for path in (root / ".git/hooks/pre-commit", root / "woodox.toml"):
        assert last_rule(argv, path) == "deny file-write*"
    for path in (root / ".woodox/log.sqlite", user_home / ".ssh/id"):
        assert last_rule(argv, path) == "deny file-read-data file-write*"


def test_paths_stay_out_of_the_profile(make_shell, tmp_path):
    (folder := tmp_path / 'odd ") name').mkdir()
    profile = seatbelt(make_shell(folder).policy)[2]
    assert "odd" not in profile
    assert profile.count("(") == profile.count(")")


def test_the_network_is_denied_unless_allowed(make_shell):
    assert "(deny network*)" in (closed := seatbelt(make_shell().policy)[2])
    assert "(allow network" not in closed
    assert "(allow network" in seatbelt(make_shell(network=True).policy)[2]


def test_a_copy_is_writable_and_the_original_is_not(make_shell, tmp_path, root):
    argv = seatbelt(make_shell().policy, Copy(tmp_path / "copy", []))
    assert last_rule(argv, tmp_path / "copy/code.py") == "allow file-read* file-write*"
    assert last_rule(argv, root / "code.py") == "deny file-write*"
