"""The JSON values of a stream, one at a time: its lines, its documents or a long array's items."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pydantic_core import from_json

from woodox.encoding import MEGABYTE
from woodox.traces.reading.unpacking import Unreadable

MAX_RECORD_MEGABYTES = 256
MAX_DEPTH = 200
"""The parser's own limit."""
WINDOW = 4 * MEGABYTE

Record = tuple[int, Any]
"""A value, after the number of the line on which it starts."""
Report = Callable[[int, str], None]

_TOO_DEEP = f"it is nested over {MAX_DEPTH} levels deep, which is the limit"
_CUT_OFF = "it is cut off"
_ESCAPE = re.compile(
    r"(\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE
)
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder()
_MAX_BAD_START = 200


def parse(data: bytes | str) -> Any:
    """Raises ValueError. Half a character, as a cut-off output may end in, becomes U+FFFD."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        text = data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data
        return from_json(_ESCAPE.sub(lambda escape: escape[1] or "\ufffd", text))


def records_in(stream: io.BufferedReader, report: Report) -> Iterator[Record]:
    head = stream.read(WINDOW)
    if not _holds_lines(head):
        return _documents(head, stream)
    return _lines(_lines_after(head, stream), report)


def _lines_after(head: bytes, stream: io.BufferedReader) -> Iterator[bytes]:
    for line in io.BytesIO(head):
        yield line if line.endswith(b"\n") else line + _line(stream)
    while line := _line(stream):
        yield line


def _holds_lines(head: bytes) -> bool:
    """Judged by shape, since the first line may be the damaged one."""
    first, *others = _first_lines(head)
    if first.startswith(b"["):
        return first.endswith(b"]") and any(line.startswith((b"[", b"{")) for line in others)
    if not first.startswith(b"{") or not others:
        return len(first) > 1 and b"\r" not in first
    return first.endswith(b"}") or any(line[:2] == b'{"' and line[-1:] == b"}" for line in others)


def _first_lines(head: bytes) -> list[bytes]:
    lines = filter(bytes.strip, io.BytesIO(head.lstrip()))
    return [line.rstrip() for _, line in zip(range(3), lines, strict=False)] or [b""]


def _too_long() -> str:
    return f"one record is over the limit of {MAX_RECORD_MEGABYTES} MB. Split it into lines"


def _line(stream: io.BufferedReader) -> bytes:
    line = stream.readline(MAX_RECORD_MEGABYTES * MEGABYTE)
    if len(line) == MAX_RECORD_MEGABYTES * MEGABYTE:
        raise Unreadable(_too_long())
    return line


def _lines(lines: Iterable[bytes], report: Report) -> Iterator[Record]:
    number, bad_start = 0, 0
    try:
        for number, line in enumerate(lines, 1):
            if line.isspace():
                continue
            try:
                value = parse(line)
            except ValueError as error:
                report(number, f"this line is skipped, as {_fault(error)}")
                if bad_start >= 0 and (bad_start := bad_start + 1) == _MAX_BAD_START:
                    return
            else:
                bad_start = -1
                yield number, value
    except Unreadable as error:
        raise Unreadable(str(error), number + 1) from None


def _fault(error: ValueError) -> str:
    reason = str(error).partition(" at line ")[0]
    if "recursion" in reason:
        return _TOO_DEEP
    return _CUT_OFF if reason.startswith("EOF") else f"it is not JSON ({reason})"


def _decode_at(text: str, at: int) -> tuple[Any, int]:
    """Only this parser tells where a value ends. It minds neither depth nor half characters."""
    value, end = _DECODER.raw_decode(text, at)
    piece = text[at:end]
    if "\\ud" in piece or "\\uD" in piece or piece.count("[") + piece.count("{") > MAX_DEPTH:
        value = parse(piece)
    return value, end


def _documents(head: bytes, stream: io.BufferedReader) -> Iterator[Record]:
    is_array = head.lstrip().startswith(b"[")
    if len(head) < WINDOW and not is_array:
        try:
            yield 1, parse(head)
            return
        except ValueError:
            pass  # Several documents, or a damaged one, which is placed below.
    decode = codecs.getincrementaldecoder("utf-8")("replace").decode
    text, at, line, ended = decode(head), 0, 1, False
    if is_array:
        at = text.index("[") + 1
        line += text.count("\n", 0, at)
    while True:
        start = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        line, at = line + text.count("\n", at, start), start
        if is_array and text.startswith("]", at):
            at, is_array = at + 1, False
            continue
        try:
            value, end = _decode_at(text, at)
        except json.JSONDecodeError as error:
            ran_out = error.pos > len(text) - 10 or error.msg.startswith("Unterminated")
            if ended and at == len(text) and not is_array:
                return
            if ended or not ran_out:
                is_cut = error.msg.startswith("Unterminated") or not text[error.pos :].strip()
                reason = _CUT_OFF if is_cut else f"it is not JSON from here on ({error.msg})"
                raise Unreadable(reason, line + text.count("\n", at, error.pos)) from None
            room = MAX_RECORD_MEGABYTES * MEGABYTE - (len(text) - at)
            if room <= 0:
                raise Unreadable(_too_long(), line) from None
            more = stream.read(min(room, max(WINDOW, 3 * (len(text) - at))))
            text, at, ended = text[at:] + decode(more), 0, not more
        except RecursionError:
            raise Unreadable(_TOO_DEEP, line) from None
        except ValueError as error:
            raise Unreadable(_fault(error), line) from None
        else:
            yield line, value
            line, at = line + text.count("\n", at, end), end
