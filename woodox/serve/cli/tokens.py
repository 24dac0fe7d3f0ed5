"""`woodox tokens`."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING

from click import Choice, Command, argument, group, option

from woodox.serve.cli.options import store_and_json, store_here
from woodox.serve.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from woodox.service.access.caller import Scope
    from woodox.service.access.register import Register


@group()
def tokens() -> None:
    """Say who may use this store's server. A running server knows at once."""


@tokens.command()
@argument("name")
@option(
    "--scope",
    type=Choice(["read", "run", "admin"], case_sensitive=False),
    required=True,
    help="read looks; run also starts and steers tasks; admin also changes rules and tokens.",
)
@store_and_json
def create(name: str, scope: "Scope", store: str | None, as_json: bool) -> None:
    """Make a token, and print it this once. History will know its holder as NAME."""
    made = _register(store).create(name, scope)
    if as_json:
        print_json(asdict(made))
    else:
        print(f"A {scope} token for {name}. It is not shown again.", file=sys.stderr)
        say(made.token)


@tokens.command("list")
@store_and_json
def list_tokens(store: str | None, as_json: bool) -> None:
    """List the tokens, oldest first."""
    found = _register(store).all()
    if as_json:
        print_json([*map(asdict, found)])
    elif found:
        rows = [[each.name, each.scope, each.state, each.created_at[:10]] for each in found]
        print_table(["name", "scope", "state", "created"], rows)
    else:
        say("No tokens yet. Make one with `woodox tokens create NAME --scope run`.")


@tokens.command()
@argument("name")
@store_and_json
def revoke(name: str, store: str | None, as_json: bool) -> None:
    """Refuse a token from now on, and end its streams."""
    revoked = _register(store).revoke(name)
    if as_json:
        print_json(asdict(revoked))
    else:
        say(f"The token of {revoked.name} is revoked.")


def _register(store: str | None) -> "Register":
    from woodox.service.access.register import Register

    return Register(store_here(store))


COMMANDS: list[Command] = [tokens]
