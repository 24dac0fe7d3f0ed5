"""The cues of an emergency (L6). A goal must declare one: to mention one is not enough."""

import re

from woodox.agents.triage.openings import opening_kind
from woodox.agents.triage.words import found, sentences

_NO_HURRY = (
    r"(?:\bnot|n't|\bno|\bnothing|\bnon)[ -](?:\w+ ){0,2}(?:urgen|emergency|rush|hurry|asap)"
    r"|\blow priority|take your time|when(?:ever)? you (?:have|get|can)"
    r"|不[是太算很用]{0,2}(?:紧急|着急|急)|非紧急|别急|有空"
)
# After one of these, trouble is only supposed, remembered, or the subject of some feature.
_NOT_NOW = re.compile(
    r"\b(?:if|where|when(?:ever)?|whether|in case|unless|yesterday|last (?:night|week|month)"
    r"|simulat\w+|says?|saying|means?|detects?)\b.*|如果[^，]*|假如[^，]*|当[^前，]*时"
    r"|(?<![^，])[^，]*[^超小同及实临暂定，]时(?!间)|(?:昨天|上周|上个月|模拟).*"
)
# To build, test or describe something is no rescue, whatever trouble it deals with.
_NO_RESCUE = ("feature", "tests", "document")
_MINUTES = r"(?:(?:\d+|five|ten|fifteen|twenty|a few) min\w*|(?:half )?an hour)"
_DECLARED = (
    r"^\W*(?:urgent|emergency|hotfix|p0|sev[ -]?[01]|(?:prod\w* |live )?(?:incident|outage))"
    r"(?: ?[]:!,.—–：！，】]| -|$)|^\W*(?:urgent|emergency) (?:hot)?fix\b"
    r"|\b(?:this is|it's|it is|we have) (?:\w+ )?(?:urgent|emergency|p0|sev[ -]?[01])\W*(?:$|[,:])"
    r"|(?:^|\b(?:fix|need|please)\w* (?:\S+ ){0,4})urgently\b|\burgently need|\basap(?:[!.,:]|$)"
    r"|\bevery (?:minute|second) (?:counts|costs)"
    r"|\bdrop everything|\bstop the bleeding|\bneeds? a hotfix\b|\bhotfix needed"
    r"|^\W*(?:(?:很|非常|特别)?(?:紧急|加急|急+)(?:情况|事故|故障)?|(?:线上|生产)(?:故障|事故))"
    r"(?:\W|$)|(?:^|[，：请要需])紧急(?:修|处理|回滚|上线)|十万火急|火速"
    r"|(?:很|非常|情况|，)紧?急(?:\W|$)|止血|救急|救火|在线等"
)
_OUTAGE = (
    r"\b(?:prod(?:uction)?(?: \w+)?|(?:web)?site|checkout|payments?|api|service|server|app"
    r"|everything) (?:is|are|just went|has gone|has been) (?:\w+ly )?(?:down|on fire|offline)\b"
    r"(?! to)|\b(?:prod|production|site) down\b|\b(?:active|ongoing|major) (?:outage|incident)\b"
    r"|\b(?:incident|outage) in progress"
    r"|(?:线上|生产|全站|网站|服务)[^，。]{0,10}(?:挂了|崩了|宕机了?|瘫痪了?|炸了)(?:\W|$)"
)
# Haste that is asked of the agent. In "it crashes immediately", it is the program's.
_HASTE = (
    r"\b(?:fix|patch|revert|roll|restore|stop|get|bring|remove|rotate|disable|act|help|needs?"
    r"|needed)\b[^.,;]{0,50}\b(?:immediately|right away|at once|now|fast|quickly"
    r"|as soon as possible)(?= ?(?:[!.,;:]|$|please|before))"
    r"|(?:\wing|can't|cannot|down)\b[^.,;]{0,40}\bright now\b"
    r"|\b(?:hurry|no time (?:for|to))\b|^quick[,!:]|\b(?:quickest|fastest) (?:\w+ )?(?:fix|patch)"
    r"|\bwhichever is faster|\blosing (?:money|orders|sales|revenue|thousands|\$)|\bminutes ago\b"
    r"|!!|！！|\bhotfix (?:it|this|the|needed)\b|\b(?:(?:demo|launch|release|sale|deadline"
    rf"|go live)(?: \w+){{0,2}} in|we (?:only )?have) {_MINUTES}"
    r"|(?:^|[，。！；：请得要须需先 ])(?:马上|立刻|立即|快(?![速照递捷]))(?![就会])|赶紧|赶快|尽快"
    r"|越快越好|来不及|先(?:恢复|止损)|每分钟都|(?:分钟|半小时)(?:之?内|后|就)[^，。]{0,8}(?:演示"
    r"|发布|发版|上线|恢复|修|必须)"
)
_AT_STAKE = (
    r"\b(?:prod|production|live|outage|incident|critical|customers|checkout|payments|site|demo"
    r"|(?:all|every|no) (?:users?|requests?|orders?|one)|nobody|every(?:one|thing)"
    r"|users (?:are|can)|losing|data loss|leak(?:ed|ing)|exploit\w*|attack\w*|on-?call|page[rd]"
    r"|block(?:ing|ed)|(?:release|launch|sale) (?:is|starts|ends|goes|ships|in)"
    r"|just (?:shipped|deployed|released)|(?:last|latest|the) deploy|(?:key|secret|token|password"
    r"|credential)s? (?:was|were|got|is|are))"
    r"\b|线上|生产|客户(?!端)|所有|全部|用户|网站|全站|服务器|正在|损失|泄露|攻击|演示|发布|发版"
    r"|上线|事故|密钥|大促|支付|订单"
)
_HARM = (
    r"\b(?:down|broken?|crash\w*|fail\w*|errors?|bug|5\d\ds?|(?:ca|wo|is|are)n't|cannot|nobody"
    r"|no one|losing|leak\w+|exploit\w*|charg(?:ed|ing)|locked out|corrupt\w*|timing out"
    r"|stop(?:ped)?|red|flood|stuck|expired|exposed|public|deleting|wip\w+|fix|patch|revert"
    r"|roll (?:it )?back)\b"
    r"|挂|崩|宕|错|失败|无法|不能|不[了上开来到可]|超时|泄露|攻击|损失|扣|丢|修|回滚|恢复|白屏"
    r"|飙升|重启|误删|[打爆写]满|过期|卡死"
)


def emergency(request: str) -> str | None:
    if found(_NO_HURRY, request):
        return None
    present = [_NOT_NOW.sub("", part) for part in sentences(request)]
    if cue := next(filter(None, (found(_DECLARED, part) for part in present)), None):
        return f"'{cue}'"
    if opening_kind(request) in _NO_RESCUE:
        return None
    if cue := found(_OUTAGE, text := " ".join(present)):
        return f"'{cue}'"
    haste, stake = found(_HASTE, text), found(_AT_STAKE, text)
    return f"'{haste}', with '{stake}'" if haste and stake and found(_HARM, text) else None


def is_no_emergency(request: str) -> bool:
    is_trouble = found(f"{_AT_STAKE}|{_HARM}", request)
    return not is_trouble or bool(found(_NO_HURRY, request)) or opening_kind(request) in _NO_RESCUE
