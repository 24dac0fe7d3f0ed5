"""What counts as proof, for each kind of goal."""

from collections.abc import Sequence

from woodox.ontology.nodes import Criterion, GoalKind, Method

_WORDS: dict[Method, str] = {
    "new-pass": "A test that fails on the starting snapshot passes now.",
    "no-regression": "No test that passed at the start fails now.",
    "change": "The workspace has changed.",
    "review": "The change does what was asked.",
    "answer": "The answer is supported by evidence.",
    "resolved": "No conflict is left.",
    "merged": "The merged result passes the checks of the whole task.",
}
_PROOF: dict[GoalKind, tuple[Method, ...]] = {
    "fix": ("new-pass", "no-regression"),
    "feature": ("new-pass", "no-regression"),
    "refactoring": ("change", "review", "no-regression"),
    "tests": ("change", "review", "no-regression"),
    "document": ("change", "review", "no-regression"),
    "question": ("answer",),
    "other": ("answer",),
}


def criteria_for(kind: GoalKind, checks: Sequence[str], *, has_tests: bool) -> list[Criterion]:
    if checks:
        return [
            Criterion(position=n, text=f"`{command}` exits 0.", method="command", command=command)
            for n, command in enumerate(dict.fromkeys(checks), 1)
        ]
    methods = _PROOF[kind]
    if kind == "document" and not has_tests:
        methods = methods[:-1]
    return [Criterion(position=n, text=_WORDS[m], method=m) for n, m in enumerate(methods, 1)]


def criteria_of_step(kind: GoalKind, checks: Sequence[str], *, resolves: bool) -> list[Criterion]:
    """A step may break tests that a later one mends, so the whole suite waits for the merge."""
    if kind == "question" and not (checks or resolves):
        return criteria_for(kind, (), has_tests=False)
    methods: list[Method] = ["resolved"] if resolves else []
    if not checks:
        methods += ["merged"] if resolves or kind == "other" else ["change", "merged"]
    own = [Criterion(position=0, text=_WORDS[method], method=method) for method in methods]
    return numbered([*own, *(criteria_for(kind, checks, has_tests=False) if checks else ())])


def numbered(criteria: Sequence[Criterion]) -> list[Criterion]:
    return [criterion.changed(position=n) for n, criterion in enumerate(criteria, 1)]
