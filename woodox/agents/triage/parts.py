"""The cues of a job with separable parts (L3), and of one whose parts are projects (L5)."""

import re

from woodox.agents.triage.kinds import opening_kind
from woodox.agents.triage.words import FILE, found, sentences

_ENOUGH = 3
_MANY = r"(?:two|three|four|five|six|seven|eight|several|a few|[2-9])"
_SAID_APART = (
    rf"\b{_MANY} (?:\w+ )?(?:independent|separate|unrelated) (?:\w+ )?"
    r"(?:things|tasks|jobs|changes|fixes|bugs|features|parts|pieces|items|chores|issues)\b"
    r"|\b(?:three|four|five|six|[3-9]) (?:\w+ )?(?:things|tasks|jobs|changes|fixes|bugs|features)"
    r"(?: \w+){0,3}:|\b(?:these|they|each(?: one)?|all \w+|which)(?: \w+)?(?: are| is|'re) (?:all )?"
    r"(?:independent|unrelated)\b|\b(?:done|do (?:these|them)|worked on|tackled) (?:in parallel"
    r"|independently|separately)|(?:n't|not) (?:depend on|touch) (?:each other|one another)|\bdon't share (?:any )?code"
    r"|^in parallel\b|互不(?:依赖|相关|影响|相干)|(?:相互|互相|彼此)独立|可以?(?:并行|同时|分头)(?:做|进行|完成|开发|\W|$)"
    r"|[三四五六几][件个项处](?:独立的?|不相关的?)?(?:事情?|任务|改动|问题| bug ?|功能)[:：]"
)
_BREAK = r"\n|[;；，。：:]|\. |,? and (?:also )?|, |、|以及|并且?|同时|\(?\b\d[.)）] ?"
_ANNOUNCES = (
    r"\b(?:do|fix|add|implement) (?:all of )?(?:the following|these)(?: \w+)?:|\btodo\b"
    r"|需要做|(?:完成|修复|做)(?:以下|下面)"
)
_IN_ORDER = r"\b(?:then|after(?:wards| that)?|first|finally|once)\b|然后|之后|接着|最后|先.*再"
_REFERS_BACK = r"\b(?:it|its|them|that|this|these|those|sure|accordingly)\b|它|其|相应|对应"
_UNITS = (
    r"\beach (?:of|with|one|in|as)\b|\b(?:for|to) each\b|\btranslate\b|翻译|\b(?:modules|packages|services|endpoints|exporters|importers|adapters|back-?ends|parsers"
    r"|providers|plugins|drivers|connectors|subcommands|pages|clients|libraries|sdks|formats|languages|integrations|scripts)\b"
    r"|分别|各(?![种类])|每[个种]|[三四五六][个种](?!字段|参数|选项|属性|变量|状态)"
)
_A_FAULT = r"\b(?:bug|crash|error|leak|broken|wrong|failing|flaky)\b|问题|错误|崩溃|失败"
_SLIGHT = r"^\W*(?:please )?(?:delete|remove|rename|move|merge|combine|split|extract|copy)\b|删|合并|拆"

_UNDERTAKE = (
    r"\b(?:we (?:want|need)|build|create|develop|design|implement|write|rewrite|rebuild|port|migrate|re-?architect"
    r"|split|break|turn|convert|moderni[sz]e|replace|overhaul|launch|deliver|stand up|take|move)\b"
    r"|搭建|构建|开发|实现|设计|重写|重构|重建|迁移|拆|打造|改造|做|建设|移植|写一"
)
# "Add a filter, a chart and an export to the billing system" names a system, but builds none.
_ADDS_TO = r"^\W*(?:please )?(?:add|fix|update|write (?:\w+ ){0,3}(?:tests|docs|guide))\b|^(?:给|修复)"
_SYSTEM = (
    r"\b(?:platform|monolith|monorepo|saas|product|marketplace|ecosystem|suite|compiler|erp|crm"
    r"|toolchain|operating system|microservices|system|engine|database|language|stack|codebase"
    r"|application|framework|company|clone)\b|平台|单体|系统|编译器|微服务|引擎|产品|商城|数据库|语言|工具链|代码库|中台"
)
_WHOLE = (
    r"\b(?:entire|whole|complete|full(?:-\w+)?|from scratch|from the ground up|end[- ]to[- ]end"
    r"|multi-tenant|distributed|production-(?:grade|ready)|legacy|\d+k[- ]lines?|months?)\b"
    r"|从零|从头|完整|整个|整套|一套|全套|全部|全面|整体|分布式|多租户|万行"
)
_NEW_PRODUCT = (
    r"\b(?:build|create|develop|design|want|launch) (?:me |us )?an? (?:[\w-]+ ){0,4}(?:platform|saas"
    r"|clone|marketplace|store|game engine|suite|management system|operating system|language|network)\b"
    r"|(?:做|搭建|构建|开发|打造|建设|实现)一[个套门][^，。：]{0,12}(?:平台|商城|管理系统|操作系统|数据库|语言)"
)
_PROJECT = re.compile(
    r"\b(?:back-?end|front-?end|(?:mobile|web|ios|android|desktop) (?:app|client|ui)|admin|dashboard"
    r"|pipeline|sdk|gateway|portal|storefront|infrastructure|billing|payment|analytics|warehouse"
    r"|\w+ (?:service|engine|system|server|layer)|compiler|debugger|package manager|standard library"
    r"|type checker|vm|runtime|planner|replication|deployment|monitoring|ci/cd|console)(?=s?\b)"
    r"|后端|前端|(?:移动|客户|用户|商家|管理)端|小程序|后台|网关|支付|计费|监控|部署|数据仓库|流水线|标准库|调试器|包管理|虚拟机"
    r"|[一-鿿]{2}(?:服务|系统|引擎|中心)"
)
_SAID_LARGE = (
    r"\b(?:each|every)\b[^.]{0,50}\b(?:project (?:of|in) its|its own (?:sub-?)?project"
    r"|(?:is|as) a (?:\w+ )?project)|\bsub-?projects\b|\bsubsystem by subsystem|\bmonolith\b[^.]{0,40}\b(?:in)?to\b[^.]{0,30}services"
    r"|每[^，。]{0,12}(?:都是|作为|都算)[^，。]{0,10}项目|子项目|单体[^。]{0,20}(?:拆|迁移|改造)[^。]{0,30}服务"
)


def projects(request: str) -> str | None:
    if not found(_UNDERTAKE, request) or found(_ADDS_TO, request):
        return None
    if cue := found(_SAID_LARGE, request):
        return f"'{cue}'"
    system, whole = found(_SYSTEM, request), found(_WHOLE, request)
    named, listed = len(set(_PROJECT.findall(request))), _longest_list(request)
    is_new = bool(found(_NEW_PRODUCT, request))
    signs = bool(system) + bool(whole) + is_new + (named >= 2) + (named >= 4) + (listed >= 5)
    if listed >= _ENOUGH and signs >= _ENOUGH:
        return f"'{system or whole or 'build'}', with {listed} large parts"
    return None


def separable_parts(request: str) -> str | None:
    if cue := found(_SAID_APART, request):
        return f"'{cue}'"
    if found(_IN_ORDER, request):
        return None
    if (jobs := _jobs(request)) >= _ENOUGH:
        return f"{jobs} separate jobs"
    return next(filter(None, map(_one_job_for_each, sentences(request)[:2])), None)


def _one_job_for_each(sentence: str) -> str | None:
    is_a_job = opening_kind(sentence) not in (None, "question") and not found(_SLIGHT, sentence)
    if not is_a_job or (listed := _longest_list(sentence)) < _ENOUGH:
        return None
    if len(re.findall(_A_FAULT, sentence)) >= 2 and opening_kind(sentence) == "fix":
        return f"a list of {listed} faults"
    if sentence.count(FILE) >= _ENOUGH:
        return f"the same job for {sentence.count(FILE)} files"
    return (unit := found(_UNITS, sentence)) and f"a list of {listed}, with '{unit}'"


def may_have_parts(request: str) -> bool:
    is_whole = found(_SYSTEM, request) and found(_WHOLE, request)
    return bool(is_whole) or _longest_list(request) >= _ENOUGH


def _jobs(request: str) -> int:
    """Clauses that each ask for a change. A change, its tests and its docs are one job."""
    head, *items = re.split(r"(?:^|\n+) ?(?:[-*•]|\d+[.)、]) ?|(?<=[:：;；]) ?\(?\d[.)、）]", request)
    if items and opening_kind(head) and not found(_ANNOUNCES, head):
        return 1  # The list spells out the job that heads it.
    clauses = items or re.split(_BREAK, request)
    kinds = [opening_kind(clause) for clause in clauses if not found(_REFERS_BACK, clause)]
    if items and found(_ANNOUNCES, head):
        return len(kinds)
    changes = sum(kind in ("fix", "feature", "refactoring") for kind in kinds)
    chores = sum(kind in ("tests", "document", "other") for kind in kinds)
    return changes + chores if changes >= 2 else 1


def _longest_list(request: str) -> int:
    bullets = len(re.findall(r"(?m)^ ?(?:[-*•] |\d+[.)、])", request))
    english = (
        part.count(",") + 1 + (", and " not in part)
        for part in re.split(r"\. |[:\n]", request.replace(";", ","))
        if re.search(r",.* and |,.*,.*,", part)
    )
    chinese = (
        part.count("、") + 1 + bool(re.search("、[^、]*[和及与]", part))
        for part in re.split("[。：\n]", request)
    )
    return max(bullets, *english, *chinese)
