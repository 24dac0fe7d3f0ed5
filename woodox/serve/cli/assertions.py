"""`woodox verify check`, `stats` and `log`."""

import os
from contextlib import closing

from click import IntRange, argument, command, get_current_context, option

from woodox.memory.store import Store
from woodox.serve.cli.options import standard_input, store_and_json, store_here
from woodox.serve.cli.output import print_json, print_table, say
from woodox.settings.sources import existing_workspace

_COLOURS = {"pass": "green", "warn": "yellow", "reject": "red"}
_days = option("--days", type=IntRange(min=1), metavar="N", help="Only the last N days.")
_member = option("--member", metavar="M", help="Only this member's.")


@command()
@argument("member")
@argument("assertion_type", metavar="TYPE")
@argument("content")
@option("--tool-call", metavar="JSON|NAME", help="The tool call that backs the assertion.")
@option("--workspace", default=".", metavar="DIR", help="Where the member works.")
@store_and_json
def check(
    member: str,
    assertion_type: str,
    content: str,
    tool_call: str | None,
    workspace: str,
    store: str | None,
    as_json: bool,
) -> None:
    """Check what a member is about to assert, and log the ruling.

    MEMBER is knowledge, workflow, research or one from woodox.toml. TYPE is fact, action or
    communication. CONTENT may be - for standard input. Pass and warn exit 0; reject exits 1.
    """
    from woodox.settings.schema import Settings
    from woodox.tools.secrets import Secrets
    from woodox.validator.assertions.check import check_assertion
    from woodox.validator.assertions.members import Members
    from woodox.validator.assertions.request import read_request

    folder = existing_workspace(workspace)
    members = Members(Settings.load(folder, {}).members)
    request = read_request(
        {
            "member_id": member,
            "assertion_type": assertion_type,
            "content": standard_input() if content == "-" else content,
            "tool_call": tool_call,
        }
    )
    with closing(Store.locate(store, folder).open_log(create=True)) as ledger:
        report = check_assertion(request, members, ledger, folder, Secrets(os.environ).mask)
    if as_json:
        print_json(report.to_dict())
    else:
        say(f"{report.outcome}: {report.reason}", _COLOURS[report.outcome])
        for stage in report.stages:
            say(f"  {stage.name:<10} {stage.outcome:<7} {stage.detail}")
        for recommendation in report.recommendations:
            say(f"→ {recommendation}")
    get_current_context().exit(0 if report.passed else 1)


@command()
@_days
@_member
@store_and_json
def stats(days: int | None, member: str | None, store: str | None, as_json: bool) -> None:
    """Count the rulings on assertions."""
    from woodox.validator.assertions.history import History, statistics

    with closing(store_here(store).open_log()) as ledger:
        figures = statistics(History(ledger).reports(days=days, member=member))
    if as_json:
        print_json(figures)
        return
    columns = ("total", "pass", "warn", "reject")
    rows = [
        (name, *(str(counts[column]) for column in columns))
        for name, counts in (*figures["by_member"].items(), ("all", figures))
    ]
    print_table(("member", *columns), rows)


@command()
@_days
@_member
@option("--limit", type=IntRange(min=1), metavar="N", help="Only the newest N.")
@store_and_json
def log(
    days: int | None, member: str | None, limit: int | None, store: str | None, as_json: bool
) -> None:
    """List the rulings on assertions, newest first."""
    from woodox.validator.assertions.history import History

    with closing(store_here(store).open_log()) as ledger:
        reports = History(ledger).reports(days=days, member=member)[:limit]
    if as_json:
        print_json([report.to_dict() for report in reports])
    elif not reports:
        say("No assertions. Check one with: woodox verify check MEMBER TYPE CONTENT")
    else:
        rows = [
            (
                f"{r.created_at.astimezone():%Y-%m-%d %H:%M}",
                r.member_id,
                r.assertion_type,
                r.outcome,
                r.content,
                r.reason,
            )
            for r in reports
        ]
        print_table(("when", "member", "type", "outcome", "content", "reason"), rows)
