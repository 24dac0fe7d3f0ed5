"""Words brought to one form, so that `isAuthenticated`, "signed in" and 已登录 are one thing."""

import re

from woodox.validator.reasoning.numerals import FIGURE

NOT = "not"
# A lemma, and the ways to write it. A lemma after "not " is its opposite.
_SYNONYMS = {
    "login": r"(?:log|logg(?:ed|ing)|sign(?:ed|ing)?)[- ]?(?:in(?:to)?|on)|authenticat(?:ed?|ion)"
    r"|authed|登[录入陆]",
    "not login": r"(?:log|logged|sign(?:ed)?)[- ]?(?:out|off)|unauthenticated|anonymous"
    r"|退出登录|登出",
    "register": r"sign(?:ed)?[- ]?up|regist(?:er(?:ed)?|ration)|create an account|注册",
    "pay": r"pa(?:y|id|yment)|支付|付款|付费",
    "verify": r"verif(?:y|ied|ication)|验证|认证",
    "subscribe": r"subscribed?|订阅",
    "accept": r"accept(?:ed)?|agreed?(?: to)?|同意|接受",
    "not pay": r"unpaid|待支付|待付款",
    "not verify": r"unverified",
    "not subscribe": r"unsubscribed",
    "not enable": r"disabled?|inactive|deactivated?|(?:turn(?:ed)? )?off|关闭|禁用|停用",
    "enable": r"enabled?|active|activated?|turn(?:ed)? on|on(?=\W*$)|开启|启用|打开|激活",
    "not complete": r"incomplete|unfinished",
    "complete": r"completed?|finish(?:ed)?|done|succeeded|完成|完毕|结束",
    "underway": r"running|in progress|under ?way|ongoing|进行中|运行中",
    "fail": r"failed|失败",
    "backup": r"back(?:ed|ing)?[- ]?up|备份",
    "export": r"导出",
    "import": r"导入",
    "deploy": r"deployment|部署",
    "migrate": r"migration|迁移",
    "install": r"installation|安装",
    "upload": r"上传",
    "upgrade": r"升级[到为至]?",
    "send": r"sent|发送",
    "run": r"ran|re-?run|redo|execute|perform|运行|执行|进行|做",
    "start": r"begin|restart|开始|启动",
    "email": r"e-mail|email address|邮箱",
    "phone": r"phone number|手机号?",
    "password": r"密码",
    "account": r"账[户号]|帐[户号]",
    "cart": r"shopping cart|basket|购物车",
    "item": r"products?|商品|物品",
    "balance": r"余额",
    "order": r"订单",
    "price": r"pricing|价格",
    "language": r"语言",
    "name": r"名字|姓名",
    "plan": r"tier|subscription|membership|套餐",
    "free": r"免费版?",
    "basic": r"基础版?",
    "pro": r"professional|专业版?",
    "premium": r"高级版",
    "enterprise": r"企业版",
    "admin": r"administrator|管理员",
    "pending": r"being processed|处理中|待处理",
    "ship": r"shipped|发货",
    "deliver": r"送达",
    "cancel": r"cancell?ed|取消",
    "user": r"member|customer|用户|会员",
    "task": r"jobs?|任务",
    "you": r"your|you're|you've|[你您]",
    "i": r"we|我们?",
    "0": r"empty|空的?",
    NOT: r"no|never|cannot|\w{1,6}n't|尚未|没有|[未没不]",
    "": r"当前|目前|现在|已经|成功|状态|处于|仍然|一共|总共|数量|是否|使用|重新|再次|一下|一次",
}
_FILLER = re.compile(
    r"an?|the|is|are|am|was|were|be|been|ha(?:s|ve|d)|do(?:es)?|did|there|currently|current|already"
    r"|still|yet|now|just|successfully|again|first|right|status|state|flag|s|ve|m|re|ll"
    r"|[的了是为已在有还仍里中件个共先再该被元]"
)
_OPPOSITES_FIRST = sorted(_SYNONYMS, key=lambda lemma: not lemma.startswith("not "))
_TOKEN = re.compile(
    "|".join(rf"((?:{_SYNONYMS[lemma]})(?!(?<=[a-z])[a-z]))" for lemma in _OPPOSITES_FIRST)
    + rf"|(?:(?<!\w)-)?{FIGURE}(?![a-z])|[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")
_KNOWN = {_ENDING.sub("", lemma): lemma for lemma in _SYNONYMS}


def lemmas(text: str) -> list[str]:
    """The words that carry meaning, in order."""
    spaced = _CAMEL_HUMP.sub(" ", text).replace("_", " ").replace("’", "'").lower()
    found = []
    for token in _TOKEN.finditer(spaced):
        if token.lastindex:
            found += _OPPOSITES_FIRST[token.lastindex - 1].split()
        elif not _FILLER.fullmatch(token[0]):
            found.append(token[0] if token[0][0].isdigit() else _stem(token[0]))
    return found


def lemma_set(text: str) -> frozenset[str]:
    return frozenset(lemmas(text))


def _stem(word: str) -> str:
    stem = _ENDING.sub("", re.sub(r"(?<=[a-z]{2})ie[sd]$", "y", word))
    return _KNOWN.get(stem) or re.sub(r"([bgmnpt])\1$", r"\1", stem)
