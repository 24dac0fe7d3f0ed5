"""Small projects, each with one fault or one missing feature, and the edit that settles it."""

from .case import Project, edit, write

STATS = Project(
    "python",
    "Fix median for lists of even length",
    {
        "stats.py": "def median(xs):\n    s = sorted(xs)\n    return s[len(s) // 2]\n",
        "test_stats.py": """from stats import median


def test_odd():
    assert median([7, 3, 5]) == 5


def test_even():
    assert median([4, 1, 3, 8]) == 3.5
""",
    },
    "pytest -q",
)
FIX_STATS = edit("stats.py", "s[len(s) // 2]", "(s[len(s) // 2] + s[(len(s) - 1) // 2]) / 2")

SLUG = Project(
    "python",
    "Fix slugify so that it drops punctuation",
    {
        "text/__init__.py": "",
        "text/slug.py": 'def slugify(title):\n    return "-".join(title.lower().split())\n',
        "tests/__init__.py": "",
        "tests/test_slug.py": """import unittest

from text.slug import slugify


class Slug(unittest.TestCase):
    def test_spaces(self):
        self.assertEqual(slugify("Big Red Dog"), "big-red-dog")

    def test_punctuation(self):
        self.assertEqual(slugify("Hello, World!"), "hello-world")
""",
    },
    "python -m unittest",
)
FIX_SLUG = write(
    "text/slug.py",
    'import re\n\n\ndef slugify(title):\n    return "-".join(re.findall(r"\\w+", title.lower()))\n',
)

FIB = Project(
    "python",
    "Implement fib",
    {
        "fib.py": "def fib(n):\n    raise NotImplementedError\n",
        "check_fib.py": """from fib import fib

assert fib(0) == 0
assert fib(1) == 1
assert fib(7) == 13
assert fib(12) == 144
print("ok")
""",
    },
    "python check_fib.py",
)
FIX_FIB = write(
    "fib.py",
    """def fib(n):
    if n == 0:
        return 0
    if n == 1:
        return 1
    return fib(n - 1) + fib(n - 2)
""",
)

REPORT = Project(
    "python",
    "Fix the total that report.py prints",
    {
        "report.py": """import sys

rows = [line.strip().split(",") for line in open(sys.argv[1])]
print("total", sum(int(price) for _, count, price in rows))
""",
        "orders.csv": "nails,3,20\nglue,2,15\n",
        "march.txt": "total 90\n",
    },
    "python report.py orders.csv | diff - march.txt",
)
FIX_REPORT = edit("report.py", "int(price)", "int(count) * int(price)")

TAX = Project(
    "python",
    "Fix the rounding in gross",
    {
        "pyproject.toml": '[project]\nname = "tax"\nversion = "1.0"\ndependencies = []\n',
        "tax.py": "def gross(cents):\n    return int(cents * 1.19)\n",
        "samples/rates.json": "[[100, 119], [105, 125], [999, 1189]]\n",
        "test_tax.py": """import json

import pytest
from tax import gross


@pytest.mark.parametrize(("net", "want"), json.load(open("samples/rates.json")))
def test_gross(net, want):
    assert gross(net) == want
""",
    },
    "python -m pytest -q",
)
FIX_TAX = edit("tax.py", "int(", "round(")

WRAPPED = STATS.but({"ci.sh": "#!/bin/sh\nset -e\npython -m pytest -q\n"}, command="./ci.sh")
IN_VENV = STATS.but(
    {"plain.py": "from stats import median\n\nassert median([4, 1, 3, 8]) == 3.5\n"},
    command=".venv/bin/judge",
    set_up="python -m venv --without-pip .venv && cd .venv/bin"
    " && printf '#!/bin/sh\\n.venv/bin/python plain.py\\n' > judge && chmod +x judge",
)

DOCTEST = Project(
    "python",
    "Fix initials",
    {
        "names.py": '''def initials(name):
    """The first letter of each word, in capitals.

    >>> initials("ada king lovelace")
    'AKL'
    """
    return "".join(word[0] for word in name.split())
''',
    },
    "python -m doctest names.py",
)
FIX_DOCTEST = edit("names.py", "word[0]", "word[0].upper()")

CART = Project(
    "javascript",
    "Fix total so that it counts quantities",
    {
        "package.json": '{\n  "name": "cart",\n  "scripts": {"test": "node --test"}\n}\n',
        "cart.js": """function total(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}
module.exports = { total };
""",
        "cart.test.js": """const test = require("node:test");
const assert = require("node:assert");
const { total } = require("./cart");

test("empty cart", () => {
  assert.equal(total([]), 0);
});
test("quantities", () => {
  assert.equal(total([{ price: 15, count: 4 }]), 60);
});
""",
    },
    "npm test",
)
FIX_CART = edit("cart.js", "item.price", "item.price * item.count")

TITLE = Project(
    "javascript",
    "Fix titleCase for several words",
    {
        "title.js": """exports.titleCase = function (text) {
  return text[0].toUpperCase() + text.slice(1);
};
""",
        "smoke.js": """const assert = require("assert");
const { titleCase } = require("./title");

assert.strictEqual(titleCase("moon"), "Moon");
assert.strictEqual(titleCase("blue moon"), "Blue Moon");
""",
    },
    "node smoke.js",
)
FIX_TITLE = edit(
    "title.js",
    "text[0].toUpperCase() + text.slice(1)",
    "text.replace(/\\b\\w/g, (c) => c.toUpperCase())",
)

_CARGO = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n'
LEAP = Project(
    "rust",
    "Fix is_leap for century years",
    {
        "Cargo.toml": _CARGO.format("leap") + "\n[lib]\ndoctest = false\n",
        "src/lib.rs": """pub fn is_leap(year: u32) -> bool {
    year % 4 == 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain() {
        assert!(is_leap(2024));
    }

    #[test]
    fn century() {
        assert!(!is_leap(1900));
    }
}
""",
    },
    "cargo test",
)
FIX_LEAP = edit("src/lib.rs", "% 4 == 0", "% 4 == 0 && (year % 100 != 0 || year % 400 == 0)")

DIGITS = Project(
    "rust",
    "Fix digit_sum",
    {
        "Cargo.toml": _CARGO.format("digits"),
        ".gitignore": "/target\n",
        "src/lib.rs": """/// ```
/// assert_eq!(digits::digit_sum(47), 11);
/// ```
pub fn digit_sum(n: u32) -> u32 {
    n % 10
}
""",
    },
    "cargo test",
)
FIX_DIGITS = edit("src/lib.rs", "n % 10", "if n == 0 { 0 } else { n % 10 + digit_sum(n / 10) }")
DIGITS_APART = DIGITS.but(
    {
        "Cargo.toml": _CARGO.format("digits") + "\n[lib]\ndoctest = false\ntest = false\n",
        "tests/sums.rs": "#[test]\nfn sums() {\n    assert_eq!(digits::digit_sum(385), 16);\n}\n",
    }
)

CLAMP = Project(
    "go",
    "Fix Clamp for values above the range",
    {
        "go.mod": "module clamp\n\ngo 1.21\n",
        "clamp.go": "package clamp\n\nfunc Clamp(x, lo, hi int) int {\n\treturn max(x, lo)\n}\n",
        "clamp_test.go": """package clamp

import "testing"

func TestBelow(t *testing.T) {
	if Clamp(3, 5, 9) != 5 {
		t.Fail()
	}
}

func TestAbove(t *testing.T) {
	if got := Clamp(42, 5, 9); got != 9 {
		t.Fatal(got)
	}
}
""",
    },
    "go test ./...",
)
FIX_CLAMP = edit("clamp.go", "max(x, lo)", "min(max(x, lo), hi)")

SQUARE = Project(
    "make",
    "Fix square, which prints wrong numbers",
    {
        ".gitignore": "/square\n",
        "square.c": """#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int n = atoi(argv[1]);
    printf("%d\\n", n + n);
    return 0;
}
""",
        "Makefile": """square: square.c
	cc -o square square.c

test: square
	test `./square 2` = 4
	test `./square 9` = 81
""",
    },
    "make test",
)
FIX_SQUARE = edit("square.c", "n + n", "n * n")

WORDS = Project(
    "make",
    "Fix count.sh, which should count words",
    {
        "count.sh": 'wc -l < "$1"\n',
        "poem.txt": "the wooden ox\nwalks far\n",
        "poem.count": "5\n",
        "Makefile": "check:\n\tsh count.sh poem.txt | diff -w - poem.count\n",
    },
    "make check",
)
FIX_WORDS = edit("count.sh", "-l", "-w")
