"""What a goal's words say about the tests that were red at the start."""

import re

_WANTS_ALL_GREEN = re.compile(
    r"\b(?:all|every)(?: of)?(?: the)?(?: (?:existing|unit|failing|red))? tests?\b"
    r"|\b(?:make|get) (?:the )?(?:tests|(?:test )?suite)\b"
    r"|\bfix (?:the )?(?:failing |broken |red )?tests\b|所有测试|全部测试",
    re.IGNORECASE,
)
_ABOUT_A_RED_TEST = re.compile(
    r"(?i)\b(?:failing|broken|red) tests?\b|\btests? (?:is |are )?fail|\b(?:fix|make) the test\b"
    r"|失败的测试|测试失败"
)
_ABOUT_TESTS = re.compile(r"(?i)\b(?:tests?|failing|fails|suite)\b|测试")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}")
_EVERYDAY = {
    *("test", "tests", "the", "and", "for", "with", "that"),
    *("add", "fix", "src", "lib", "not"),
}


def demands(goal: str, test: str) -> bool:
    """True if it names this test, or asks for all of them to pass."""
    name = _own_name(test)
    is_named = name.lower().startswith("test") and re.search(rf"\b{re.escape(name)}\b", goal)
    return bool(is_named or _WANTS_ALL_GREEN.search(goal))


def is_about_a_red_test(goal: str) -> bool:
    return bool(_ABOUT_A_RED_TEST.search(goal))


def tests_its_subject(goal: str, test: str, code: str) -> bool:
    """True if the test is named for a function that the goal names and `code` calls or defines."""
    name = _snake_case(_own_name(test))
    # The first word is the goal's verb, as in "Add mul".
    words = re.findall(r"[A-Za-z_]\w{2,}", goal)[1:]
    return any(
        _snake_case(word) in name and re.search(rf"\b{word}\(", code)
        for word in words
        if word.lower() != "test"
    )


def may_concern(goal: str, test: str, paths: list[str]) -> bool:
    about = _words(" ".join([goal, *(path.rpartition(".")[0] for path in paths)]))
    return bool(_ABOUT_TESTS.search(goal) or about & _words(test))


def _own_name(test: str) -> str:
    return re.split(r"::|[.:]", test.partition("[")[0])[-1]


def _snake_case(name: str) -> str:
    return "_" + re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower() + "_"


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)} - _EVERYDAY
