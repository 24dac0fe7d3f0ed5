"""`woodox verify check`, `stats` and `log`."""

from click import IntRange, argument, command, get_current_context, option

from woodox.serve.cli.options import standard_input
from woodox.serve.cli.output import local_time, print_json, print_table, say
from woodox.serve.cli.places import Place, anywhere

_COLOURS = {"pass": "green", "warn": "yellow", "reject": "red"}
_days = option("--days", type=IntRange(min=1), metavar="N", help="Only the last N days.")
_member = option("--member", metavar="M", help="Only this member's.")


@command()
@argument("member")
@argument("assertion_type", metavar="TYPE")
@argument("content")
@option("--tool-call", metavar="JSON|NAME", help="The tool call that backs the assertion.")
@option("--workspace", metavar="DIR", help="Where the member works.")
@anywhere
def check(
    member: str,
    assertion_type: str,
    content: str,
    tool_call: str | None,
    workspace: str | None,
    place: Place,
    as_json: bool,
) -> None:
    """Check what a member is about to assert, and log the ruling.

    MEMBER is knowledge, workflow, research or one from woodox.toml. TYPE is fact, action or
    communication. CONTENT may be - for standard input. Pass and warn exit 0; reject exits 1.
    """
    fields = {
        "member_id": member,
        "assertion_type": assertion_type,
        "content": standard_input() if content == "-" else content,
        "tool_call": tool_call,
    }
    ruling = place.validator.check(fields, workspace)
    if as_json:
        print_json(ruling)
    else:
        say(f"{ruling['outcome']}: {ruling['reason']}", _COLOURS[ruling["outcome"]])
        for stage in ruling["stages"]:
            say("  {name:<10} {outcome:<7} {detail}".format(**stage))
        for recommendation in ruling["recommendations"]:
            say(f"→ {recommendation}")
    get_current_context().exit(0 if ruling["passed"] else 1)


@command()
@_days
@_member
@anywhere
def stats(days: int | None, member: str | None, place: Place, as_json: bool) -> None:
    """Count the rulings on assertions."""
    figures = place.validator.statistics(days, member)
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
@anywhere
def log(
    days: int | None, member: str | None, limit: int | None, place: Place, as_json: bool
) -> None:
    """List the rulings on assertions, newest first."""
    rulings = place.validator.rulings(days, member, limit)
    if as_json:
        print_json(rulings)
    elif not rulings:
        say("No assertions. Check one with: woodox verify check MEMBER TYPE CONTENT")
    else:
        keys = ("member_id", "assertion_type", "outcome", "content", "reason")
        rows = [(local_time(r["created_at"]), *(r[key] for key in keys)) for r in rulings]
        print_table(("when", "member", "type", "outcome", "content", "reason"), rows)
