"""The cues of a large job, whose parts are projects themselves (L5)."""

import re

from woodox.agents.triage.words import found, longest_list

_ENOUGH = 3
_UNDERTAKE = (
    r"\b(?:(?:we|i) (?:want|need)|make|grow|build|create|develop|design|implement|write|rewrite"
    r"|rebuild|port|migrate|re-?architect|split|break|turn|convert|moderni[sz]e|replace|overhaul"
    r"|launch|deliver|stand up|take|move)\b"
    r"|搭建|构建|开发|实现|设计|重写|重构|重建|迁移|拆|打造|改造|做|建|自研|移植|写一"
)
# "Add a filter, a chart and an export to the billing system" names a system, but builds none.
_ADDS_TO = (
    r"^\W*(?:please )?(?:add|fix|update|write (?:\w+ ){0,3}(?:tests|docs|guide))\b|^修复"
    r"|^给[^，：]{0,20}[加补写]"
)
_MAKES_A_PIECE = (
    r"^[^,:]{0,20}\ban? (?:(?!with|for|to)[\w-]+ ){0,3}(?:small|simple|tiny|toy|basic|table|form"
    r"|page|endpoint|class|function|script|module|flow|command|report|schema|test)\b"
    r"|^[^，：]{0,6}一[个张][^，：]{0,10}(?:简单|简易|表|页面|接口|类(?!似)|函数|脚本|功能)"
)
_SYSTEM = (
    r"\b(?:platform|monolith|monorepo|saas|product|marketplace|ecosystem|suite|compiler|erp|crm"
    r"|toolchain|operating system|microservices|system|engine|database|language|stack|codebase"
    r"|application|framework|company|clone|alternative|competitor|app|browser)\b|平台|单体|系统"
    r"|编译器|微服务|引擎|产品|商城|数据库|语言|工具链|代码库|中台|社区|云服务|老项目"
)
_WHOLE = (
    r"\b(?:entire|whole|complete|full(?:-\w+)?|from scratch|from nothing|rebuild"
    r"|from the ground up|end[- ]to[- ]end|multi-tenant|distributed|production-(?:grade|ready)"
    r"|legacy|\d+k[- ]lines?|months?)\b"
    r"|自研|从零|从头|完整|整个|整套|一套|全套|全部|全面|整体|分布式|多租户|万行"
)
_NEW_PRODUCT = (
    r"\b(?:build|create|develop|design|implement|want|launch|into) (?:me |us )?an? "
    r"(?:[\w-]+ ){0,4}(?:platform|saas|clone|alternative|competitor|marketplace|store"
    r"|streaming service|(?:game|search) engine|browser|product|stack|suite|management system"
    r"|operating system|language|network)\b(?! (?:page|list|card|detail|filter|picker|selector"
    r"|switcher|trace|extension))"
    r"|(?:做|建|开发|打造|实现|自研|改造成)[^，。：]{0,14}"
    r"(?:平台|中台|商城|社区|管理系统|操作系统|数据库|语言|云服务|引擎)(?:[，：]|$)"
)
_PROJECT = re.compile(
    r"\b(?:back-?end|front-?end|(?:mobile|web|ios|android|desktop) (?:app|client|ui)|admin"
    r"|dashboard|pipeline|sdk|gateway|portal|storefront|infrastructure|billing|payment|analytics"
    r"|warehouse|\w+ (?:service|engine|system|server|layer)|compiler|debugger|package manager"
    r"|standard library|type checker|vm|runtime|planner|replication|deployment|monitoring|ci/cd"
    r"|console|ios|android|registry|scheduler|editor|subscription|recommendation|cli|api|search"
    r"|auth\w*|notification|services)(?=s?\b)"
    r"|后端|前端|(?:移动|客户|用户|商家|管理)端|小程序|后台|网关|支付|计费|监控|部署|数据仓库"
    r"|流水线|标准库|调试器|包管理|虚拟机|控制台|推荐|搜索|物流|订单|[一-鿿]{2}(?:服务|系统|引擎"
    r"|中心|体系|平台)"
)
_SAID_LARGE = (
    r"\b(?:each|every)\b[^.]{0,50}\b(?:project (?:of|in) its|its own (?:sub-?)?project"
    r"|(?:is|as) a (?:\w+ )?project)|\bsub-?projects\b|\bsubsystem by subsystem"
    r"|\bmonolith\b[^.]{0,40}\b(?:in)?to\b[^.]{0,30}services"
    r"|每[^，。]{0,12}(?:都是|作为|都算)[^，。]{0,10}项目|子项目|单体[^。]{0,20}(?:拆|迁移"
    r"|改造)[^。]{0,30}服务"
)


def projects(request: str) -> str | None:
    if not found(_UNDERTAKE, request) or is_a_piece(request):
        return None
    if cue := found(_SAID_LARGE, request):
        return f"'{cue}'"
    system, whole = found(_SYSTEM, request), found(_WHOLE, request)
    named, listed = len(set(_PROJECT.findall(request))), longest_list(request)
    is_new = bool(found(_NEW_PRODUCT, request))
    signs = bool(system) + bool(whole) + is_new + (named >= 2) + (named >= 4) + (listed >= 5)
    if listed >= _ENOUGH and signs >= _ENOUGH:
        return f"'{system or whole or 'build'}', with {listed} large parts"
    return None


def is_a_piece(request: str) -> bool:
    return bool(found(f"{_ADDS_TO}|{_MAKES_A_PIECE}", request))
