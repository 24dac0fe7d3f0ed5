"""Masking. Every key here is made up, and put together at run time so that no scanner trips."""

import argparse
import json
import re
import ssl
import tokenize
from pathlib import Path

import pytest

from woodox.errors import ToolError
from woodox.tools.secrets import Secrets

RANDOM = "q7Zr2Lm9Xc4Vb8Nt1Kp6Wd3Hs5Jf0GyAeUoT"
KEY_LINES = [RANDOM + "+/" + RANDOM[n : n + 26] for n in range(3)]
PRIVATE_KEY = ["-----BEGIN RSA PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"]
MASK = r"\[masked:[0-9a-f]{8}\]"
PREFIXES = ["sk-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "glpat-", "hf_", "xoxb-"]


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        *(("found {} here", prefix + RANDOM) for prefix in PREFIXES),
        ("-{}", "sk-" + RANDOM),
        (r'"one\n{}"', "ghp_" + RANDOM),
        ("id {}", "AKIA" + RANDOM[:16].upper()),
        ("{}", "AIza" + RANDOM[:35]),
        ("jwt={};", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("Authorization: Bearer {}", RANDOM),
        ("Authorization: Basic {}", RANDOM),
        ("postgres://app:{}@db/app", "hunter"),
        ('{{"api_key": "{}"}}', RANDOM),
        ("password = '{}'", "hunter2!x"),
        ("  password: {}\n", "hunter2secret"),
        ("aws_secret_access_key = {}", f"/{RANDOM}+"),
        ("DB_PASSWORD={}\n", "correcthorse"),
        ('export API_TOKEN="{}"', "my_token_2024"),
        ("API_KEY={} ./deploy", RANDOM),
        ("GET /v1?access_token={}&page=2", RANDOM),
        ("it is {}.", "plain-Value-of-ours"),
    ],
)
def test_a_secret_is_masked_once_and_can_be_put_back(secrets, around, secret):
    masked = secrets.mask(text := around.format(secret))
    assert re.sub(MASK, "*", masked) == around.format("*")
    assert secrets.mask(masked) == masked
    assert secrets.restore(masked, text) == text


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(PRIVATE_KEY),
        json.dumps({"pem": "\n".join(PRIVATE_KEY)}),
        "\n".join(f'    "{line}\\n"' for line in PRIVATE_KEY),
        "\n".join(f"-{line}" for line in PRIVATE_KEY),
        "\n".join(f"my.pem:{n}:{line}" for n, line in enumerate(PRIVATE_KEY)),
    ],
    ids=["file", "json", "source", "diff", "grep"],
)
def test_a_private_key_is_masked_line_by_line(secrets, text):
    masked = secrets.mask(text)
    assert RANDOM[2:12] not in masked
    assert masked.count("\n") == text.count("\n")
    assert secrets.restore(secrets.mask(masked), "") == text


@pytest.mark.parametrize(
    "code",
    [
        "token = tokens[0]",
        "token = self.token2",
        "secret = sha256_digest",
        "token = base64Token",
        "private_key: Ed25519PrivateKey",
        "token = UTF8_BOM_MARK",
        'password = os.environ["DB_PASSWORD"]',
        'eos_token = "<|im_end|>"',
        'hash_token = "sha256_crypt"',
        'token = "https://example.org/oauth2/token"',
        "max_tokens = 100000000",
        "API_KEY=${OPENAI_API_KEY}",
        "TOKEN=$(cat token.txt)",
        "call(API_KEY=settings_key, SECRET=load_secret())",
        "private_key: /etc/certs/server2.key",
        "see sk-learn-tutorial-2024-notes and task-0123456789abcdef0123456789",
        "http://localhost:8080/users/@me",
        "postgres://app:${PASSWORD}@db",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        'if line == "-----BEGIN PRIVATE KEY-----":\n    return parsePKCS8PrivateKey(line)',
    ],
)
def test_ordinary_code_is_left_alone(secrets, code):
    assert secrets.mask(code) == code


@pytest.mark.parametrize("module", [argparse, ssl, tokenize])
def test_the_standard_library_is_left_alone(secrets, module):
    source = Path(module.__file__).read_text()
    assert secrets.mask(source) == source


def test_which_values_of_the_environment_are_masked():
    kept = {"PWD": "/Work/project", "KEY_FILE": "/etc/app/key", "AUTH": "disabled", "A_KEY": "1"}
    masked = {"AWS_SECRET": f"/{RANDOM}", "SIGNING_KEY": "first-Line\nsecond-Line"}
    secrets = Secrets(kept | masked)
    assert [secrets.mask(value) for value in kept.values()] == list(kept.values())
    assert [re.sub(MASK, "*", secrets.mask(v)) for v in masked.values()] == ["*", "*\n*"]


def test_a_file_read_and_written_back_keeps_its_real_values(files, root):
    text = f"A_TOKEN={RANDOM}\r\nOPENAI_API_KEY=plain-Value-of-ours\r\nDEBUG=0\r\n"
    (root / ".env").write_bytes(text.encode())
    shown = files.read_file(".env")
    assert len(re.findall(MASK, shown)) == 2
    files.write_file(".env", shown.replace("DEBUG=0", "DEBUG=1"))
    line = shown.splitlines()[0]
    files.edit_file(".env", line, line.replace("A_TOKEN", "B_TOKEN"))
    expected = text.replace("DEBUG=0", "DEBUG=1").replace("A_TOKEN", "B_TOKEN")
    assert (root / ".env").read_bytes() == expected.encode()


def test_the_runtimes_own_key_is_not_written_to_a_new_place(files, root, secrets):
    with pytest.raises(ToolError, match="environment"):
        files.write_file("notes", secrets.mask("plain-Value-of-ours"))
    assert not (root / "notes").exists()


def test_neither_a_range_nor_a_search_shows_part_of_a_key(files, root, put):
    put(root / "key.pem", "\n".join(PRIVATE_KEY))
    assert re.fullmatch(MASK + "\n", files.read_file("key.pem", 3, 3))
    assert files.search(RANDOM[:8]) == "No matches."
