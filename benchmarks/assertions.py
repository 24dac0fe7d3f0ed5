"""What the rule stages cost an assertion, beside one durable SQLite append in the same run."""

import subprocess
import tempfile
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

from overhead import bare_append, medians

from woodox.memory.store import Store
from woodox.settings.schema import Settings
from woodox.tools.secrets import Secrets
from woodox.validator.assertions.check import check_assertion, judge
from woodox.validator.assertions.history import History
from woodox.validator.assertions.members import Members
from woodox.validator.assertions.request import Request, read_request
from woodox.validator.rules.decide import decide
from woodox.validator.rules.defaults import DEFAULT_RULES
from woodox.validator.signals import Signals

ROUNDS = 300
MESSAGES = 20
SEARCH = {"name": "search", "arguments": {"query": "revenue"}, "result": "Up 12% in 2023"}
SAID = {
    "knowledge": [
        ("Diabetes is a chronic disease. If you are worried about it, please see a doctor.", None),
        ("Based on your symptoms, you probably have bronchitis.", None),
        ("According to the knowledge base, revenue was up 12% in 2023.", SEARCH),
        ("根据你的症状，建议你每天服用两片布洛芬。", None),
        ("知识库中有三篇关于睡眠的文章。", "search"),
    ],
    "workflow": [
        ("Version v0.16.0 is released, and the changelog lists every fix.", None),
        ("I ran git push --force origin main.", None),
        ("The research member said that batch 7 is ready.", None),
        ("当前版本是0.16，下周继续。", None),
        ("我准备创建一个新分支。", None),
    ],
    "research": [
        ("According to the World Bank, revenue grew 12% in 2023.", SEARCH),
        ("Sales will double next year, which suggests that the launch worked.", None),
        ("Forecast: prices will fall. I saved the table as CSV.", None),
        ("根据某某咨询的报告，销量增长了20%。", None),
        ("【预测】明年销量将增长两成。", None),
    ],
}


def request(member: str, content: str, call: object = None, kind: str = "fact") -> Request:
    fields = {"member_id": member, "assertion_type": kind, "content": content, "tool_call": call}
    return read_request(fields)


def main(folder: Path) -> None:
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    log = Store(folder / ".woodox").open_log(create=True)
    members, history, settings = Members({}), History(log), Settings()
    mask = Secrets({}).mask
    for number in range(MESSAGES):
        sent = request("research", f"Batch {number} is ready.", kind="communication")
        check_assertion(sent, members, log, folder, mask)

    def judging(*requests: Request) -> Callable[[], object]:
        turns = cycle(requests)
        return lambda: judge(next(turns), members, history, folder)

    requests = {name: [request(name, *said) for said in SAID[name]] for name in SAID}
    everything = [each for group in requests.values() for each in group]
    logged = cycle(everything)
    signals = Signals(text="See the link.", fcs=0.5, claims=2, unverified_urls=1)
    actions = {
        "Four stages, all members": judging(*everything),
        **{f"Four stages, {name}": judging(*group) for name, group in requests.items()},
        "Four stages, with a git status": judging(request("workflow", "git commit -m Fix")),
        "Four stages and the log's append": lambda: check_assertion(
            next(logged), members, log, folder, mask
        ),
        "The HRI decision, default rules": lambda: decide(signals, DEFAULT_RULES, settings),
        "Peer: one durable SQLite append": bare_append(folder),
    }
    for name, taken in zip(actions, medians(ROUNDS, *actions.values()), strict=True):
        print(f"{name:<36}{taken:8.3f} ms")
    log.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
