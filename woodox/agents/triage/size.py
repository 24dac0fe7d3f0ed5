"""The cues of the ordinary levels: an instant answer (L0), a simple job (L1), a standard one (L2)."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from woodox.agents.triage.words import found

_LONGEST_GENERAL = 120
_WORKSPACE = (
    r"\b(?:this|these|our|we|for us|my|here|repo|repository|project|codebase|workspace|files?|folder"
    r"|directory|tests?|review|branch|commits?|readme|todos?|defined|configured|installed|current(?:ly)?"
    r"|docs|used|handled|stored|implemented|supported|logged|located"
    r"|latest|today|(?:the|which|any) (?!(?:status|http) )(?:\w+ )?(?:code|functions?|modules?|class(?:es)?|app|build|config"
    r"|server|service|scripts?|cli|api|endpoints?|logs?|dependenc\w+|database))\b|§"
    r"|这个|这里|这段|这些|我们|我的|项目|代码|文件|仓库|目录|测试|模块|分支|提交|当前|现在|今天|最新|最近|配置|哪里"
)
_CODE = r"¤|\b(?:(?<!status )code|function|module|class)\b|\w\(|函数"
_GENERAL = (
    r"\d\s*(?:[-+*/×÷^%]|times|plus|minus|divided|percent|to the power)\s*(?:of |by )?\d"
    r"|^\W*(?:say|translate|define|convert \d)\b|\b(?:capital|square root|synonym"
    r"|plural|opposite|boiling point|speed|time complexity|big-o) (?:of|for)\b|\bstands? for\b"
    r"|\bdifference between\b|\bwhat(?: is|'s) an? |\bwhat an? .{1,30} is\b|\bin (?:one|a) (?:sentence|word|line)\b"
    r"|\bin (?:python|javascript|java|go|rust|c|sql|git|bash|css|linux|general|french|spanish|german"
    r"|chinese|japanese|english|binary|hex\w*|celsius|fahrenheit)\b|\bhttp (?:status|\d{3})"
    r"|\bhow many \w+ (?:are )?(?:there )?in (?:an?|one|\d+) |\b(?:what|which) year\b|\bprime\b"
    r"|\bwhat (?:does )?(?!the)(?:\w+ ){1,2}means?\b|\b(?:haiku|poem|limerick|joke)\b"
    r"|\b(?:planet|ocean|continent|mountain|river|chemical|novel|painting|world war|population"
    r"|tuple|closure|recursion|gil|keyword do|mutex|big o|hash table|binary search|quicksort|tcp"
    r"|udp|acid|polymorphism|leap year|a regex|cron expression|dependency injection|\w+byte)s?\b"
    r"|\bwhen did the\b|\bwho (?:invented|discovered|painted)\b|\b(?:what|which) (?:\w+ )?(?:git|shell|linux) command"
    r"|\bhow do (?:i|you) (?:say|spell)\b|\b(?:ssh|https?|dns|tcp|udp|postgres(?:ql)?|mysql|redis)\b.*\bdefault\b"
    r"|\bdefault port (?:for|of) (?!the)"
    r"|什么叫|握手|闭包|递归|光速|行星|化学|朝代|人口|沸点|闰年|《|首都|翻译成|什么是|区别|缩写|全称|等于|复杂度|一句话|换算|平方|次方|乘以|除以|哪一?年|状态码|怎么说"
    r"|进制|质数|摄氏|有多少(?:天|秒|分钟|小时|字节)|\b(?:python|javascript|java|git|sql|linux) [里中的]"
)
_SLIGHT = (
    r"\b(?:typos?|misspel\w+|spelling|line \d+|one[- ]lin\w+|(?:unused|missing) imports?|bump"
    r"|(?:local )?variable|constant|off-by-one|a (?:comment|docstring|newline|log (?:line|message)))\b"
    r"|^\W*(?:please )?(?:(?:change|set|increase|raise|lower|update|replace)\b.{0,70}\b(?:to|with) "
    r"(?:[\d¶¤]|true|false|debug|info)|(?:rename|move|create|add|replace)\b.{0,60}\bin §|(?:rename|move|add) .{0,40}§\W*$"
    r"|(?:remove|delete|get rid of|disable|uncomment|sort)\b|create (?:an? )?(?:\w+ ){0,2}(?:file|§)"
    r"|add a (?:unit )?test\b|make .{0,40}¶)"
    r"|错别字|拼写|第 ?\d+ ?行|一行|版本号|变量|常量|未使用|(?:改[成为]|设置?为|调[到成为]) ?(?:[\d¶¤a-z])|删[除掉]|去掉"
    r"|§.{0,30}(?:改名|重命名)"
)
_INVOLVED = (
    r"\b(?:(?:and|with|plus|add|write|including) (?:\w+ ){0,2}tests?|root cause|the cause|race"
    r"|deadlock|leaks?|intermittent\w*|sometimes|occasional\w*|flaky|concurren\w+|across|everywhere"
    r"|throughout|callers|call sites|guide|tutorial|when(?:ever)?|after|if)\b"
    r"|(?:并|补|加|写)[^，。]{0,6}测试|原因|根因|排查|定位|竞态|死锁|泄漏|偶尔|偶发|有时|并发|所有调用|指南|教程|一份|[^超]时[会，]"
)


def workspace_cue(request: str, files: Sequence[str]) -> str | None:
    if cue := found(_WORKSPACE, request):
        return "a file's name" if cue == "…" else f"'{cue}'"
    words = set(re.findall(r"\w+", request))
    stems = (PurePosixPath(path).stem.lower() for path in files)
    return next((f"'{stem}', which names a file" for stem in stems if stem in words), None)


def names_code(request: str) -> bool:
    return bool(found(_CODE, request))


def general_knowledge(request: str) -> str | None:
    # A long question has details to look up, whichever words it holds.
    cue = found(_GENERAL, request) if len(request) <= _LONGEST_GENERAL else None
    # "The difference between load_a and load_b" is about this project, unless "in Python" is said.
    is_in_a_language = found(r"\b(?:python|javascript|java|rust|git|sql|bash|linux)\b", request)
    return f"'{cue}'" if cue and (is_in_a_language or not names_code(request)) else None


def slight_change(request: str) -> str | None:
    return (cue := found(_SLIGHT, request)) and f"'{cue}'"


def involved_work(request: str) -> str | None:
    return (cue := found(_INVOLVED, request)) and f"'{cue}'"
