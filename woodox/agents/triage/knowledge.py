"""The cues that tell an instant answer (L0) from a question about the workspace (L1)."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from woodox.agents.triage.words import found

_LONGEST_GENERAL = 120
_WORKSPACE = (
    r"\b(?:this|these|our|we|for us|my|here|repo|repository|project|codebase|workspace|files?"
    r"|folder|directory|tests?|review|branch|commits?|readme|todos?|defined|configured|installed"
    r"|current(?:ly)?|docs|gitignore|requirements|used|handled|stored|implemented|supported|logged"
    r"|located|latest|today|(?:the|which|any) (?!(?:status|http) )(?:\w+ )?(?:code|functions?"
    r"|modules?|class(?:es)?|app|build|config|server|service|scripts?|cli|api|endpoints?|logs?"
    r"|dependenc\w+|database))\b|§"
    r"|这个|这里|这段|这些|我们|我的|项目|代码|文件|仓库|目录|测试|模块|分支|提交|当前|现在|今天"
    r"|最新|最近|配置|在哪"
)
_CODE = r"¤|\b(?:(?<!status )code|function|module|class)\b|\w\(|函数"
_GENERAL = (
    r"\d\s*(?:[+*/×÷^%]| - |[加减乘除]以?|times|plus|minus|divided|percent|to the power)\s*(?:of "
    r"|by )?\d|^\W*(?:say|translate|define|name|convert \d+)\b|\bstands? for\b"
    r"|\bdifference between (?!the)|\b(?:capital|square root|synonym|plural|opposite"
    r"|boiling point) (?:of|for)\b|\bwhat(?: is|'s) an? [\w -]{1,30}(?:[?,]|$)"
    r"|\bwhat an? .{1,30} is\b|\bhow many (?:\w*(?:second|byte|met(?:re|er)|gram)|bit|minute|hour"
    r"|day|week|ounce|inche|cup|mile)s (?:are )?(?:there )?in (?:an?|one|\d+) "
    r"|\bhow do (?:i|you) (?:say|spell)\b|\bwhat (?:does )?(?!does|the|status|error"
    r"|¤)(?:\S+ ){1,3}means?\b|\bhttp (?:status|\d{3})|\b(?:haiku|poem|limerick|joke|world war)\b"
    r"|\bwho (?:invented|discovered|painted)\b|\b(?:what|which) (?:\w+ )?(?:git|shell"
    r"|linux) command|\b(?:what|which) year did\b|\bdefault port (?:for|of|does) (?:ssh|https?|dns"
    r"|postgres|mysql|redis)"
    r"|什么叫|什么是|[中英]文(?:是什么|怎么)|世界上|《|首都|翻译成|缩写|全称|换算|平方根|次方"
    r"|乘以|除以|哪一?年|怎么说|有多少(?:天|秒|分钟|小时|字节)"
)
_TOPIC = (
    r"\b(?:planet|ocean|continent|mountain|river|chemical|novel|painting|population|prime|leap year"
    r"|speed of|tuple|closure|recursion|gil|keyword|mutex|big[ -]o|time complexity|hash table"
    r"|binary search|quicksort|tcp|udp|acid|polymorphism|a regex|cron expression|\w+byte"
    r"|dependency injection)s?\b|\bin (?:one|two|a) (?:sentence|word|line)|\bin (?:go|c|general"
    r"|french|spanish|german|chinese|japanese|english|binary|hex\w*|celsius|fahrenheit)\b"
    r"|中国|握手|闭包|递归|光速|行星|化学|朝代|人口|沸点|闰年|区别|等于|复杂度|一句话|状态码"
    r"|进制|质数|摄氏"
)
_PUBLIC_NAME = (
    r"\b(?:python|javascript|java|rust|git|sql|bash|linux|unix|json|yaml|html|css|https?|rest|dns"
    r"|unicode|utf-8|ascii|chmod|grep|docker|kubernetes|oauth|jwt|dict|theorem|semver)\b"
)
# These point at one thing, which is likely to be the project's: "the cache", "how is it parsed".
_PARTICULAR = (
    r"\bthe (?!\w*est\b|(?:\w+ ){0,2}(?:of|for|theorem|keyword|operator|gil|statement|solar|world"
    r"|earth)\b)|\b\w{3,}ed\b|\b(?:version|it)\b|版本|状态(?!码)|(?<!么)用的|了|流程|逻辑|功能"
    r"|总结"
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
    if len(request) > _LONGEST_GENERAL:
        return None
    public = found(_PUBLIC_NAME, request)
    topic = None if found(_PARTICULAR, request) else public or found(_TOPIC, request)
    cue = found(_GENERAL, request) or topic
    # "The difference between load_a and load_b" is about this project, unless "Python" is said.
    return f"'{cue}'" if cue and (public or not names_code(request)) else None
