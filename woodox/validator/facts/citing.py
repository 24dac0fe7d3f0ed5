"""The words with which an answer points at its evidence, and which the evidence cannot hold."""

import re

_NUMBERS = r"\d\d?(?:(?:,| and|, and| &) (?:passage )?\d\d?){0,5}"
_MATERIAL = (
    rf"(?:(?:passage|source|document)s? {_NUMBERS}"
    r"|(?:the |this |these |its )?(?:(?:given|provided|above|structured|available) ){0,3}"
    r"(?:passages?|context|text|article|information|documents?|docs|sources?|data|evidence)"
    r"(?: (?:given|provided|above))?)"
)
_TELLS = r"(?:state|say|mention|note|show|explain|indicate|suggest|report|emphasize|highlight)s?"
_CITATION = re.compile(
    rf"(?:based on|according to) {_MATERIAL}[,:] "
    rf"|\bas {_MATERIAL} {_TELLS}, "
    rf"|(?:^|(?<=[:,] )){_MATERIAL} (?:also )?{_TELLS} that "
    rf"|,? (?:according to|as (?:stated|mentioned|seen|described) in) {_MATERIAL}(?=[.,]|$)"
    rf"| ?[(\[] ?(?:see |from )?(?:passage|source|document)s? {_NUMBERS} ?[)\]]"
    r"|^(?:根据|据)(?:以上|上述|所?提供的|所?给的)?(?:资料|材料|文档|文章|信息|内容)(?:显示)?[，,]",
    re.IGNORECASE,
)


def uncited(sentence: str) -> str:
    return _CITATION.sub("", sentence).strip()
