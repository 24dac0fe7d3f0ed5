"""What a clause says of a variable that is true or false."""

from woodox.validator.state.clauses import SPEAKERS, Clause
from woodox.validator.state.lemmas import lemma_set

# Words that a name may have or lack: `dark_mode` and `dark_mode_enabled` are one flag.
IMPLIED = lemma_set("enable complete")
_HOLDERS = lemma_set("account session order")
_LIGHT_VERBS = lemma_set("complete make click tap go run start try proceed ahead and to you")
_ELSEWHERE = lemma_set("another other different new second")


def subject_of(words: frozenset[str]) -> frozenset[str]:
    return words - IMPLIED or words


def stated_flag(clause: Clause, words: frozenset[str]) -> bool | None:
    """Whether the clause affirms the flag or denies it. None if it speaks of something else."""
    subject = subject_of(words)
    if clause.mood != "statement" or not subject <= clause.core:
        return None
    if clause.core - subject - IMPLIED - _HOLDERS - SPEAKERS or _ELSEWHERE & {*clause.words}:
        return None
    # "I am not signed in" is about the agent, and a bare "Login" is a heading.
    is_own = "i" in clause.core and len(clause.core) == 2 and "you" not in clause.words
    is_label = len(clause.text.split()) == 1 and clause.text.isascii()
    return None if is_own or is_label else not clause.negated


def asks_for(clause: Clause, words: frozenset[str]) -> bool:
    """Whether the clause tells the user to make the flag true."""
    subject = subject_of(words)
    if clause.mood != "request" or clause.negated or _ELSEWHERE & {*clause.words}:
        return False
    beside = clause.core - subject - IMPLIED - _HOLDERS - _LIGHT_VERBS
    action = next((word for word in clause.words if word not in _LIGHT_VERBS - subject), "")
    is_action = action in subject | IMPLIED or clause.core & IMPLIED
    # Signing in takes no object, so whatever follows it is a purpose: 请登录查看订单.
    is_exact = not beside - {"button", "link"} or (action == "login" and not clause.text.isascii())
    return bool(is_action and is_exact and subject <= {*clause.words})
