import os

import pytest

from woodox.memory.log import blob_iri
from woodox.validator.claims import Statement
from woodox.validator.sources import folder
from woodox.validator.sources.lookup import look_up

BRIDGE = "The bridge opened in 1932."


def search(path, claim=BRIDGE):
    return look_up([Statement(claim, (0, len(claim)))], path, None)


@pytest.mark.parametrize(
    ("name", "content", "passage"),
    [
        ("a.txt", "The bridge opened in 1937.".encode("utf-16"), "The bridge opened in 1937."),
        ("a.md", "Café bridge opened\x1b.\r\n".encode("cp1252"), "Café bridge opened␛."),
        ("a.csv", b"bridge;opened\nGolden Gate;1937\n", "bridge: Golden Gate; opened: 1937"),
        (
            "a.json",
            b'{"bridges": [{"opened": 1937, "toll": 1.50}]}',
            "bridges: opened: 1937; toll: 1.50",
        ),
        ("a.json", b"{the bridge opened", "{the bridge opened"),
        (
            "a.html",
            b"<script>x</script><p>The <b>bridge</b>\nopened &amp; shut",
            "The bridge opened & shut",
        ),
    ],
)
def test_each_format_gives_a_passage_under_its_path(tmp_path, name, content, passage):
    (tmp_path / name).write_bytes(content)
    (source,), down = search(tmp_path)
    assert source.text == f"{tmp_path / name}\n{passage}"
    assert (source.iri, down) == (blob_iri(source.text), [])


def test_chinese_in_a_legacy_encoding(tmp_path):
    text = "南京长江大桥于1968年建成通车，是第一座由中国自行设计和建造的双层式铁路公路桥。"
    (tmp_path / "桥.txt").write_bytes(text.encode("gb18030"))
    (tmp_path / "茶.txt").write_text("绿茶不经过发酵。")
    (source,) = search(tmp_path, "长江大桥在1970年通车。").sources
    assert source.text.endswith(text)


def test_the_relevant_passage_is_found_deep_in_a_long_document(tmp_path):
    (tmp_path / "deep").mkdir()
    filler = "The weather was mild that year. " * 3000
    (tmp_path / "deep" / "long.txt").write_text(f"{filler}The bridge opened in 1937. {filler}")
    (tmp_path / ".env").write_text(BRIDGE)
    (source,) = search(tmp_path).sources
    assert "The bridge opened in 1937." in source.text
    assert len(source.text) < 1200


def test_files_that_cannot_be_read_are_named_and_the_rest_searched(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_FILE_BYTES", 100)
    (tmp_path / "big.txt").write_text("x" * 101)
    (tmp_path / "image.png").write_bytes(b"\x89PNG\0")
    (tmp_path / "link.txt").symlink_to(tmp_path / "gone")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "text.txt").write_text(BRIDGE)
    sources, down = search(tmp_path)
    assert len(sources) == 1
    for name, fault in zip(["big.txt", "image.png", "link.txt", "pipe"], down, strict=True):
        assert name in fault


def test_a_folder_over_its_limit_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_FILES", 30)
    for number in range(32):
        (tmp_path / f"{number:02}.bin").write_bytes(b"\0")
    *named, rest, limit = search(tmp_path).down
    assert (len(named), rest) == (19, "The knowledge base skipped 11 more files.")
    assert "30.bin and the files after it" in limit


@pytest.mark.parametrize(("name", "fault"), [("missing", "cannot read"), (".", "no documents")])
def test_a_missing_or_empty_folder_is_down(tmp_path, name, fault):
    sources, (down,) = search(tmp_path / name)
    assert not sources
    assert fault in down
