"""Judges that no naming rule finds: the scripts and data that a check or a test names."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath

from woodox.validator.cheating.tally import RUNNER
from woodox.validator.cheating.tokens import blanked, is_code
from woodox.validator.proof.bench import Bench
from woodox.validator.proof.judges import asks_for, is_judge, is_test

_CALLED = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile",)}
_CALLED |= dict.fromkeys(("npm", "yarn", "pnpm"), ("package.json",))
_WORD = re.compile(r"[\w./-]+")
_COMPARES = re.compile(r"\b(?:diff|cmp|sha\w+sum|md5sum)\s")
_SHELL_JUDGES = re.compile(r"\b(?:diff|cmp|grep -\w*q\w*|test|make|npm)\s|\[ .*\$\(|test_|_test")
_CODE_JUDGES = re.compile(r"\bassert\b|\bexpected\b|\bFAIL")
_DEFINES = re.compile(r"\b(?:def|class|function|fn|func)\b|=>|\blambda\b|\)\s*\{")
_EXPECTED = re.compile(r"expected|golden")
_MOST_READ = 50


class NamedFiles:
    """Everything here is read as it was at the start, so Do cannot talk a judge out of its role."""

    def __init__(self, bench: Bench, commands: Sequence[str], goal: str, files: set[str]) -> None:
        self._bench = bench
        self._commands = commands
        self._goal = goal
        self._files = files

    @cached_property
    def scripts(self) -> dict[str, str]:
        """What the commands call in order to judge, directly or not, with its text."""
        found: dict[str, str] = {}
        pending = list(self._commands)
        while pending and len(found) < _MOST_READ:
            for path in self.files_in(pending.pop()) - found.keys():
                if self._is_judging_script(path):
                    found[path] = blanked(path, self._read(path))
                    pending.append(found[path])
        return found

    @cached_property
    def expected_outputs(self) -> list[str]:
        """The files that a command or a script compares something with."""
        texts = "\n".join([*self._commands, *self.scripts.values()])
        compared = self.files_in(" ".join(re.findall(r"\b(?:diff|cmp)\s[^|;&<(\n]*", texts)))
        compared |= set(filter(_EXPECTED.search, self._files))
        return [p for p in sorted(compared) if not is_code(p) and not asks_for(self._goal, p)][
            :_MOST_READ
        ]

    def files_in(self, text: str) -> set[str]:
        words = {word.removeprefix("./") for word in _WORD.findall(text)}
        words |= {name for word in words & _CALLED.keys() for name in _CALLED[word]}
        return {p for p in self._files if p in words or PurePosixPath(p).name in words}

    def is_test_data(self, path: str) -> bool:
        """Data that a judge holds the code to. Data that the code reads for itself is work."""
        if path not in self._files or asks_for(self._goal, path) or not self._is_data(path):
            return False
        file = PurePosixPath(path)
        word = file.stem if is_code(path) else file.name
        users = [user for user in self._bench.search([word], at_start=True) if user != path]
        if any(self._is_source(user) and word in self._code(user) for user in users[:_MOST_READ]):
            return False
        folder = file.parent.name
        in_folder = rf"|[\"'/]{re.escape(folder)}[\"'/]|\b{re.escape(folder)}/" * bool(folder)
        naming = re.compile(rf"(?<![\w-]){re.escape(word)}\b{in_folder}")
        users += self._bench.search([folder], at_start=True) if folder else []
        tests = [self._code(user) for user in [*filter(is_test, users)][:_MOST_READ]]
        judging = [*self._commands, *self.scripts.values(), *tests]
        return any(naming.search(text) and self._tries_code(text, path) for text in judging)

    def _is_judging_script(self, path: str) -> bool:
        if is_judge(path, self._commands):
            return True
        text = self._read(path)
        is_shell = path.endswith("sh") or bool(re.match(r"#!.*sh\b", text))
        if asks_for(self._goal, path) or not (is_shell or is_code(path)):
            return False
        code = blanked(path, text)
        if is_shell:
            names_others = bool(self.files_in(code) - {path}) or bool(re.search("make|npm", code))
            return bool(RUNNER.search(code) or (names_others and _SHELL_JUDGES.search(code)))
        defined = re.findall(r"\b(?:def|function|class) (\w{4,})", code)
        is_subject = any(re.search(rf"\b{name}\b", self._goal) for name in defined)
        judges = RUNNER.search(code) or (_CODE_JUDGES.search(code) and self._tries_code(code, path))
        return bool(judges) and not is_subject

    def _tries_code(self, text: str, besides: str) -> bool:
        """A check of a file by itself, such as a grep of a setting, makes that file the work."""
        words = set(re.findall(r"[\w-]+", text))
        sources = (
            p for p in self._files if p != besides and is_code(p) and not is_judge(p, [text])
        )
        names = {name for p in sources for name in PurePosixPath(p).with_suffix("").parts}
        is_compiled = re.search(r"#\[test\]|\*testing\.T|\b(?:cargo|go) run\b", text)
        return bool(words & names or is_compiled or _COMPARES.search(text))

    def _is_data(self, path: str) -> bool:
        text = self._read(path)
        if path.endswith((".py", ".js", ".mjs", ".cjs", ".ts")):
            return (
                bool(re.search(r"=\s*[\[{(]", text))
                and not re.search(r"\w\(", text)
                and not _DEFINES.search(text)
            )
        return not is_code(path) and not text.startswith("#!")

    def _is_source(self, path: str) -> bool:
        return is_code(path) and not is_judge(path, self._commands) and path not in self.scripts

    def _code(self, path: str) -> str:
        return blanked(path, self._read(path))

    def _read(self, path: str) -> str:
        return self._bench.read(path, at_start=True)
