"""The cues of a job with separable parts (L3)."""

import re

from woodox.agents.triage.openings import opening_kind
from woodox.agents.triage.words import FILE, found, longest_list, sentences

_ENOUGH = 3
_MANY = r"(?:two|three|four|five|six|seven|eight|several|a few|[2-9])"
_SAID_APART = (
    rf"\b{_MANY} (?:\w+ )?(?:independent|separate|unrelated) (?:\w+ )?(?:things|tasks|jobs|changes"
    r"|fixes|bugs|features|parts|pieces|items|chores|issues)(?= ?[:.,(]| (?:to|for|i|we|need)\b)"
    r"|\b(?:three|four|five|six|[3-9]) (?:\w+ )?(?:things|tasks|jobs|changes|fixes|bugs|features)"
    r"(?: \w+){0,3}:|\b(?:these|they|each(?: one)?|all \w+|which)(?: \w+)?(?: are| is"
    r"|'re) (?:all )?(?:independent|unrelated)\b|\b(?:done|do (?:these|them)|worked on|tackled) "
    r"(?:in parallel|independently|separately)|(?:n't|not) (?:depend on|touch) (?:each other"
    r"|one another)|\bdon't (?:share (?:any )?code|overlap)|\bnone of (?:them|these) (?:overlap"
    r"|depend)|\b(?:three|four|five|six|[3-9]) (?:\w+ )?(?:bugs|issues|features|tickets) \("
    r"|^in parallel\b|互不(?:依赖|相关|影响|相干)|(?:相互|互相|彼此)独立"
    r"|可以?(?:并行|同时|分头)(?:做|进行|完成|开发|\W|$)|[三四五六几][件个项处](?:独立的?"
    r"|不相关的?)?(?:事情?|任务|改动|问题| bug ?|功能)[:：]"
)
_BREAK = r"\n|[;；，。：:]|\. |,? and (?:also )?|, |、|以及|并且?|同时|\(?\b\d[.)）] ?"
_ANNOUNCES = (
    r"\b(?:do|fix|add|implement) (?:all of )?(?:the following|these)(?: \w+)?:|\btodo\b"
    r"|需要做|(?:完成|修复|做)(?:以下|下面)"
)
_IN_ORDER = r"\b(?:then|after(?:wards| that)?|first|finally|once)\b|然后|之后|接着|最后|先.*再"
# A clause that refers back, or says what the program is to do, belongs to the job before it.
_A_DETAIL = (
    r"\b(?:it|its|them|that|this|these|those|sure|accordingly)\b|它|其|相应|对应"
    r"|^\W*(?:return|set(?! up)|send|print|log|validate|store|show|display|let|allow|handle|raise"
    r"|notify|limit|支持|返回|加上)"
)
_UNITS = (
    r"\beach (?:of|with|one|in|as)\b|\b(?:three|four|five|six) (?:\w+ ){1,2}\w+s:"
    r"|\bone (?:\w+ ){0,2}per\b|\btranslate\b"
    r"|翻译|后端|适配|接入|\b(?:modules|packages|services|endpoints|exporters|importers|adapters"
    r"|back-?ends|parsers|providers|plugins|drivers|connectors|subcommands|pages|clients|libraries"
    r"|sdks|formats|languages|translations|locales|channels|support|integrations|scripts)\b"
    r"|分别|各(?![种类])|每[个种]|[三四五六][个种家](?!选项|属性|变量|状态)"
)
_A_FAULT = r"\b(?:bug|crash|error|leak|broken|wrong|failing|flaky)\b|问题|错误|崩溃|失败"
_EACH_WITH_AN_ARTICLE = (
    r"^(?![^,]*\b(?:with|including|that|which|so|when|has|shows|from)\b)[^,]*"
    r"\b(?:an?|the) [^,]+(?:, (?:an?|the) [^,]+)+,? and (?:an?|the) "
    r"|\b(?:to|for|on) the [^,]+, [^,]+ (?:to|for|on) the [^,]+ (?:(?:to|for|on) the |[^,]*, and )"
)
_WANTS = r"^[^,]{0,30}\b(?:needs?|want)\b|^把|^对接"
_OF_ONE_THING = r"\b(?:fields?|columns?|parameters?|arguments?|attributes?|buttons)\b|字段|参数"
_SLIGHT = (
    r"^\W*(?:please )?(?:delete|remove|rename|move|merge|combine|split|extract|copy)\b|删|合并|拆"
)


def separable_parts(request: str) -> str | None:
    if cue := found(_SAID_APART, request):
        return f"'{cue}'"
    if found(_IN_ORDER, request):
        return None
    if (jobs := _jobs(request)) >= _ENOUGH:
        return f"{jobs} separate jobs"
    return next(filter(None, map(_one_job_for_each, sentences(request)[:2])), None)


def is_one_job(request: str) -> bool:
    return bool(found(f"{_IN_ORDER}|{_OF_ONE_THING}", request) or re.match(_SLIGHT, request))


def _one_job_for_each(sentence: str) -> str | None:
    sentence = re.split(r"\b(?:so that|because)\b|以便|因为", sentence)[0]
    is_a_job = opening_kind(sentence) not in (None, "question") or found(_WANTS, sentence)
    if not is_a_job or found(_SLIGHT, sentence) or (listed := longest_list(sentence)) < _ENOUGH:
        return None
    if found(_OF_ONE_THING, sentence):
        return None
    if found(_EACH_WITH_AN_ARTICLE, sentence):
        return f"a list of {listed} things to make or change"
    if len(re.findall(_A_FAULT, sentence)) >= 2 and opening_kind(sentence) == "fix":
        return f"a list of {listed} faults"
    if sentence.count(FILE) >= _ENOUGH:
        return f"the same job for {sentence.count(FILE)} files"
    return (unit := found(_UNITS, sentence)) and f"a list of {listed}, with '{unit}'"


def _jobs(request: str) -> int:
    """Clauses that each ask for a change. A change, its tests and its docs are one job."""
    head, *items = re.split(
        r"(?:^|\n+) ?(?:[-*•]|\d+[.)、]) ?|(?<=[:：;；]) ?\(?\d[.)、）]", request
    )
    lead = head if items else head[: max(head.find(": "), head.find("："), 0)]
    if opening_kind(lead) and not found(_ANNOUNCES, head):
        return 1  # The list spells out the job that heads it.
    clauses = items or re.split(_BREAK, request)
    kinds = [opening_kind(clause) for clause in clauses if not found(_A_DETAIL, clause)]
    if items and found(_ANNOUNCES, head):
        return len(kinds)
    changes = sum(kind in ("fix", "feature", "refactoring") for kind in kinds)
    chores = sum(kind in ("tests", "document", "other") for kind in kinds)
    return changes + chores if changes >= 2 else 1
