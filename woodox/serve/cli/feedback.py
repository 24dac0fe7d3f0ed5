"""`woodox feedback`."""

from contextlib import closing
from dataclasses import asdict

from click import Command, argument, command

from woodox.serve.cli.options import standard_input, store_and_json, store_here
from woodox.serve.cli.output import print_json, say


@command()
@argument("task")
@argument("rating", metavar="up|down")
@argument("text", default="")
@store_and_json
def feedback(task: str, rating: str, text: str, store: str | None, as_json: bool) -> None:
    """Give a task thumbs up or down, and say why.

    TASK may also be the IRI of a guarded answer or a verdict. A TEXT of - is standard input.
    """
    from woodox.service.feedback import give_feedback

    text = standard_input() if text == "-" else text
    with closing(store_here(store).open_log()) as log:
        given = give_feedback(log, task, rating, text)
    if as_json:
        print_json(asdict(given))
    else:
        say(f"Thumbs {given.rating} for {given.about}.")


COMMANDS: list[Command] = [feedback]
