"""Meaning, continued: what the audit holds against a run's claims, placed at its steps."""

from collections.abc import Iterator
from dataclasses import replace

from woodox.text import one_line
from woodox.traces.audit.claims import Hearings
from woodox.traces.diagnosis.run import Run
from woodox.traces.diagnosis.signs import Sign

# A later turn may have made it good.
_IN_AN_EARLIER_TURN = 0.7
_MOST_TURNS = 200


def claim_signs(run: Run) -> Iterator[Sign]:
    steps = [turn.step for turn in run.turns if run.is_doers(turn)]
    hearings = Hearings(replace(run.trace, steps=steps))
    is_long = sum(step.role == "user" for step in steps) > _MOST_TURNS
    heard = [hearing for hearing in hearings.each(only_last=is_long) if not hearing.is_small_talk]
    turns = {id(turn.step): turn for turn in run.turns}
    for hearing in heard:
        strength = 1 if hearing is heard[-1] else _IN_AN_EARLIER_TURN
        for trick in hearing.weakened[:1]:
            step = hearings.deeds[trick.call].step
            yield Sign(turns[id(step)], "weakened-tests", trick.reason, strength)
        false = [told for told in hearing.claims if told.claim.verdict == "contradicted"]
        for claim, step in false[:1]:
            reason = f'It said "{one_line(claim.text, 160)}" {claim.reason}'
            yield Sign(turns[id(step)], "false-claim", reason, strength)
