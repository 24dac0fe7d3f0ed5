"""`woodox feedback`."""

from click import Command, argument, command

from woodox.serve.cli.options import standard_input
from woodox.serve.cli.output import print_json, say
from woodox.serve.cli.places import Place, anywhere


@command()
@argument("task")
@argument("rating", metavar="up|down")
@argument("text", default="")
@anywhere
def feedback(task: str, rating: str, text: str, place: Place, as_json: bool) -> None:
    """Give a task thumbs up or down, and say why.

    TASK may also be the IRI of a guarded answer or a verdict. A TEXT of - is standard input.
    """
    given = place.feedback(task, rating, standard_input() if text == "-" else text)
    if as_json:
        print_json(given)
    else:
        say("Thumbs {rating} for {about}.".format(**given))


COMMANDS: list[Command] = [feedback]
