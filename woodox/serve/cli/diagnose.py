"""`woodox diagnose` and `diff`."""

import os
import sys
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any

from click import Command, argument, command

from woodox.errors import UsageError
from woodox.memory.log import Log
from woodox.memory.store import Store
from woodox.serve.cli.options import store_and_json, store_here
from woodox.serve.cli.output import note, print_json, say
from woodox.serve.cli.places import Place, anywhere
from woodox.text import counted, one_line

if TYPE_CHECKING:
    from woodox.traces.parting import Divergence
    from woodox.traces.trace import Trace

_CAUSES_AMONG_MANY = 1


@command()
@argument("subjects", nargs=-1, required=True, metavar="TASK|PATH...")
@anywhere
def diagnose(subjects: tuple[str, ...], place: Place, as_json: bool) -> None:
    """Find the step where a run went wrong.

    TASK is an IRI, a unique prefix of an id, or `last`. PATH is a trace, or a folder of traces.
    """
    found = place.diagnoses(subjects)
    if not found:
        raise UsageError(f"There is no run in {', '.join(subjects)}. Name a trace or a task.")
    if as_json:
        return print_json(found if len(found) > 1 else found[0])
    for each in found:
        say(each["source"], "bold")
        _print_diagnosis(each, _CAUSES_AMONG_MANY if len(found) > 1 else None)
    return None


@command()
@argument("a")
@argument("b")
@store_and_json
def diff(a: str, b: str, store: str | None, as_json: bool) -> None:
    """Show where two runs of a task parted.

    A and B are each a task, or a file that holds one run. FILE:N is a file's Nth run.
    """
    from woodox.traces.parting import parting_of

    place = store_here(store)
    traces = _one_run(place, a), _one_run(place, b)
    parting = parting_of(*traces)
    with closing(place.open_log()) as log:
        sides: dict[str, dict[str, Any]] = {
            side: _ending(log, trace)
            | {"calls": calls, "answer": last and one_line(last.call, 200)}
            for side, trace, calls, last in zip(
                "ab", traces, parting.calls, parting.answers, strict=True
            )
        }
    goals = {" ".join(trace.goal.split()) for trace in traces}
    if as_json:
        places = {
            name: (found := getattr(parting, name)) and found.to_dict()
            for name in ("divergence", "earlier_result", "rejoined")
        }
        return print_json(
            {"shared": parting.shared, **places, "same_goal": len(goals) == 1} | sides
        )
    if len(goals) > 1:
        say("The two runs were not given the same words for their goal.", "yellow")
    if not parting.divergence:
        say(f"The runs do not part: {counted(parting.shared, 'call')} alike.", "green")
    else:
        what = {"call": "what they do", "result": "a result", "answer": "their answers"}
        heading = f"They part in {what[parting.divergence.kind]}"
        _print_pair(f"{heading}, with {counted(parting.shared, 'call')} alike:", parting.divergence)
    if parting.earlier_result:
        _print_pair("Before that, the same call gave different results:", parting.earlier_result)
    if parting.rejoined:
        _print_pair("They meet again at:", parting.rejoined)
    for side, end in sides.items():
        say(f"{side.upper()}, {end['source']}, made {counted(end['calls'], 'call')}", "bold")
        say(f"  {end['ending']}")
        if end["answer"]:
            say(f"  Its last words: {end['answer']}", "dim")
    return None


def _print_diagnosis(found: dict[str, Any], most: int | None) -> None:
    if found["failure"]:
        say(f"Failed: {one_line(found['failure'], 300)}", "red")
    elif found["causes"]:
        say("The run does not show that it failed. If it did, look first at:", "yellow")
    else:
        say("Nothing seems wrong.", "green")
    for cause in found["causes"][:most]:
        say("  step {step}, {agent}: {kind} (confidence {confidence:.2f})".format(**cause), "cyan")
        say(f"    {cause['reason']}")


def _print_pair(heading: str, pair: "Divergence") -> None:
    say(heading, "bold")
    if pair.kind == "result" and pair.a:
        say(f"  of {one_line(pair.a.call, 200)}", "dim")
    for side, move, text in zip("AB", pair[1:], pair.texts(), strict=True):
        say(f"  {side} step {move.step}: {text}" if move else f"  {side} had ended")


def _one_run(store: Store, subject: str) -> "Trace":
    from woodox.traces.subjects import traces_named

    path, _, number = subject.rpartition(":")
    if number.isdecimal() and os.path.lexists(path) and not os.path.lexists(subject):
        place = min(int(number), sys.maxsize - 1)
        runs = traces_named(store, [path], note)
        if place and (run := next(islice(runs, place - 1, None), None)):
            return run
        raise UsageError(f"{path} has no run {number}. Runs are counted from 1.")
    found = list(islice(traces_named(store, [subject], note), 50))
    keys = {trace.key for trace in found}
    # A sub-agent's run is part of the one that opened it.
    match [trace for trace in found if trace.parent not in keys]:
        case [run]:
            return run
        case []:
            raise UsageError(f"There is no run in {subject}. Name a trace or a task.")
    raise UsageError(f"{subject} holds several runs. Name one, as in {subject}:1")


def _ending(log: Log, trace: "Trace") -> dict[str, Any]:
    from woodox.traces.diagnosis.fusion import diagnose
    from woodox.traces.recorded import OWN_FORMAT

    if task := log.node(trace.iri or "") if trace.format == OWN_FORMAT else None:
        ending = f"{task['status']}: {task['reason']}"
    else:
        label = {True: "Labelled a success. ", False: "Labelled a failure. ", None: ""}
        ending = label[trace.succeeded] + (diagnose(trace).failure or "It shows no failure.")
    return {"source": trace.source or trace.iri, "ending": one_line(ending, 300)}


COMMANDS: list[Command] = [diagnose, diff]
