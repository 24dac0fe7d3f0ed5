"""Masking keys and tokens before they reach the log or a model, and putting them back in files."""

import hashlib
import os
import re
from collections.abc import Mapping

_SECRET_NAME = re.compile(
    r"(?:^|_)(?:KEY|PAT|PASS|PWD|AUTH|COOKIE|DSN)(?:_|$)|APIKEY|TOKEN(?!S|IZER)|SECRET|PASSW|CREDENTIAL",
    re.IGNORECASE,
)
_SHORTEST = 8
_MASK = re.compile(r"\[masked:[0-9a-f]{8}\]")
_NAMED = r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret[_-]?key|secret|token|passw(?:or)?d)"

# Each pattern's group is the secret. The cheap words let most text skip the pattern.
_KINDS = [
    (words, re.compile(pattern))
    for words, pattern in (
        (("sk-",), r"(?<![\w-])(sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,})"),
        (("k_live_", "k_test_"), r"\b([sr]k_(?:live|test)_\w{16,})"),
        (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"\b(gh[pousr]_[A-Za-z0-9]{20,})"),
        (("github_pat_", "glpat-", "pypi-ag"), r"\b((?:github_pat_|glpat-|pypi-Ag)[\w-]{20,})"),
        (("hf_", "npm_", "gsk_", "xai-"), r"\b((?:hf_|npm_|gsk_|xai-)[A-Za-z0-9]{30,})"),
        (("akia", "asia"), r"\b(A[KS]IA[0-9A-Z]{16})\b"),
        (("aiza",), r"\b(AIza[\w-]{35})"),
        (("xox",), r"\b(xox[abeprs]-[\w-]{10,})"),
        (("eyj",), r"(?<![\w-])(eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,})"),
        (("bearer ",), r"(?i)\bbearer ((?=\S{0,200}\d)[\w.~+/-]{16,}=*)"),
        (("basic ",), r"(?i)authorization[\"']?: ?[\"']?basic ([A-Za-z0-9+/]{8,}=*)"),
        (("://",), r"://[^\s:/@]{0,100}:(?![$<{%])([^\s/@\"']{3,200})@"),
        (
            ("key", "secret", "token", "passw"),
            rf"(?i){_NAMED}[\"']? {{0,8}}[:=] {{0,8}}[\"']"
            r"(?![$<{%])((?=[^\s\"']{0,200}\d)[^\s\"']{8,2000})[\"']",
        ),
        (
            ("key", "secret", "token", "passw"),
            rf"(?im){_NAMED} {{0,8}}[:=] {{0,8}}(?![a-z_]\w{{0,60}}\.[a-z_])"
            r"((?=\S{0,200}\d)(?=\S{0,200}[a-z])[\w/+.~@!#^&*-]{8,2000}=*)(?=[ \t\r]*$| #)",
        ),
    )
]
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)((?:[\w+/=\s\\:,]|-(?!-)){0,20000})"
)
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{16,}")


def is_secret_variable(name: str, value: str) -> bool:
    named = bool(_SECRET_NAME.search(name)) and name != "PWD"
    return named or any(pattern.search(value) for _, pattern in _KINDS)


class Secrets:
    def __init__(self, environment: Mapping[str, str]) -> None:
        self._salt = os.urandom(16)
        self._values: dict[str, str] = {}
        self._from_environment = sorted(
            {
                value
                for name, value in environment.items()
                if _SECRET_NAME.search(name)
                and len(value) >= _SHORTEST
                and not value.startswith(("/", "http"))
                and not (value.isalpha() and value.islower() and len(value) < 16)
            },
            key=len,
            reverse=True,
        )

    def mask(self, text: str) -> str:
        """Replace each secret with a mask that stands for that one value. Lines stay as they are."""
        for value in self._from_environment:
            if value in text:
                text = text.replace(value, self._mask_for(value))
        if "PRIVATE KEY" in text:
            text = _PRIVATE_KEY.sub(self._mask_key_lines, text)
        lowered = text.lower()
        for words, pattern in _KINDS:
            if any(word in lowered for word in words):
                text = pattern.sub(self._mask_group, text)
        return text

    def restore(self, text: str, file_text: str) -> str:
        """Put real values back into text bound for a file that now holds `file_text`.

        A secret of the runtime's own environment goes only into a file that already has it.
        """

        def real(match: re.Match[str]) -> str:
            value = self._values.get(match[0], match[0])
            return match[0] if value in self._from_environment and value not in file_text else value

        return _MASK.sub(real, text)

    def _mask_group(self, match: re.Match[str]) -> str:
        if "[masked:" in match[1] or match[0].startswith("://[masked:"):
            return match[0]
        before, after = (
            match.string[match.start() : match.start(1)],
            match.string[match.end(1) : match.end()],
        )
        return before + self._mask_for(match[1]) + after

    def _mask_key_lines(self, match: re.Match[str]) -> str:
        return match[1] + _KEY_LINE.sub(lambda line: self._mask_for(line[0]), match[2])

    def _mask_for(self, value: str) -> str:
        # Salted, so that a weak password cannot be guessed from its mask.
        digest = hashlib.sha256(self._salt + value.encode(errors="replace")).hexdigest()
        self._values[mask := f"[masked:{digest[:8]}]"] = value
        return mask
