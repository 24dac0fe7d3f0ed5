"""Recorded SWE-bench runs, replayed through the digest and through simpler ways to save tokens.

Usage: python benchmarks/memory.py FOLDER, where FOLDER holds swe-bench-verified/runs.jsonl.gz.
"""

import gzip
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from woodox.agents.conversation import result_limit
from woodox.memory.digest import Action, Digest, Message, Turn, size
from woodox.memory.excerpt import excerpt
from woodox.text import shared_length

BUDGET = 32_000
LEAST_STEPS = 50
UNMASKED = 10

_BLOCK = re.compile(r"```bash\s*\n(.*?)\n```", re.DOTALL)
_EXIT = re.compile(r"<returncode>(-?\d+)</returncode>\n")
_FILE = r"(?P<path>[\w./-]+)"
_LINES = r"sed -n ['\"]?(?P<start>\d+),(?P<end>\d+)p['\"]?"
_TOOLS = [
    ("read_file", rf"(?:cat(?: -n)?|nl -ba) {_FILE}(?: \| {_LINES})?"),
    ("read_file", rf"{_LINES} {_FILE}"),
    ("write_file", rf"cat << ?'?EOF'? > {_FILE}\n(?P<content>(?:(?!\nEOF\n).)*\n)EOF"),
    ("write_file", rf"cat > {_FILE} << ?'?EOF'?\n(?P<content>(?:(?!\nEOF\n).)*\n)EOF"),
    ("search", rf"grep(?: -[rn]+)* (?P<quote>['\"])(?P<pattern>[^'\"\n]+)(?P=quote) {_FILE}"),
]


@dataclass(frozen=True)
class Step:
    turn: Turn
    note: str
    """What the recorded harness said of a reply that held no single command."""
    command: str
    recorded: str
    """The reply and the answer to it, uncut."""


@dataclass(frozen=True)
class Run:
    pinned: list[Message]
    steps: list[Step]
    held_out: bool


def as_call(command: str) -> tuple[str, dict[str, object]]:
    """The recorded agent had only a shell. A plain read, write or search becomes our tool."""
    for tool, pattern in _TOOLS:
        if match := re.fullmatch(pattern, command, re.DOTALL):
            given = {k: v for k, v in match.groupdict().items() if v and k != "quote"}
            return tool, {k: int(v) if k in ("start", "end") else v for k, v in given.items()}
    return "run", {"command": command}


def as_step(number: int, reply: str, answer: str) -> Step:
    said, iri = (f"urn:woodox:{kind}:{number:026}" for kind in ("modelcall", "toolresult"))
    recorded = f"{reply}\n{answer}"
    if len(commands := _BLOCK.findall(reply)) != 1:
        return Step(Turn(reply, said), answer, "", recorded)
    tool, arguments = as_call(command := commands[0].strip())
    code = int(exited[1]) if (exited := _EXIT.match(answer)) else 0
    output = _EXIT.sub("", answer).removeprefix("<output>\n").removesuffix("</output>")
    text = excerpt(output, result_limit(BUDGET, tool), iri)
    if tool == "run":
        text = f"{text.rstrip()}\n[exit {code}]".lstrip()
    action = Action(tool, arguments, text or "[empty]", code, iri, f"c{number:08}")
    return Step(Turn(_BLOCK.sub("", reply).strip(), said, [action]), "", command, recorded)


def long_runs(folder: Path) -> Iterator[Run]:
    with gzip.open(folder / "swe-bench-verified/runs.jsonl.gz", "rt") as lines:
        for record in map(json.loads, lines):
            messages = record["trajectory"]["messages"]
            texts = [message["content"] for message in messages[2:]]
            pairs = list(zip(texts[::2], texts[1::2], strict=True))
            if len(pairs) >= LEAST_STEPS:
                steps = [as_step(number, *pair) for number, pair in enumerate(pairs, 1)]
                half = hashlib.sha256(record["instance_id"].encode()).digest()[0] % 2
                yield Run(messages[:2], steps, held_out=bool(half))


def paths_and_names(text: str) -> set[str]:
    """The measure's own reading of a text, which owes nothing to how the digest picks names.

    A path has a slash or a file's extension. A name has an underscore or a hump, and four
    characters or more. Plain words do not count, as any prompt holds many by chance.
    """
    words = (word.strip("./-") for word in re.findall(r"[\w./-]+", text))
    kinds = r"\w/+\w|\w\.(?:py|pyx|c|h|js|sh|txt|rst|md|cfg|ini|toml|json|ya?ml|html)$"
    paths = {word for word in words if re.search(kinds, word)}
    names = re.findall(r"\b[A-Za-z_]\w{3,}", text)
    return paths | {name for name in names if re.search(r"[^_]_|_[^_]|[a-z][A-Z]", name)}


@lru_cache(maxsize=2000)
def held_in(text: str) -> frozenset[str]:
    """A text that holds `/testbed/a/b.py` also holds `a/b.py` and `b.py`."""
    parts = (found.split("/") for found in paths_and_names(text))
    return frozenset("/".join(each[n:]) for each in parts for n in range(len(each)))


def held(messages: Sequence[Message]) -> set[str]:
    texts = [message["content"] or "" for message in messages]
    for call in (call for message in messages for call in message.get("tool_calls", ())):
        texts += map(str, json.loads(call["function"]["arguments"]).values())
    return set().union(*map(held_in, texts))


def _replay(digest: Digest, step: Step) -> None:
    digest.add(step.turn)
    if step.note:
        digest.tell(step.note, step.turn.iri)


def _whole(run: Run) -> list[list[Message]]:
    """The messages of each step in the form that the digest gives them, with nothing left out."""
    steps = []
    for step in run.steps:
        digest = Digest(sys.maxsize)
        digest.pin(run.pinned)
        _replay(digest, step)
        steps.append(digest.messages()[len(run.pinned) :])
    return steps


def whole_history(run: Run) -> Iterator[list[Message]]:
    prompt = run.pinned
    for messages in _whole(run):
        yield prompt
        prompt = [*prompt, *messages]


def masking(run: Run) -> Iterator[list[Message]]:
    for prompt in whole_history(run):
        old = [n for n, message in enumerate(prompt) if message["role"] == "tool"][:-UNMASKED]
        yield [{**m, "content": "[left out]"} if n in old else m for n, m in enumerate(prompt)]


def last_step(run: Run) -> Iterator[list[Message]]:
    for messages in [[], *_whole(run)[:-1]]:
        yield [*run.pinned, *messages]


def digested(run: Run) -> Iterator[list[Message]]:
    digest = Digest(BUDGET)
    digest.pin(run.pinned)
    for step in run.steps:
        yield digest.messages()
        _replay(digest, step)


Way = Callable[[Run], Iterator[list[Message]]]
WAYS: dict[str, Way] = {
    "Whole history": whole_history,
    f"Masking all but the last {UNMASKED} results": masking,
    "Only the last step": last_step,
    "The digest": digested,
}


def shared_tokens(before: Sequence[Message], prompt: Sequence[Message]) -> int:
    """The messages that are the same, and the same start of the first one that is not."""
    same = shared_length(before, prompt)
    tokens = size(prompt[:same])
    if same < min(len(before), len(prompt)) and before[same]["role"] == prompt[same]["role"]:
        old, new = before[same]["content"] or "", prompt[same]["content"] or ""
        tokens += size([new[: shared_length(old, new)]])
    return tokens


def measure(run: Run, way: Way) -> Counter[str]:
    counts: Counter[str] = Counter(runs=1)
    pinned = held(run.pinned)
    earlier: set[str] = set()
    before: list[Message] = []
    for step, prompt in zip(run.steps, way(run), strict=True):
        taken = (paths_and_names(step.command) & earlier) - pinned
        counts.update(
            tokens=size(prompt),
            shared=shared_tokens(before, prompt),
            taken=len(taken),
            held=len(taken & held(prompt)),
        )
        earlier |= held_in(step.recorded)
        before = prompt
    return counts


def report(title: str, results: Sequence[dict[str, Counter[str]]]) -> None:
    totals = {name: sum((result[name] for result in results), Counter()) for name in WAYS}
    whole = totals["Whole history"]
    print(f"\n{title}: {whole['runs']} runs, {whole['taken']:,} paths and names taken\n")
    print("| Memory | Input tokens | Fewer | Paths and names held | In a shared prefix |")
    print("| --- | --- | --- | --- | --- |")
    for name, c in totals.items():
        fewer = 1 - c["tokens"] / whole["tokens"]
        shares = fewer, c["held"] / c["taken"], c["shared"] / c["tokens"]
        print(f"| {name} | {c['tokens']:,} |", *(f"{share:.1%} |" for share in shares))


def main(folder: Path) -> None:
    halves: dict[bool, list[dict[str, Counter[str]]]] = {False: [], True: []}
    for run in long_runs(folder):
        halves[run.held_out].append({name: measure(run, way) for name, way in WAYS.items()})
    report("Tuned on", halves[False])
    report("Held out", halves[True])
    report("All", halves[False] + halves[True])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
