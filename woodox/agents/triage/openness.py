"""The cues of an open problem (L4): a call for several tries, or for the best of them."""

import re

from woodox.agents.triage.words import found

_WAYS = (
    r"(?:approach(?:es)?|ways|strateg(?:y|ies)|designs|alternatives|options|ideas|algorithms"
    r"|techniques|solutions|implementations|heuristics|hypotheses|variants|architectures|directions"
    r"|methods|schemes|candidates|theories|angles|versions|things|models)"
)
_SEVERAL = r"(?:several|a few|a couple|multiple|different|various|some|competing|two|three|four|\d)"
_ZH_WAYS = r"(?:方案|方法|思路|办法|策略|算法|做法|方式|设计|方向|假设|实现|架构)"
_TRY_SEVERAL = (
    r"\b(?:try|explore|experiment with|prototype|brainstorm|come up with|propose|evaluate|weigh"
    r"|benchmark|investigate|compare|consider|sketch|test(?= .*hypotheses))\b"
    rf"(?: \w+){{0,3}} {_SEVERAL}(?: \S+){{0,3}} {_WAYS}\b|\b(?:explore|weigh|brainstorm|evaluate"
    r"|compare) (?:the |our )?(?:options|alternatives|ways|approaches|ideas|designs)\b"
    r"|\b(?:and|then) (?:keep|pick|choose|recommend|go with|use|switch to|adopt) (?:whichever"
    r"|the (?:best|fastest|winner|one that \w+ best))\b(?! \w+ (?:for|from|of) )"
    r"|\bopen[- ]ended\b(?! \w)|\bopen (?:question|problem)\W|\bopen to (?:any|ideas|suggestions)"
    r"|\bsee (?:what|which(?: one)?) works|\bsee how (?:far|fast|low) you\b|\bno (?:obvious|clear"
    r"|single) (?:right )?(?:answer|way|fix)"
    r"|(?:试|探索|比较|对比|提出|评估|想|给出|调研|设计)[^，。]{0,8}(?:[几多两三][种个套]|不同"
    rf"|各种)[^，。]{{0,10}}{_ZH_WAYS}|多(?:尝?试|做)(?:几|一些)|(?:不同|多个)(?:角度|方向)|多试试"
    r"|没有标准答案|几[个种]思路|(?:保留|留下|选出?|挑出?|采用"
    r"|取)[^，。]{0,8}最[好优佳快合][^，。]{0,3}(?:那|一[个种]|方案|\W|$)|头脑风暴"
    r"|开放(?:性|式)?的?问题|择优|(?:方案|思路|方法)不限"
)
# "Make the loader try several strategies" describes a feature, not how to go about it.
_THE_PROGRAM_TRIES = (
    r"\b(?:(?:make|let|have) (?:it|the(?: \w+){1,2})|(?<!you )(?<!we )(?:should|must)|that will) "
    r"(?:try|compare|evaluate)\b[^.;]*|\b(?:add|write|implement)\b[^.;,:]* (?:to|that) (?:try"
    r"|compare)[^.;]*"
    r"|(?:让|自动|依次)[^，。]{0,8}尝试[^。；]*"
)
_SEEK_THE_BEST = (
    r"\b(?:best|better|fastest|cleanest|most \w+|right|optimal) (?:\w+ ){0,2}(?:way|approach"
    r"|strategy|design|architecture|algorithm|scheme|structure)\b(?! to (?:run|install|start|call"
    r"|use|test|build)\b)|\bhow (?:should|could|might|can) we\b|\bshould we\b[^.?]*\bor\b"
    r"|\btrade-?offs (?:of|between)\b|\bas (?:fast|small|low|accurate|efficient) as (?:possible"
    r"|you can|it can)|\b(?:find|figure out|think of) (?:a way|ways|how) to (?:make|speed|reduce"
    r"|cut|improve|shrink)|\b(?:nobody|no one) knows (?:why|how|what)|\bour options\b"
    r"|\bdon't (?:mind|care) how\b|\bis it worth\b|\b(?:several|many) (?:\w+ )?(?:causes|angles"
    r"|explanations)\b|\bpros and cons\b|\bany (?:approach|technique|method) is\b"
    r"|\bwhatever (?:approach|works best)|\b(?:not sure|no idea|don't know) (?:which"
    r"|what) (?:\w+ )?(?:approach|design|would|will|works)|\b(?:many|several) (?:possible )?"
    r"(?:ways|approaches) to\b|\b(?:design|find|invent) a better\b|(?:^|[.;:] )(?:explore"
    r"|experiment|research) (?:how|and|ways|with|whether|what)\b"
    rf"|(?:最[好佳优]|更好|最合适)的?[^，。]{{0,6}}{_ZH_WAYS}|[该应](?:该)?(?:怎么|如何"
    r"|怎样)(?:设计|改进|优化|选)|有什么(?:好的?)?(?:办法|思路)|有没有(?:什么|更好的)?(?:办法"
    r"|思路)|想办法|权衡|尽可能[地的]?(?:快|提|降|减)|哪[种个][^，。]{0,6}[更最](?:好|合适"
    r"|适合)|怎[么样][^，。]{0,10}最(?:好|合理|合适)|该不该|优缺点|利弊|值不值得|什么方案"
    r"|如何(?:提高|提升|降低)|还是[^，。]{0,20}更(?:好|合适|适合)"
    r"|(?:探索|调研|研究)一?下?(?:有哪些|如何|怎[么样])"
)
_PLAIN_ORDER = (
    r"^\W*(?:please )?(?:add|fix|write|implement|rename|replace|update|document|explain|where)\b"
    r"|^(?:请|帮我)?(?:[给把]|添加|增加|新增|修复|实现|写|解释)"
)
# Families of weak signs, which tell only together.
_SEARCHING = (
    r"\b(?:try(?! ?/| to\b| block| again)|experiment|explore|prototype|research|brainstorm|invent"
    r"|think (?:through|about|of)|evaluate|investigate)\b|尝试|试试|试一|都试|探索|研究|调研|想想"
    r"|对比|实验|评估",
    r"\b(?:(?:don't|do not) know|not sure|unsure|unclear|can't decide|no (?:\w+ )?idea|somehow"
    r"|stuck at|how far|what (?:could|can) (?:we|be))\b|不确定|不知道|不清楚|没想好|拿不准|都行"
    r"|不限|上不去|怎[么样](?:做|才)",
)
_AIMING = (
    r"\b(?:approaches|strategies|alternatives|ideas|techniques|designs|candidates|ways"
    r"|possibilities|something else)\b|方案|思路|办法|做法|可能性",
    r"\b(?:best|better|smarter|cleanest|recommend|winner|most promising|which fits)\b"
    r"|最[好佳优]|更[好快省易优]|比较(?:好|合理|合适)",
    r"\b(?:faster|speed up|optimi[sz]e|improve|reduce|too slow|accuracy|latency|throughput|redesign"
    r"|less \w+)\b|优化|太慢|提升|提高|降低|改进|准确率|延迟|性能|省内存",
)


def several_tries(request: str) -> str | None:
    text = re.sub(_THE_PROGRAM_TRIES, "", request)
    return (cue := found(_TRY_SEVERAL, text)) and f"'{cue}'"


def search_for_the_best(request: str) -> str | None:
    # Over many lines, such words meet by chance. A plain order says already what is to be done.
    if "\n" in request or found(_PLAIN_ORDER, request):
        return None
    if cue := found(_SEEK_THE_BEST, request):
        return f"'{cue}'"
    text = re.sub(_THE_PROGRAM_TRIES, "", request)
    signs = [f"'{cue}'" for sign in (*_SEARCHING, *_AIMING) if (cue := found(sign, text))]
    enough = 2 if found("|".join(_SEARCHING), text) else 3
    return ", with ".join(signs[:2]) if len(signs) >= enough else None


def is_prescribed(request: str) -> bool:
    return bool(found(_THE_PROGRAM_TRIES, request))
