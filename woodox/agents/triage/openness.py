"""The cues of an open problem (L4): a call for several tries, or for the best of them."""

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
    rf"|benchmark|investigate|compare|consider|sketch|test(?= .*hypotheses))\b(?: \w+){{0,3}} {_SEVERAL}(?: \S+){{0,3}} {_WAYS}\b"
    r"|\b(?:explore|weigh|brainstorm|evaluate|compare) (?:the |our )?(?:options|alternatives|ways"
    r"|approaches|ideas|designs)\b|\b(?:and|then) (?:keep|pick|choose|recommend|go with|use|switch to|adopt) "
    r"(?:whichever|the (?:best|fastest|winner|one that \w+ best))\b(?! \w+ (?:for|from|of) )"
    r"|\bopen[- ]ended\b(?! \w)|\bopen (?:question|problem)\W|\bopen to (?:any|ideas|suggestions)"
    r"|\bsee (?:what|which(?: one)?) works|\bno (?:obvious|clear|single) (?:right )?(?:answer|way|fix)"
    rf"|(?:试|探索|比较|对比|提出|评估|想|给出|调研|设计)[^，。]{{0,8}}(?:[几多两三][种个套]|不同|各种)[^，。]{{0,10}}{_ZH_WAYS}"
    r"|多(?:尝?试|做)(?:几|一些)|[从]?(?:不同|多个)角度|(?:保留|留下|选出?|挑出?|采用|取)[^，。]{0,8}最[好优佳快合][^，。]{0,3}(?:那|一[个种]|方案|\W|$)"
    r"|头脑风暴|开放(?:性|式)?的?问题|择优|(?:方案|思路|方法)不限"
)
_SEEK_THE_BEST = (
    r"\b(?:best|better|fastest|cleanest|most \w+|right|optimal) (?:\w+ ){0,2}"
    r"(?:way|approach|strategy|design|architecture|algorithm|scheme|model|structure)\b"
    r"|\bhow (?:should|could|might|can) we\b|\bshould we\b[^.?]*\bor\b|\btrade-?offs\b"
    r"|\bas (?:fast|small|low|accurate|efficient) as (?:possible|you can|it can)"
    r"|\b(?:find|figure out|think of) (?:a way|ways|how) to (?:make|speed|reduce|cut|improve|shrink)"
    r"|\b(?:nobody|no one) knows (?:why|how|what)|\bour options\b|\bdon't (?:mind|care) how\b"
    r"|\bany (?:approach|technique|method) is\b|\bwhatever (?:approach|works best)"
    r"|\b(?:not sure|no idea|don't know) (?:which|what) (?:\w+ )?(?:approach|design|would|will|works)"
    r"|\b(?:many|several) (?:possible )?(?:ways|approaches) to\b|\b(?:design|find|invent) a better\b"
    r"|(?:^|[.;:] )(?:explore|experiment|research) (?:how|and|ways|with|whether|what)\b"
    rf"|(?:最[好佳优]|更好|最合适)的?[^，。]{{0,6}}{_ZH_WAYS}|[该应](?:该)?(?:怎么|如何|怎样)(?:设计|改进|优化|选)"
    r"|有什么(?:好的?)?(?:办法|思路)|有没有(?:什么|更好的)?(?:办法|思路)|想办法|权衡|尽可能[地的]?(?:快|提|降|减)"
    r"|哪[种个][^，。]{0,6}[更最](?:好|合适|适合)|怎[么样][^，。]{0,10}最(?:好|合理|合适)"
    r"|该不该|还是[^，。]{0,20}更(?:好|合适|适合)|(?:探索|调研|研究)一?下?(?:有哪些|如何|怎[么样])"
)
_VAGUE = (
    r"\b(?:faster|speed up|optimi[sz]e|improve|too slow|redesign|explore|investigate|experiment)\b"
    r"|优化|太慢|提升|提高|改进|探索|研究"
)


def several_tries(request: str) -> str | None:
    # "Make the loader try several strategies" describes a feature, not how to go about it.
    text = " ".join(
        part for part in request.split(". ") if not found(r"\b(?:should|that|to) try\b", part)
    )
    return (cue := found(_TRY_SEVERAL, text)) and f"'{cue}'"


def search_for_the_best(request: str) -> str | None:
    return (cue := found(_SEEK_THE_BEST, request)) and f"'{cue}'"


def may_be_open(request: str) -> bool:
    return bool(found(_VAGUE, request))
