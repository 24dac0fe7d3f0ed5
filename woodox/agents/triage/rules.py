"""Cheap rules for a goal's kind and level, in English and Chinese. None means they cannot tell."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from woodox.ontology.nodes import GoalKind, Level

_POLITE = re.compile(
    r"^(?:\W|please\b|(?:can|could|would|will) you\b|i (?:want|need) you to\b|请|帮我)+"
)
_PROSE = (
    r"(?:readme|docs?\b|documentation|docstrings?|comments?\b|changelog|typos?\b|\S+\.(?:md|rst)\b)"
)
_ARTICLES = r"(?:(?:a|an|the|some|all|missing|short|new|our)\s+)*"
_OPENINGS: tuple[tuple[GoalKind, str], ...] = (
    (
        "question",
        r"(?:what|why|how|when|where|which|who|is|are|does|did|should|explain|describe|summari[sz]e"
        r"|review|compare|tell|list|count|translate|say|hi|hello)\b|解释|什么|为什么|怎么|如何|审查|总结|你好",
    ),
    (
        "document",
        rf"document\b|(?:write|update|add|improve|fix|create|edit|correct)\s+{_ARTICLES}{_PROSE}"
        r"|.{0,8}(?:文档|注释)",
    ),
    (
        "tests",
        rf"(?:add|write|create)\s+{_ARTICLES}(?:(?:more|unit|regression)\s+)*tests?\b"
        r"(?!.*\b(?:fix|implement|make))|(?:添加|编写|补充).{0,12}测试$",
    ),
    (
        "refactoring",
        r"(?:refactor|rename|move|extract|split|simplify|tidy|clean|reformat|restructure|inline)\b"
        r"|重构|重命名|拆分|简化",
    ),
    (
        "fix",
        r"(?:fix|repair|debug|correct|resolve)\b|(?:make|get)\b.{0,80}\b(?:pass|passing|green)\b"
        r"|修复|修正|解决|让.{0,20}通过",
    ),
    (
        "feature",
        r"(?:add|implement|create|write|build|support|introduce|extend|complete)\b"
        r"|添加|增加|实现|新增|编写|创建",
    ),
)
_FAULT = re.compile(
    r"\b(?:fix|bug|crash(?:es)?|broken|fails?|failing|wrong|traceback)\b|报错|错误|崩溃|修复"
)
_WISH = re.compile(r"\b(?:should|must|needs? to)\b|^(?:change|update|make)\b|应该|应当")
_THEN_FIX = re.compile(r"(?:\band|\bthen|[.?!,;])\s+(?:please\s+)?(?:fix|repair)\b|并修复")
_GENERAL = re.compile(r"\d\s*[-+*/×^]\s*\d|\bcapital of\b|^(?:hi|hello|say|translate)\b|^你好")
_THIS_WORKSPACE = re.compile(
    r"\b(?:this|these|our|here|repo|repository|project|codebase|workspace|files?|folder|tests?"
    r"|code|function|module|class|review)\b|\w\.\w|\w_\w|\w\(|`|这个|项目|代码|文件|函数"
)
_SIMPLE_JOB_CHARACTERS = 160


def kind_of(goal: str) -> GoalKind | None:
    text = _POLITE.sub("", goal[:4000].lower())
    kind = next((kind for kind, opening in _OPENINGS if re.match(opening, text)), None)
    if kind in (None, "question") and _THEN_FIX.search(text):
        return "fix"
    if kind is None and text.rstrip().endswith(("?", "？")):
        return "question"
    if kind is None and _FAULT.search(text):
        return "fix"
    return kind or ("feature" if _WISH.search(text) else None)


def level_of(
    goal: str, kind: GoalKind, files: Sequence[str], *, has_checks: bool, has_tools: bool
) -> Level | None:
    text = goal.lower()
    if kind == "question":
        words = set(re.findall(r"\w+", text))
        names_a_file = any(PurePosixPath(path).stem.lower() in words for path in files)
        if (
            has_checks
            or has_tools
            or names_a_file
            or _THIS_WORKSPACE.search(re.sub(r"\d\.\d", "", text))
        ):
            return "L1"
        return "L0" if not files or _GENERAL.search(text) else None
    is_short = len(goal) <= _SIMPLE_JOB_CHARACTERS and "\n" not in goal.strip()
    return "L1" if is_short and (has_checks or kind in ("fix", "document", "other")) else "L2"
