"""`woodox tokens`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

from click import Choice, Command, argument, group, option

from woodox.serve.cli.output import print_json, print_table, say
from woodox.serve.cli.places import Place, anywhere

if TYPE_CHECKING:
    from woodox.service.access.caller import Scope


@group()
def tokens() -> None:
    """Say who may use a server. One that is running knows at once."""


@tokens.command()
@argument("name")
@option(
    "--scope",
    type=Choice(["read", "run", "admin"], case_sensitive=False),
    required=True,
    help="read looks; run also starts and steers tasks; admin also changes rules and tokens.",
)
@anywhere
def create(name: str, scope: "Scope", place: Place, as_json: bool) -> None:
    """Make a token, and print it this once. History will know its holder as NAME."""
    made = place.tokens().create(name, scope)
    if as_json:
        print_json(asdict(made))
    else:
        print(f"A {scope} token for {name}. It is not shown again.", file=sys.stderr)
        say(made.token)


@tokens.command("list")
@anywhere
def list_tokens(place: Place, as_json: bool) -> None:
    """List the tokens, oldest first."""
    found = place.tokens().all()
    if as_json:
        print_json([*map(asdict, found)])
    elif found:
        rows = [[each.name, each.scope, each.state, each.created_at[:10]] for each in found]
        print_table(["name", "scope", "state", "created"], rows)
    else:
        say("No tokens yet. Make one with `woodox tokens create NAME --scope run`.")


@tokens.command()
@argument("name")
@anywhere
def revoke(name: str, place: Place, as_json: bool) -> None:
    """Refuse a token from now on, and end its streams."""
    revoked = place.tokens().revoke(name)
    if as_json:
        print_json(asdict(revoked))
    else:
        say(f"The token of {revoked.name} is revoked.")


COMMANDS: list[Command] = [tokens]
