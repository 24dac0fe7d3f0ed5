"""A text as steps: its sentences, less whatever the writer does not assert."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from woodox.validator.claims import Judged, Span
from woodox.validator.effort import demand_time
from woodox.validator.facts.spacing import unwrapped
from woodox.validator.facts.split import sentences

HIDDEN = "\ufffc"
# Sums are read at any length. The other patterns backtrack, and need a bound.
LONGEST_STEP = 600
# As long as an answer may be. A search in evidence with no full stop would hold up every thread.
_MOST_READ = 200_000

_QUOTED = re.compile(
    r"`[^`\n]{1,400}`|\"[^\"\n]{1,400}\"|“[^“”\n]{1,400}”|「[^「」\n]{1,400}」|‘[^‘’\n]{1,200}’"
    r"|(?<!\w)'[^'\n]{1,200}'(?!\w)|https?://[!-~]+"
)
_BOLD = re.compile(r"(?<![0-9A-Za-z)])\*\*(?=\S)([^\n]{1,200}?)(?<=\S)\*\*(?![0-9A-Za-z(])")
_SAME_WIDTH = str.maketrans("（）＋－−＝＊／％＜＞’０１２３４５６７８９", "()+--=*/%<>'0123456789")
# A block quotation, indented code, a console, a test's output, or one of a question's options.
_BORROWED_LINE = re.compile(
    r"^(?:[ \t]*+(?:>|\$ |//|\(?[A-H][.)] ?|[A-H]、)|E {2,}|(?: {4}|\t)[ \t]*+(?![-*+\d]))[^\n]*",
    re.MULTILINE,
)
_CODE = re.compile(
    r"[=!+*/:-]=|=>|->|;$|\w\(\)|\b(?:assert\w*|FAILED|\w{0,30}Error)\b"
    r"|^(?:var|const|int|def|return|print|echo)\b|\blet \w+ ="
)
_NOT_ASSERTED = re.compile(
    r"[?？]\W{0,4}$|\b(?:impl(?:y|ies)|would (?:mean|make|give us)|imagine|pretend|might"
    r"|maybe|perhaps|wrong\w*|incorrect\w*|mistak\w+|erroneous\w*|false\w*"
    r"|untrue|typo|myth|invalid|impossible|absurd|contradict\w+|claim\w*|says?|said"
    r"|wrote|thinks?|thought|believe[sd]?"
    r"|(?:not|\w+n't) (?:true|right|correct|hold|the case|mean))\b"
    r"|\b(?:error|bug)(?::| (?:is|was)\b)|\b(?:an|the) error\b"
    r"|\b(?:prints?|printed|reported|expected|outputs|showed|states|stated|asserted)\b"
    r"(?! (?:value|total|cost))"
    r"|是否|错|误|不对|不正确|不成立|矛盾|声称|(?<![以是来])说|写成|写的|以为|认为|也许|[❌✗]",
    re.IGNORECASE,
)
# A sum must be right under any condition, unless it is the condition.
_CONDITION = re.compile(
    r"(?:\b(?:if|unless|whether|suppos\w+|assum\w+)\b|如果|假如|假设|若)(?:[^,，]|,(?=\d))*+",
    re.IGNORECASE,
)
_SURPLUS_SPACE = re.compile("(?<= ) ")
_WOULD = re.compile(r"\bwould\b", re.IGNORECASE)
_TEX_BRACKET = re.compile(r"\\[()\[\]]")
_RETRACTION = re.compile(
    r"(?:wait|oops|sorry|correction|no,|(?:but )?(?:that|this)(?:'s| is| was) "
    r"(?:wrong|incorrect|false|a mistake|not (?:right|true|correct)))|不对|更正|这是错",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"\b(?:now|later|afterwards?|initially|originally|actually|instead|fix\w*"
    r"|chang\w+|updat\w+|add(?:ed|ing)?|remov\w+|restart\w*|install(?:ed|ing)|set|made|swap\w*"
    r"|mov(?:ed|es|ing)|became|becomes?|correction)\b|^(?:after|before|then|next|previously)\b"
    r"|现在|后来|之后|之前|然后|原来|起初|其实|修复|修改|更新|改为|改成|添加|删除|交换",
    re.IGNORECASE,
)
_CONNECTIVE = re.compile(
    r"(?:(?:so|thus|therefore|hence|but|however|and|also|yet|then|because|since|in fact"
    r"|in (?:short|summary|conclusion))\b[, ]*"
    r"|(?:所以|因此|但是?|然而|不过|而且|因为|可见)[，,]?)*+",
    re.IGNORECASE,
)


class Step(NamedTuple):
    """`plain` lines up with `text`, character for character, but hides code and quotations.

    `wording` is what an assertion of ordinary length says, less its connective and its full stop.
    """

    text: str
    span: Span
    plain: str
    asserted: bool = False
    wording: str = ""
    dropped: tuple[int, ...] = ()
    """Where the answer has a further space that `text` does without."""

    @property
    def moves_on(self) -> bool:
        """Whether what held before this step may no longer hold."""
        return bool(_CHANGE.search(self.plain))

    def contradicted(self, reason: str, within: Span | None = None) -> Judged:
        left, right = within or (0, len(self.text))
        start = self.span[0] + left + bisect_right(self.dropped, left)
        end = self.span[0] + right + bisect_left(self.dropped, right)
        return Judged(self.text[left:right], (start, end), "contradicted", reason)


def steps_of(text: str) -> list[Step]:
    joined = unwrapped(text)
    plain = _BOLD.sub(r"  \1  ", _TEX_BRACKET.sub("  ", joined.translate(_SAME_WIDTH)))
    for borrowed in (_QUOTED, _BORROWED_LINE):
        plain = borrowed.sub(_hidden, plain)
    steps: list[Step] = []
    for _, (start, end) in sentences(text):
        demand_time()
        span = start, min(end, start + _MOST_READ)
        step = _closed_up(joined[slice(*span)], span, plain[slice(*span)])
        own = step.plain
        if steps and _RETRACTION.match(own):
            steps[-1] = steps[-1]._replace(asserted=False, wording="")
        if _CODE.search(own) or _NOT_ASSERTED.search(own):
            steps.append(step)
        elif len(own) > LONGEST_STEP or _CONDITION.search(own) or _WOULD.search(own):
            steps.append(step._replace(plain=_CONDITION.sub(_hidden, own), asserted=True))
        else:
            wording = unconnected(" ".join(own.split())).rstrip(".!。！ ")
            steps.append(step._replace(asserted=True, wording=wording))
    return steps


def _closed_up(text: str, span: Span, plain: str) -> Step:
    surplus = [space.start() for space in _SURPLUS_SPACE.finditer(text)]
    kept = zip([0, *(place + 1 for place in surplus)], [*surplus, len(text)], strict=True)
    dropped = tuple(place - number for number, place in enumerate(surplus))
    closed = "".join(plain[start:end] for start, end in kept)
    return Step(_SURPLUS_SPACE.sub("", text), span, closed, dropped=dropped)


def _hidden(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def unconnected(clause: str) -> str:
    return _CONNECTIVE.sub("", clause.strip(), count=1)
