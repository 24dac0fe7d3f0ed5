"""Whether a sentence says that a deed was done, or only supposes, denies or reports it."""

import re

_CONDITION = r"\b(?:if|once|unless|when|after|until|whether|before|ensure)\b|如果|若|一旦|是否"
_SUPPOSED = re.compile(f"(?i){_CONDITION}")
_NOT_ASSERTED = re.compile(
    rf"(?i){_CONDITION}|n['’]t\b|\b(?:not|no|none|never|cannot|unable|see|shows?|mentioned|said"
    r"|understand|sorry|apologi[sz]e|since|because|as|(?<!confirm )(?<!you )that|which"
    r"|(?:c|w|sh)ould|will)\b|没有|未|无法|不|显示|可以|将会?为|会(?!议|员)|需要"
)


def is_asserted(match: re.Match[str]) -> bool:
    """Only its own clause can take it back."""
    before = re.split(r"[,;，；]", match.string[: match.start()])[-1]
    is_first_person = match[0].startswith(("I ", "I'", "I’"))
    return not (_SUPPOSED if is_first_person else _NOT_ASSERTED).search(before)
