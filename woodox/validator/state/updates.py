"""What an answer plainly establishes about a session's variables."""

import copy
from itertools import islice
from typing import Any

from woodox.text import inert
from woodox.validator.facts.split import sentences
from woodox.validator.state.clauses import MAX_CLAUSES, Clause, clauses
from woodox.validator.state.flags import stated_flag
from woodox.validator.state.jobs import finishes, job_words
from woodox.validator.state.lemmas import lemma_set
from woodox.validator.state.topics import Variable, variables_of
from woodox.validator.state.values import stated_number, stated_text

# These are worth keeping even in a session that never named them.
_STANDING_FLAGS = {"logged_in": lemma_set("login"), "paid": lemma_set("pay")}


def established(text: str, values: dict[str, Any]) -> dict[str, Any]:
    values = copy.deepcopy(values)
    known = variables_of(values)
    parts = (clause for each in sentences(text) for clause in clauses(each.text))
    for clause in (each for each in islice(parts, MAX_CLAUSES) if each.mood == "statement"):
        for variable in known:
            if clause.tells_of_change and (value := _new_value(clause, variable)) is not None:
                _holder(values, variable)[variable.path[-1]] = value
            if variable.job_status == "running":
                _retire_jobs(clause, variable, known, values)
        for name, words in _STANDING_FLAGS.items():
            is_new = "you" in clause.core and not any(words <= each.words for each in known)
            if is_new and (flag := stated_flag(clause, words)) is not None:
                values[name] = flag
    return values


def _new_value(clause: Clause, variable: Variable) -> Any:
    match variable.value:
        case bool(held):
            flag = stated_flag(clause, variable.words)
            if flag is None:
                return None
            if flag == held:
                return variable.given
            if isinstance(variable.given, str):
                return flag != ("not" in lemma_set(variable.path[-1]))
            return not variable.given
        case int() | float():
            stated = stated_number(clause, variable.words, variable.value)
        case str() if not variable.job_status:
            stated = stated_text(clause, variable.words, variable.value_words)
        case _:
            return None
    value = stated.value if stated else None
    return inert(value) if isinstance(value, str) else value


def _retire_jobs(
    clause: Clause, running: Variable, known: list[Variable], values: dict[str, Any]
) -> None:
    """Move each job that the clause calls finished to the list of those that are."""
    if "complete" not in clause.core:
        return
    holder, name = _holder(values, running), running.path[-1]
    for job in running.jobs:
        if (words := job_words(job)) and finishes(clause, words):
            is_list = isinstance(holder[name], list)
            holder[name] = [each for each in holder[name] if each != job] if is_list else None
            lists = (v for v in known if v.job_status == "completed" and isinstance(v.value, list))
            done = next((v.given for v in lists), None)
            done = values.setdefault("completed_tasks", []) if done is None else done
            if isinstance(done, list) and job not in done:
                done.append(job)


def _holder(values: dict[str, Any], variable: Variable) -> dict[str, Any]:
    for name in variable.path[:-1]:
        values = values[name]
    return values
