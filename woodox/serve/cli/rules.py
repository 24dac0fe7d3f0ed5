"""`woodox rules`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import argument, group, option

from woodox.encoding import read_input
from woodox.serve.cli.options import Command, standard_input, store_and_json, store_here
from woodox.serve.cli.output import print_json, print_table, say
from woodox.text import counted

if TYPE_CHECKING:
    from woodox.validator.rules.rule import Rule
    from woodox.validator.rules.versions import Version

_id = option("--id", metavar="ID", help="Its name. A rule with the same one is replaced.")
_priority = option("--priority", type=int, metavar="N", help="Higher outranks lower. Default: 0.")
_scope = option("--scope", metavar="SCOPE", help="all (default), task, verify or session:NAME.")
_reason = option("--reason", metavar="TEXT", help="What the agent is told when it fires.")


def _one_rule(command: Command) -> Command:
    return argument("text", metavar="RULE")(_id(_priority(_scope(_reason(command)))))


@group(no_args_is_help=False)
def rules() -> None:
    """List, change and try out the validator's rules."""


@rules.command("list")
@store_and_json
def list_rules(store: str | None, as_json: bool) -> None:
    """List the rules in force, highest priority first."""
    from woodox.validator.rules.versions import RuleBook

    with closing(store_here(store).open_log()) as log:
        version = RuleBook(log).latest()
    if as_json:
        print_json(version.to_dict())
        return
    say(f"Version {version.number}: {counted(len(version.rules), 'rule')}", "bold")
    for rule in version.ranked:
        say(f"{rule.id} (priority {rule.priority}, scope {rule.scope})", "cyan")
        say(f"  {rule}")


@rules.command()
@_one_rule
@store_and_json
def add(text: str, store: str | None, as_json: bool, **fields: Any) -> None:
    """Add a rule, or replace the one with its id.

    RULE is one line, JSON, @FILE, or - for standard input:

    \b
      IF text contains "guaranteed" AND risk gt 0.3 THEN BLOCK
      IF state.plan eq "free" THEN ADD 0.3 TO sas
      IF unverifiable gt 2 THEN AT LEAST REWRITE
    """
    from woodox.validator.rules.versions import RuleBook

    rule = _read_rule(text, fields)
    with closing(store_here(store).open_log(create=True)) as log:
        _print_change(RuleBook(log).add(rule), as_json, id=rule.id)


@rules.command()
@argument("rule_id", metavar="ID")
@store_and_json
def remove(rule_id: str, store: str | None, as_json: bool) -> None:
    """Remove a rule. Earlier versions keep it."""
    from woodox.validator.rules.versions import RuleBook

    with closing(store_here(store).open_log(create=True)) as log:
        _print_change(RuleBook(log).remove(rule_id), as_json)


@rules.command()
@_one_rule
@store_and_json
def test(text: str, store: str | None, as_json: bool, **fields: Any) -> None:
    """Show what a rule would have changed in past verdicts.

    RULE is as for `add`. Nothing is saved.
    """
    from woodox.settings.schema import Settings
    from woodox.validator.rules.replay import replay

    rule = _read_rule(text, fields)
    with closing(store_here(store).open_log()) as log:
        report = replay(log, rule, Settings.load(Path.cwd(), {}))
    found = report.to_dict()
    if as_json:
        print_json({"rule": rule.to_dict(), **found})
        return
    say(
        f"It fires on {report.fired} of {counted(report.replayed, 'verdict')}, "
        f"and would have changed {counted(found['changed'], 'decision')}."
    )
    if report.skipped:
        say(f"Skipped {counted(report.skipped, 'verdict')} stored without signals.", "dim")
    rows = [
        (c.verdict, f"{c.before} → {c.after}", f"{c.hri_before:.2f} → {c.hri_after:.2f}", c.text)
        for c in report.changes
    ]
    if rows:
        print_table(("verdict", "decision", "hri", "answer"), rows)


@rules.command()
@store_and_json
def history(store: str | None, as_json: bool) -> None:
    """List the versions of the rules, newest first."""
    from woodox.validator.rules.versions import RuleBook

    with closing(store_here(store).open_log()) as log:
        versions = RuleBook(log).history()[::-1]
    if as_json:
        print_json([version.to_dict() for version in versions])
        return
    rows = [
        (
            str(v.number),
            f"{v.created_at.astimezone():%Y-%m-%d %H:%M}" if v.created_at else "",
            str(len(v.rules)),
            f"{v.reason} ({v.by})" if v.by else v.reason,
        )
        for v in versions
    ]
    print_table(("version", "made", "rules", "change"), rows)


@rules.command()
@argument("version", type=int, required=False)
@store_and_json
def rollback(version: int | None, store: str | None, as_json: bool) -> None:
    """Bring back an earlier version's rules, as a new version.

    Without VERSION, undo the latest change. Version 0 is the defaults.
    """
    from woodox.validator.rules.versions import RuleBook

    with closing(store_here(store).open_log()) as log:
        _print_change(RuleBook(log).rollback(version), as_json)


def _read_rule(text: str, fields: dict[str, Any]) -> "Rule":
    from woodox.validator.rules.syntax import parse_rule

    if text == "-":
        text = standard_input()
    elif text.startswith("@"):
        text = read_input(Path(text[1:]).expanduser())
    return parse_rule(text, **fields)


def _print_change(version: "Version", as_json: bool, **more: str) -> None:
    if as_json:
        print_json(more | version.to_dict())
    else:
        say(f"{version.reason}. The rules are now at version {version.number}.")
