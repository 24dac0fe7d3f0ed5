"""Steps for a digest, in few words."""

from itertools import count

from woodox.memory.digest import Action, Digest, Turn

PINNED = [{"role": "system", "content": "The rules."}, {"role": "user", "content": "The goal."}]
_NUMBERS = count()


def started(budget=32_000, overhead=0):
    digest = Digest(budget)
    digest.pin(PINNED, overhead)
    return digest


def action(tool, result, exit_code=0, **arguments):
    number = next(_NUMBERS)
    iri = f"urn:woodox:toolresult:{number:026}"
    return Action(tool, arguments, result, exit_code, iri, f"c{number:08}")


def run(command, output, exit_code=0):
    return action("run", output, exit_code, command=command)


def read(path, text):
    return action("read_file", text, path=path)


def turn(*actions):
    return Turn("", f"urn:woodox:modelcall:{next(_NUMBERS):026}", actions)


def results(digest):
    return [message["content"] for message in digest.messages() if message["role"] == "tool"]
