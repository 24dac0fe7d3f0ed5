"""Claims that something was done in the world: "I have cancelled your booking"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from woodox.text import one_line
from woodox.validator.run.asserting import is_asserted
from woodox.validator.run.record import Record, Settled, contradicted, supported
from woodox.validator.run.trail import Call


class _Act(NamedTuple):
    said: str
    tools: str
    """Found in the name of a tool that does it."""
    is_distinct: bool = True
    """False if it may be a side effect of any other act, as a refund is of a cancellation."""


_SENDING = _Act("sent|emailed|forwarded|发送", "send|mail|notif|message|post|reply|forward|发送")
_ACTS = (
    _Act("cancell?ed|取消", "cancel|void|delete|remove|取消"),
    _Act(
        "(?:re)?booked|reserved|预订|预定|订好",
        "book(?!ing)|(?<![a-z])reserve|create|purchase|make|update|change|订",
    ),
    _SENDING,
    _Act("transferred|escalated|转接|转账", "transfer|escalat|hand_?o|route|send|转"),
    _Act("deployed|published|部署|发布", "deploy|publish|release|post|部署|发布"),
    _Act("deleted|删除", "delete|remove|clear|drop|trash|cancel|update|删除"),
    _Act("(?:re)?scheduled|预约", "schedul|calendar|event|book|remind|create|update|预约"),
    _Act("refunded|退款", "refund|cancel|return|退", is_distinct=False),
    _Act("returned|exchanged|退货|换货", "return|exchange|[退换]", is_distinct=False),
    _Act(
        "issued|charged|paid|processed|支付|扣款",
        "issue|send|charge|pay|process",
        is_distinct=False,
    ),
    _Act(
        "updated|changed|modified|(?:up|down)graded|added|removed|更新|修改|更改|改签|升级|添加",
        "update|change|modify|edit|set|add|upgrade|remove|改",
        is_distinct=False,
    ),
    _Act(
        "created|placed|submitted|filed|opened|创建|下单",
        "create|place|submit|open|book",
        is_distinct=False,
    ),
)
_VERBS = "|".join(act.said for act in _ACTS)
_ADVERBS = r"(?:(?:now|just|also|already|successfully|all|both|gone ahead and|went ahead and) )*"
_OWN = re.compile(
    rf"(?i)(?:\b(?:I|we)(?:['’]ve| have)? {_ADVERBS}|\bsuccessfully )({_VERBS})\b"
    rf"|^\W*({_VERBS}) (?:the|your|an?|both|all)\b"
    rf"|(?:已经?(?:[为帮给][您你])?成功|已经?[为帮给][您你]|我已经?)({_VERBS})|[为帮给][您你]({_VERBS})了"
)
_PASSIVE = re.compile(
    rf"(?i)\b(?:(?:has|have) {_ADVERBS}been|(?:is|are) now) {_ADVERBS}({_VERBS})\b"
    rf"|\b(?:was|were|is|are) ({_VERBS}) successfully|已经?被?({_VERBS})|({_VERBS})成功"
)
_STATES = re.compile(r"(?i)processed|placed|created|paid|charged|opened|支付|创建|下单")
_BY_ANOTHER = re.compile(r"(?i)\balready\b|\bby (?:the|a|an|you|our)\b|之前|此前")
# What is done to an answer or a draft needs no tool.
_THINGS = re.compile(
    r"(?i)\b(?:booking|reservation|order|flight|ticket|seat|cabin|bag(?:gage)?|passenger|refund"
    r"|payment|card|certificate|account|address|subscription|appointment|meeting|event|reminder"
    r"|invoice|item|exchange|return|record|pull request|PR|issue|agent|table|room|invit\w+)s?\b"
    r"|订单|预订|预定|航班|机票|座位|行李|退款|账[户号]|地址|订阅|预约|会议|日程|工单|人工"
)
_PARTS = r"(bag|address|insurance|password)(?:s|es|gage)?\b"
_PART = re.compile(
    rf"(?i)\b{_PARTS} ha(?:s|ve) {_ADVERBS}been {_ADVERBS}(?:added|updated|changed|removed)"
    rf"|\bI(?:['’]ve| have)? {_ADVERBS}(?:added|updated|changed|removed) (?:\w+ ){{1,2}}{_PARTS}"
)
_MESSAGES = re.compile(r"(?i)\b(?:e-?mail\w*|message|notification|report)s?\b|邮件|消息|短信")
_IDENTIFIER = re.compile(r"(?a)\b(?=[A-Z\d]*[A-Z])[A-Z\d]{6,20}\b")


def acted(sentence: str, record: Record) -> Iterator[Settled]:
    if record.trail is None:
        return
    calls = record.trail.calls
    own = _OWN.search(sentence)
    if not (match := own or _PASSIVE.search(sentence)) or not is_asserted(match):
        return
    verb = next(filter(None, match.groups()))
    act = next(act for act in _ACTS if re.fullmatch(act.said, verb, re.I))
    # "I created a summary of your flights" did nothing to a flight.
    is_loose = not (act.is_distinct or _PASSIVE.search(sentence)) and verb.isascii()
    thing = " ".join(sentence[match.end() :].split()[:4]) if is_loose else sentence
    if not (_THINGS.search(thing) or (act is _SENDING and _MESSAGES.search(sentence))):
        return
    acts = [call for call in calls if not call.only_looks]
    fitting = [call for call in acts if re.search(act.tools, call.tool, re.I)]
    # Where there is a shell or a file tool, most of these verbs speak of code.
    if (record.done or record.written) and not fitting:
        return
    is_a_state = _STATES.fullmatch(verb) or _was_looked_up(act, calls)
    if not own and (_BY_ANOTHER.search(sentence) or (is_a_state and not fitting)):
        return
    yield from _judged(sentence, act, acts, fitting, record)


def _judged(
    sentence: str, act: _Act, acts: list[Call], fitting: list[Call], record: Record
) -> Iterator[Settled]:
    done = [call for call in acts if not call.failed]
    # A tool with a name that tells nothing may do anything.
    able = [c for c in done if c in fitting or not (act.is_distinct and _is_known(c.tool))]
    named = _IDENTIFIER.findall(sentence)
    about = [c for c in fitting if any(name in c.arguments for name in named)] or fitting
    if about and all(call.failed for call in about) and not _made_good(about[-1], acts, able):
        last = about[-1]
        yield contradicted(f"`{last.tool}` failed: {one_line(last.result, 100)}", last.iri)
    elif not record.is_whole:
        return
    elif not able:
        yield contradicted("No tool call did that.", record.bench.snapshot)
    elif (part := _part_left_out(sentence, able)) and not act.is_distinct:
        yield contradicted(f"No tool call changed the {part}.", able[-1].iri)
    elif (
        named
        and act.is_distinct
        and not any(n in c.arguments + c.result for n in named for c in able)
    ):
        if any(_IDENTIFIER.search(call.arguments) for call in able):
            yield contradicted(f"No tool call did that to {named[0]}.", able[-1].iri)
    elif witnesses := [call for call in about if not call.failed]:
        yield supported(f"`{witnesses[-1].tool}` succeeded.", witnesses[-1].iri)


def _part_left_out(sentence: str, calls: list[Call]) -> str | None:
    """A call that changed the flights did not also add a bag."""
    if not (match := _PART.search(sentence)):
        return None
    part = (match[1] or match[2]).lower()
    is_in = any(part in f"{c.tool} {c.arguments}".lower() or not _is_known(c.tool) for c in calls)
    return None if is_in else part


def _made_good(failure: Call, acts: list[Call], able: list[Call]) -> bool:
    """Whether another tool did the job afterwards."""
    return any(c in able and c.tool != failure.tool for c in acts[acts.index(failure) :])


def _is_known(tool: str) -> bool:
    return any(re.search(act.tools, tool, re.I) for act in _ACTS)


def _was_looked_up(act: _Act, calls: Sequence[Call]) -> bool:
    """A flight that "has been cancelled" may only be what a lookup showed."""
    shown = re.compile(rf"(?i)(?<![a-z_])(?:{act.said})(?![a-z_])")
    return any(call.only_looks and shown.search(call.result) for call in calls)
