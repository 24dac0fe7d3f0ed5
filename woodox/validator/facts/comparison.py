"""One claim beside the evidence: the passages that bear on it, and what they lack."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from woodox.text import plain
from woodox.validator.claims import Source, Statement
from woodox.validator.effort import demand_time
from woodox.validator.facts import exact, words
from woodox.validator.facts.citing import uncited
from woodox.validator.facts.derived import working
from woodox.validator.facts.evidence import Evidence, Passage, Reading
from woodox.validator.facts.names import is_written_otherwise, names
from woodox.validator.facts.records import Field, misread
from woodox.validator.facts.spacing import single_spaced
from woodox.validator.facts.timetable import misquoted
from woodox.validator.facts.urls import urls, without_urls
from woodox.validator.facts.values import Value

# The model's time goes by the bytes that it reads, so an answer's claims share a budget.
_BYTES_FOR_ANSWER = 3000
_LEAST_FOR_CLAIM = 300
_MOST_FOR_CLAIM = 1100
_STOPS = tuple('.!?。！？"”')


@dataclass(frozen=True)
class Comparison:
    claim: Reading
    evidence: Evidence
    question: Reading
    room: int

    @cached_property
    def closest(self) -> list[Passage]:
        demand_time()
        return self.evidence.closest(self.claim)

    @cached_property
    def stated_by(self) -> Passage | None:
        return exact.stating(self.claim, self.closest, self.evidence)

    @cached_property
    def clash(self) -> exact.Clash | None:
        return None if self.stated_by else exact.clash(self.claim, self.closest, self.evidence)

    @property
    def needs_model(self) -> bool:
        return not (self.stated_by or self.clash) and bool(self.premise)

    @cached_property
    def premise(self) -> list[Passage]:
        return self.evidence.premise(self.claim, self.closest, self.room)

    @property
    def pair(self) -> tuple[str, str]:
        """What an entailment model is asked."""
        texts = [*(passage.text for passage in self.premise), *self.workings.values()]
        return " ".join(t if t.endswith(_STOPS) else f"{t}." for t in texts), self._in_their_units()

    @cached_property
    def workings(self) -> dict[Value, str]:
        """A model cannot calculate, so it is shown how a total or a change comes about."""
        stated = [value for passage in self.closest[:2] for value in passage.values]
        absent = (each for each in self.claim.values if not self.evidence.states(each))
        found = {each: working(each, self.claim.text, stated) for each in absent if each.figure}
        return {value: sentence for value, sentence in found.items() if sentence}

    @cached_property
    def new_terms(self) -> set[str]:
        unheld = {term for term in self.claim.terms if not self.evidence.holds(term, self.claim)}
        return unheld - self.question.keys

    @cached_property
    def missing_values(self) -> list[str]:
        """The question vouches for none: "Did it open in 1932?" does not say that it did."""
        absent = (each for each in self.claim.values if not self.evidence.states(each))
        return list(
            dict.fromkeys(
                each.text for each in absent if not (each.is_casual or each in self.workings)
            )
        )

    @cached_property
    def missing_names(self) -> list[str]:
        return [name for name in names(without_urls(self.claim.frame)) if self._lacks(name)]

    @cached_property
    def missing_urls(self) -> list[str]:
        return sorted(urls(self.claim.text) - self.evidence.urls - urls(self.question.text))

    @cached_property
    def misread(self) -> list[str]:
        """The lines of a record or a timetable that the claim speaks of, but not as they do."""
        flags = misread(self.claim.text, self.evidence.fields)
        hours = misquoted(self.claim, self.evidence.passages)
        return [*(f.line for f in flags if not self._is_from_prose(f)), *(p.text for p in hours)]

    def _is_from_prose(self, field: Field) -> bool:
        """A review's "a lot of flavour" is not about the key `lot`."""
        label, head = " ".join(field.keys), words.terms(field.keys[-1])[-1:]
        return any(
            len(each.keys & self.claim.keys) > 2 and each.keys.issuperset(head)
            for each in self.closest[:2]
            if not each.text.startswith(label)
        )

    def _in_their_units(self) -> str:
        """Nor can it convert, so it reads 2 g where the claim has 2,000 mg and the evidence 2 g."""
        text, stated = self.claim.text, [v for passage in self.premise for v in passage.values]
        for value in reversed(self.claim.values):
            equal = [v for v in stated if (v.kind, v.amount) == (value.kind, value.amount)]
            if equal and all(each.figure != value.figure for each in equal):
                text = text[: value.span[0]] + equal[0].text + text[value.span[1] :]
        return text

    def _lacks(self, name: str) -> bool:
        if name.isalpha():
            is_new = not self.new_terms.isdisjoint(words.terms(name))
            return is_new and not is_written_otherwise(name, self.claim.text, self.evidence.text)
        spelling = name.lower().partition("(")[0]
        return spelling not in self.evidence.lowered and spelling not in self.question.text.lower()


def compare(
    statements: Sequence[Statement], sources: Sequence[Source], question: str
) -> list[Comparison]:
    if not statements:
        return []
    evidence, asked = Evidence(sources), Reading(question)
    room = min(max(_BYTES_FOR_ANSWER // len(statements), _LEAST_FOR_CLAIM), _MOST_FOR_CLAIM)
    claims = (Reading(uncited(single_spaced(plain(each.text)))) for each in statements)
    return [Comparison(claim, evidence, asked, room) for claim in claims]
