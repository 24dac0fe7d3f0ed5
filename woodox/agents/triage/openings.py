"""The verbs that a request opens with, and the kind of work that each asks for."""

import re

from woodox.ontology.nodes import GoalKind

_PREAMBLE = re.compile(
    r"^(?:[^\w§¤¶]|\d{1,2}[.)、](?!\d)|(?:please|pls|just|also|and|then|now|ok|quickly"
    r"|urgent(?:ly)?|asap|let's|(?:can|could|would|will) you|(?:i|we)(?:'d| would)? (?:want|need"
    r"|like|have)(?: you)? to|help (?:me|us)(?: to)?|quick question|in \S+(?=,))\b"
    r"|(?:hi|hello|hey|你好)(?: there)?[,!.，！]|请问|请你?|帮我们?|帮忙|麻烦你?"
    r"|我们?(?:想要?|需要|要)|紧急|马上|立刻|立即|赶紧|尽快|先|再|然后|另外|分别|同时)+"
)
_PROSE = (
    r"(?:readme|docs?|documentation|docstrings?|comments?|changelog|guide|tutorial|manual|overview"
    r"|release notes|runbook|post-?mortem|faq|licen[cs]e)\b"
    # Not "the comment parser", nor "a manual override".
    r"(?! (?!(?:to|for|in|into|on|of|at|and|with|so|that|about|above|\w+ing (?:the|how|what|why|¤)"
    r"|section|file|page|entry|header|links?|typos?)\b)\w)"
)
_WRITE = (
    r"(?:write|rewrite|update|add|improve|fix|create|edit|correct|draft|translate|expand|change)"
)
# A few words, with none that would make what follows the object of something else.
_FEW = r"(?:(?!(?:to|for|in|that|with|and|so|of|from|on|when)\b)\S+ ){0,4}"
# Chinese often puts the object first: 给……添加, 把……改成.
_OBJECT = r"(?:(?:[给为把将对在用从按]|根据)[^，。；]{0,50}?)?"
_ZH_PROSE = (
    r"(?:文档|注释|\breadme|\bdocstring|\bchangelog|指南|教程|手册|(?:更新|变更)日志|错别字)"
)
# A change that no test would show.
_CHORE = (
    rf"(?:bump|pin)\b|(?:delete|remove|create an empty) §|(?:delete|remove|create) {_FEW}(?:files?"
    r"|folders?|director(?:y|ies))(?= (?:called|named|in|under|§)|\W*$)"
    r"|add [^,;]{0,40} to (?:the )?(?:gitignore|requirements)\W*$"
    r"|.{0,30}版本号.{0,20}[改升]|(?:删[除掉]|清理|新建).{0,24}(?:文件夹?|目录|§)\W*$"
    r"|在 ?(?:gitignore|requirements) ?[里中]"
)
_OPENINGS: tuple[tuple[GoalKind, str], ...] = (
    # In "Copy button is broken", the first word is no verb.
    (
        "fix",
        r"(?!wh|how|explain|tell|check|is |are |do)(?:(?!(?:an?|the|all|if|when|that"
        r"|why)\b)\S+ ){1,4}(?:(?:is|are) (?:broken|wrong|failing)|fails|crashes"
        r"|does(?:n't| not) work)\b"
        r"|(?:部署|提交|安装|运行|执行|统计|计算|查看|迁移|升级|文档|翻译)[^，。的]{0,6}(?:报错"
        r"|失败|崩溃|不对)(?!的)",
    ),
    (
        "document",
        rf"document\b|(?:mention|note|explain|describe) .{{0,80}} in (?:the )?{_PROSE}"
        rf"|{_WRITE} {_FEW}(?:{_PROSE}|typos?\b(?!.*(?:variable|function|¤)))"
        rf"|{_WRITE} (?:(?! and )[^,;]){{0,80}}"
        r"\b(?:to|in|of) (?:the )?(?:readme|docs|changelog|licen[cs]e)\b",
    ),
    (
        "question",
        r"(?:what|why|how|when (?:is|was|did|do|does|will|are|should)|where|which|who|whose|is|are"
        r"|does|did|should|explain|do (?:we|i|you|any|all|the(?! follow))|can (?:i|we)|describe"
        r"|summari[sz]e|review|audit|compare|tell|list|count|show (?:me|tools|git)|define \w+\W*$"
        r"|(?:calculate|compute) \d|analy[sz]e|recommend|suggest|propose|research|think|remind me"
        r"|brainstorm|give me|name (?:an?|one|the|two|three)|check (?:if|whether)"
        r"|find (?:all|every|where|which)|translate(?= ¶|.*: | \w+ (?:in)?to )|convert -?\d|say)\b"
        r"|write (?:me )?an? (?:\w+ )?(?:haiku|poem|limerick|joke)"
        r"|解释|什么|为什么|怎么|如何|哪|审查|审阅|评审|总结|列出|列一下|统计|数一|看[看下]|看一下"
        r"|查看|告诉我|想想|调研|介绍|比较|对比|分析|(?:计算|算一下) ?\d|用一句话"
        r"|简[单要](?:说|解释|介绍)|把 ?¶ ?翻译|翻译(?:一下)?[ :：¶]",
    ),
    (
        "tests",
        rf"(?:add|write|create) {_FEW}(?:tests?|(?<=a )suite)\b(?! (?:runner|mode|command))"
        r"(?!.*\b(?:and|then) (?:fix|implement|make))|(?:increase|improve|raise) .{0,30}coverage"
        rf"|{_OBJECT}(?:分别|各)?(?:添加|增加|编写|补|写|加)(?:(?!并)[^，。]){{0,24}}测试(?:用例)?"
        r"(?![一-鿿])(?!.*(?:修复|实现))",
    ),
    (
        "document",
        rf"{_OBJECT}(?:分别|各)?(?:写|编写|更新|补|添加|加|完善|修改|修正"
        rf"|改)(?:(?!并)[^，。]){{0,20}}{_ZH_PROSE}(?![功系接导生搜])"
        rf"|(?:[给为把将在] ?)?{_ZH_PROSE}(?![功系接导生搜])",
    ),
    (
        "refactoring",
        r"(?:refactor|rename|move|extract|split|simplify|tidy|clean|reformat|restructure|inline"
        r"|reorgani[sz]e|upgrade|rewrite|port|migrate|convert|replace|consolidate|deduplicate"
        r"|decouple|moderni[sz]e|optimi[sz]e|speed up|rebuild|break (?:up|it|the|our|this)"
        r"|re-?architect|sort the imports)\b|pull .{0,60}\bout\b|(?:cut|reduce|lower"
        r"|shrink) .{0,30}(?:memory|latency|time|size)\b|(?:remove|delete|drop"
        rf"|get rid of) {_FEW}(?:unused|dead|leftover|stray|duplicated?|commented|debug)\b"
        r"|add type (?:hints|annotations)|make .{0,40}\b(?:faster|as fast)\b"
        rf"|{_OBJECT}(?:重构|重命名|改名|拆|简化|提取|抽|迁移|迁到|重写|整理|移到|移动|优化|替换"
        r"|换成|改成用|改用|改造|移植|(?<!版本号)(?<!版本)升级)"
        r"|(?=.{0,40}(?:删[除掉]|去掉|移除)).{0,40}(?:未使用|没用|无用|多余)"
        r"|.{0,60}加上?类型(?:注解|标注|提示)",
    ),
    (
        "fix",
        r"(?:fix|repair|debug|correct|resolve|solve|patch|hotfix|stop(?= \S+ .*from)|track down)\b"
        r"|(?:make|get)\b.{0,80}\b(?:pass|passing|green)\b"
        rf"|{_OBJECT}(?:修复|修正|修一?下|修好|修掉|解决|排查)|让.{{0,20}}通过",
    ),
    (
        "other",
        r"(?:run|re-?run|execute|install|commit|push|deploy|restart|revert|roll ?back"
        r"|format|lint|copy|tag|zip|cd)\b(?!.*\b(?:fix|implement)\b)"
        rf"|(?:运行|执行|跑|安?装|提交|部署|重启|回滚)(?!.*修)|{_OBJECT}格式化|{_CHORE}",
    ),
    (
        "feature",
        r"(?:add|implement|create|write|build|support|introduce|extend|complete|develop|allow"
        r"|enable|disable|integrate|expose|set|change|update|make|remove|delete|increase|turn|let"
        r"|design|switch|cache|validate|send|return|print|log|alert|notify|put|lower|raise|show"
        r"|display|define|calculate|limit|store|handle|generate)\b(?! (?:is|are|does|fails)\b)"
        rf"|{_OBJECT}(?:添加|增加|实现|新增|编写|创建|加|写|做一|开发|搭建|构建|设计|建一|自研"
        r"|打造|对接|从[零头]|支持|接入|改[成为]|设[为置]|调[到整])",
    ),
)


def opening_kind(clause: str) -> GoalKind | None:
    text = without_preamble(clause)
    return next((kind for kind, opening in _OPENINGS if re.match(opening, text)), None)


def is_chore(clause: str) -> bool:
    return bool(re.match(_CHORE, without_preamble(clause)))


def without_preamble(text: str) -> str:
    return _PREAMBLE.sub("", text)
