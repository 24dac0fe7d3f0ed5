"""Reading server-sent events, and waiting for what a server does in its own time."""

import json
import time


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, "It never came to hold."
        time.sleep(0.02)


def events_in(lines):
    """Each event's data, with its `id`."""
    number = None
    for line in lines:
        name, _, value = line.partition(": ")
        if name == "id":
            number = int(value)
        elif name == "data":
            yield {"id": number, **json.loads(value)}
