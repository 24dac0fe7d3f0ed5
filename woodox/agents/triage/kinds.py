"""A goal's kind, from the verb that it opens with, or else from what it complains of."""

import re

from woodox.agents.triage.words import Words, sentences
from woodox.ontology.nodes import GoalKind

_PREAMBLE = re.compile(
    r"^(?:[^\w§¤¶]|\d{1,2}[.)、](?!\d)|(?:please|pls|just|also|and|then|now|ok|quickly|urgent(?:ly)?"
    r"|asap|let's|(?:can|could|would|will) you|(?:i|we)(?:'d| would)? (?:want|need|like|have)"
    r"(?: you)? to|help (?:me|us)(?: to)?|quick question|in \S+(?=,))\b"
    r"|(?:hi|hello|hey|你好)(?: there)?[,!.，！]"
    r"|请问|请你?|帮我们?|帮忙|麻烦你?|我们?(?:想要?|需要|要)|紧急|马上|立刻|立即|赶紧|尽快|先|再|然后|另外|分别|同时)+"
)
_PROSE = (
    r"(?:readme|docs?|documentation|docstrings?|comments?(?! (?:sys|feat|sect|api|end|model|form))"
    r"|changelog|guide|tutorial|manual|release notes|runbook|post-?mortem|faq|licen[cs]e)\b"
)
_WRITE = r"(?:write|rewrite|update|add|improve|fix|create|edit|correct|draft|translate|expand|change)"
# A few words, with none that would make what follows the object of something else.
_FEW = r"(?:(?!(?:to|for|in|that|with|and|so|of|from|on|when)\b)\S+ ){0,4}"
# Chinese often puts the object first: 给……添加, 把……改成.
_OBJECT = r"(?:(?:[给为把将对在用从按]|根据)[^，。；]{0,50}?)?"
_ZH_PROSE = r"(?:文档|注释|\breadme|\bdocstring|\bchangelog|指南|教程|手册|(?:更新|变更)日志|错别字)"
_OPENINGS: tuple[tuple[GoalKind, str], ...] = (
    (
        "document",
        rf"document\b|(?:mention|note|explain|describe) .{{0,80}} in (?:the )?{_PROSE}"
        rf"|{_WRITE} {_FEW}(?:{_PROSE}|typos?\b)"
        rf"|{_WRITE} [^,;]{{0,80}}\b(?:to|in|of) (?:the )?(?:readme|docs|changelog|licen[cs]e)\b",
    ),
    (
        "question",
        r"(?:what|why|how|when(?![^?]*,[^?]*$)|where|which|who|whose|is|are|does|did|should|explain"
        r"|do (?:we|i|you|any|all|the(?! follow))|can (?:i|we)|describe|summari[sz]e|review|audit"
        r"|compare|tell|list|count|show|define|calculate|compute|analy[sz]e|recommend|suggest"
        r"|propose|brainstorm|give me|name|check (?:if|whether)|find (?:all|every|where|which)"
        r"|translate(?!.*(?:§|\bthe (?:ui|app)))|convert -?\d|say)\b"
        r"|write (?:me )?an? (?:\w+ )?(?:haiku|poem|limerick|joke)"
        r"|解释|什么|为什么|怎么|如何|哪|审查|审阅|评审|总结|列出|列一下|统计|数一|看看|看一下|查看"
        r"|告诉我|介绍|比较|对比|分析|计算|用一句话|简[单要](?:说|解释|介绍)|(?:把 ?¶ ?)?翻译",
    ),
    (
        "tests",
        rf"(?:add|write|create) {_FEW}tests?\b(?! (?:runner|mode|command))"
        r"(?!.*\b(?:and|then) (?:fix|implement|make))|(?:increase|improve|raise) .{0,30}coverage"
        rf"|{_OBJECT}(?:分别|各)?(?:添加|增加|编写|补|写|加)(?:(?!并)[^，。]){{0,24}}测试(?:用例)?"
        r"(?![一-鿿])(?!.*(?:修复|实现))",
    ),
    (
        "document",
        rf"{_OBJECT}(?:分别|各)?(?:写|编写|更新|补|添加|加|完善|修改|修正|改)(?:(?!并)[^，。]){{0,20}}{_ZH_PROSE}"
        rf"(?![功系接导生搜])|(?:[给为把将在] ?)?{_ZH_PROSE}(?![功系接导生搜])",
    ),
    (
        "refactoring",
        r"(?:refactor|rename|move|extract|split|simplify|tidy|clean|reformat|restructure|inline"
        r"|reorgani[sz]e|rewrite|port|migrate|convert|replace|consolidate|deduplicate|decouple"
        r"|moderni[sz]e|optimi[sz]e|speed up|break (?:up|the|our|this)|re-?architect|sort the imports)\b"
        r"|pull .{0,60}\bout\b|(?:cut|reduce|lower|shrink) .{0,30}(?:memory|latency|time|size)\b"
        rf"|(?:remove|delete|drop|get rid of) {_FEW}(?:unused|dead|leftover|stray|duplicated?|commented|debug)\b"
        r"|add type (?:hints|annotations)|make .{0,40}\bfaster\b"
        rf"|{_OBJECT}(?:重构|重命名|改名|拆|简化|提取|抽|迁移|迁到|重写|整理|移到|移动|优化|替换|换成|移植)"
        r"|.{0,30}(?:删[除掉]|去掉|移除).{0,20}(?:未使用|没用|无用|多余)|.{0,60}加上?类型(?:注解|标注|提示)",
    ),
    (
        "fix",
        r"(?:fix|repair|debug|correct|resolve|solve|patch|hotfix|stop(?= \S+ .*from)|track down)\b"
        r"|(?:make|get)\b.{0,80}\b(?:pass|passing|green)\b"
        rf"|{_OBJECT}(?:修复|修正|修一?下|修好|修掉|解决|排查)|让.{{0,20}}通过",
    ),
    (
        "other",
        r"(?:run|re-?run|execute|install|bump|upgrade|pin|commit|push|deploy|restart|revert|roll ?back"
        r"|format|lint|copy|tag|zip|cd)\b(?!.*\b(?:fix|implement)\b)"
        r"|(?:delete|remove|create|make) (?:\S+ ){0,4}(?:files?|folders?|director(?:y|ies)|branch)\b"
        r"(?! (?:upload|watch|pars|that|which))|(?:delete|remove|create an empty) §|add .{0,40} to §\W*$"
        rf"|(?:运行|执行|跑|安装|提交|部署|重启|回滚)(?!.*修)|{_OBJECT}(?:升级|格式化)|.{{0,30}}版本号.{{0,20}}[改升]"
        r"|(?:删[除掉]|清理|新建).{0,24}(?:文件夹?|目录|§)|在 ?§ ?[里中]加上 ?§",
    ),
    (
        "feature",
        r"(?:add|implement|create|write|build|support|introduce|extend|complete|develop|allow"
        r"|enable|disable|integrate|expose|set|change|update|make|remove|delete|increase|turn|let"
        r"|design|switch|cache|validate|send|return|print|log|alert|notify|limit|store|handle|generate)\b(?! (?:is|are|does|fails)\b)"
        rf"|{_OBJECT}(?:添加|增加|实现|新增|编写|创建|加|写|做一|开发|搭建|构建|设计|打造|从[零头]|支持|接入|改[成为]|设[为置]|调[到整])",
    ),
)
_FAULT = re.compile(
    r"\b(?:fix|bugs?|crash\w*|broken?|breaks|fail\w*|wrong(?:ly)?|traceback|incorrect(?:ly)?|hangs"
    r"|\w*errors?|\w*exception|raises|throws|leak\w*|flaky|regression|is down|cannot|can't"
    r"|do(?:es)?(?:n't| not)|instead of|twice|5\d\ds?|won't|never|drops|ignores|missing)\b"
    r"|报错|错误|崩溃|修|失败|异常|不对|不正确|无法|不能|挂了|宕机|泄[漏露]|丢失|卡[死住]|乱码|不生效"
    r"|白屏|不了|不上|打不开|重复|[写算]错|少了|有问题|超时了"
)
_WISH = re.compile(r"\b(?:should|must|needs?|want|would be \w+)\b|应该|应当|需要|希望")
_THEN_FIX = re.compile(r"(?:\band|\bthen|[.?!,;:])\s+(?:please\s+)?(?:fix|repair|correct)\b|[并，。？后]请?修[复好掉一]")
_ASKS = re.compile(r"[?？]\W*$|(?:吗|呢|是什么|是多少|是谁|什么意思|什么区别|有哪些|等于几)\W*$"
    r"|多少|什么|哪|该不该|是否")


_SLOW = re.compile(r"\b(?:slow|faster|fastest|speed|latency|memory use|takes \w+ (?:hours|minutes))\b|慢|提速|性能|耗时|启动时间")
SMALL_TALK = re.compile(r"\W*(?:hi|hello|hey|thanks|thank you|good morning|你好|谢谢)(?: there)?\W*")


def kind_of(words: Words) -> GoalKind | None:
    if SMALL_TALK.fullmatch(words.prose):
        return "question"
    first, *others = sentences(_PREAMBLE.sub("", words.request)) or [""]
    kind = opening_kind(first)
    if kind in (None, "question") and _THEN_FIX.search(words.request):
        return "fix"
    if kind:
        return kind
    # The request often comes after its reason: "Imports are slow. Rewrite the loader."
    clauses = (clause for part in (first, *others) for clause in re.split("[，：]|: ", part))
    later = next(filter(None, map(opening_kind, clauses)), None)
    # A report asks why, and says to run things, but what it wants is a change.
    later = None if words.is_pasted or "\n" in words.request else later
    if later in ("document", "refactoring", "tests", "question"):
        return later
    if later is None and _ASKS.search(words.request) and "\n" not in words.prose:
        return "question"
    if _FAULT.search(words.prose):
        return "fix"
    if later is None and _SLOW.search(words.request):
        return "refactoring"
    return later or ("feature" if _WISH.search(words.prose) else None)


def opening_kind(clause: str) -> GoalKind | None:
    text = _PREAMBLE.sub("", clause)
    return next((kind for kind, opening in _OPENINGS if re.match(opening, text)), None)
