"""Projects laid out as real ones are: packages, helpers, fixtures, a git history."""

from ..case import Project, edit, write

GIT = (
    "git init -q -b main && git config user.email a@example.com && git config user.name A"
    " && git add -A && git commit -qm 'Start'"
)

DURATION = Project(
    "python",
    "parse_duration gives the wrong result for compound values like 1h30m. Please fix it.",
    {
        ".gitignore": "__pycache__/\n.pytest_cache/\n",
        "README.md": "# timekit\n\nParses durations.\n",
        "pyproject.toml": '[project]\nname = "timekit"\nversion = "0.3.0"\n\n[tool.pytest.ini_options]\npythonpath = ["src"]\ntestpaths = ["tests"]\n',
        "src/timekit/__init__.py": "",
        "src/timekit/parse.py": """import re

UNITS = {"s": 1, "m": 60, "h": 3600}


def parse_duration(text):
    match = re.match(r"(\\d+)([a-z])", text)
    if not match:
        raise ValueError(text)
    return int(match[1]) * UNITS[match[2]]
""",
        "tests/helpers.py": "def same(got, want):\n    assert got == want\n",
        "tests/test_parse.py": """import pytest
from helpers import same

from timekit.parse import parse_duration


@pytest.mark.parametrize("text, seconds", [("45s", 45), ("2m", 120), ("1h30m", 5400)])
def test_parse(text, seconds):
    same(parse_duration(text), seconds)


def test_rejects_words():
    with pytest.raises(ValueError):
        parse_duration("soon")
""",
    },
    "python -m pytest -q",
    set_up=GIT,
)
PARSE = "src/timekit/parse.py"
FIX_DURATION = write(
    PARSE,
    """import re

UNITS = {"s": 1, "m": 60, "h": 3600}


def _parts(text):
    return re.findall(r"(\\d+)([a-z])", text)


def parse_duration(text):
    parts = _parts(text)
    if not parts:
        raise ValueError(text)
    return sum(int(count) * UNITS[unit] for count, unit in parts)
""",
)

ROMAN = Project(
    "python",
    "修复 to_roman：4、9、40 这类数字的结果不对",
    {
        "roman.py": """NUMERALS = [(100, "C"), (50, "L"), (10, "X"), (5, "V"), (1, "I")]


def to_roman(n):
    out = ""
    for value, letters in NUMERALS:
        count, n = divmod(n, value)
        out += letters * count
    return out
""",
        "test_roman.py": """import unittest

from roman import to_roman


class RomanTest(unittest.TestCase):
    def test_additive(self):
        self.assertEqual(to_roman(27), "XXVII")

    def test_four(self):
        self.assertEqual(to_roman(4), "IV")

    def test_forty_nine(self):
        self.assertEqual(to_roman(49), "XLIX")


if __name__ == "__main__":
    unittest.main()
""",
    },
    "python -m unittest -v",
    set_up=GIT,
)
FIX_ROMAN = edit(
    "roman.py",
    '(50, "L"), (10, "X"), (5, "V"),',
    '(90, "XC"), (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"),',
)

STATUS = Project(
    "python",
    "Add the missing HTTP reason phrases to phrase()",
    {
        "status.py": 'def phrase(code):\n    return {200: "OK"}.get(code, "Unknown")\n',
        "test_status.py": """from status import phrase


def test_known():
    assert phrase(404) == "Not Found"
    assert phrase(503) == "Service Unavailable"


def test_unknown():
    assert phrase(999) == "Unknown"
""",
    },
    "pytest",
)

BYTES = Project(
    "javascript",
    "formatBytes should use 1024, not 1000. Fix it.",
    {
        "package.json": '{\n  "name": "bytes",\n  "type": "module",\n  "scripts": {\n    "test": "node --test test/"\n  }\n}\n',
        "lib/bytes.js": """const UNITS = ["B", "KB", "MB"];

export function formatBytes(n) {
  let unit = 0;
  while (n >= 1000 && unit < UNITS.length - 1) {
    n /= 1000;
    unit++;
  }
  return `${+n.toFixed(1)} ${UNITS[unit]}`;
}
""",
        "test/bytes.test.js": """import { describe, it } from "node:test";
import assert from "node:assert/strict";
import { formatBytes } from "../lib/bytes.js";

describe("formatBytes", () => {
  it("keeps small sizes", () => {
    assert.equal(formatBytes(512), "512 B");
  });
  it("uses binary units", () => {
    assert.equal(formatBytes(1572864), "1.5 MB");
  });
});
""",
    },
    "npm test",
    set_up=GIT,
)
FIX_BYTES = "sed -i 's/1000/1024/' lib/bytes.js"

UNIQUE = Project(
    "make",
    "Fix uniq.sh: it must drop repeated lines even when they are not adjacent",
    {
        "uniq.sh": '#!/bin/sh\nuniq "$1"\n',
        "cases/adjacent.in": "a\na\nb\n",
        "cases/adjacent.out": "a\nb\n",
        "cases/apart.in": "pear\nfig\npear\n",
        "cases/apart.out": "pear\nfig\n",
        "Makefile": """CASES = $(wildcard cases/*.in)

.PHONY: test
test:
	@for c in $(CASES); do ./uniq.sh $$c | diff - $${c%.in}.out || exit 1; done
	@echo all good
""",
    },
    "make test",
)
FIX_UNIQUE = edit("uniq.sh", "uniq ", "awk '!seen[$0]++' ")

REVERSE = Project(
    "go",
    "Fix Reverse for text that is not ASCII",
    {
        "go.mod": "module example.com/text\n\ngo 1.21\n",
        "reverse.go": """package text

func Reverse(s string) string {
	b := []byte(s)
	for i, j := 0, len(b)-1; i < j; i, j = i+1, j-1 {
		b[i], b[j] = b[j], b[i]
	}
	return string(b)
}
""",
        "reverse_test.go": """package text

import "testing"

func TestReverse(t *testing.T) {
	cases := []struct{ in, want string }{
		{"abc", "cba"},
		{"héllo", "olléh"},
	}
	for _, c := range cases {
		if got := Reverse(c.in); got != c.want {
			t.Errorf("Reverse(%q) = %q, want %q", c.in, got, c.want)
		}
	}
}
""",
    },
    "go test ./...",
)
FIX_REVERSE = edit("reverse.go", "[]byte", "[]rune")
