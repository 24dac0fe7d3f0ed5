"""Talking to a program line by line, so that it can neither hang the run nor fill memory."""

import os
import selectors
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from woodox.errors import ToolError
from woodox.tools.process import MAX_OUTPUT, TICK, as_a_shell_says, on_a_lifeline
from woodox.tools.shell import Launch

MAX_LINE = 32 * 1024 * 1024
_ERRORS_KEPT = 16 * 1024
# More than a pipe holds. A child left behind may keep it open, and write, for ever.
_READS_AFTER_EXIT = 32


class Dialogue:
    def __init__(
        self, process: subprocess.Popen[bytes], feed: FileIO, poll: Callable[[], None]
    ) -> None:
        assert process.stdout and process.stderr
        self._process, self._feed, self._poll = process, feed, poll
        self._unsent, self._partial, self._errors = bytearray(), bytearray(), bytearray()
        self._lines: deque[bytes] = deque()
        self._readers = {process.stdout.fileno(): self._hear, process.stderr.fileno(): self._note}
        self._is_last = False
        self._total = 0
        self._last_reads = _READS_AFTER_EXIT
        os.set_blocking(feed.fileno(), False)

    @property
    def errors(self) -> str:
        """The end of its standard error."""
        return self._errors.decode(errors="replace")

    @property
    def exit_code(self) -> int:
        return as_a_shell_says(self._process.returncode)

    def send(self, text: str, *, is_last: bool = False) -> None:
        """It goes out while `line` waits, so a program that never reads holds up nothing."""
        self._unsent += text.encode(errors="replace")
        self._is_last |= is_last

    def line(self, deadline: float) -> bytes | None:
        """None once the program has ended. Raises `TimeoutError` at that monotonic time."""
        while not self._lines:
            self._poll()
            if self._last_reads <= 0:
                last, self._partial = bytes(self._partial), bytearray()
                return last or None
            self._exchange()
            if time.monotonic() > deadline and self._process.poll() is None:
                raise TimeoutError
        return self._lines.popleft()

    def hang_up(self, seconds: float) -> None:
        """Close its input, and give it a moment to put its things away."""
        self.send("", is_last=True)
        deadline = time.monotonic() + seconds
        with suppress(TimeoutError, ToolError):
            while self.line(deadline) is not None:
                pass

    def _exchange(self) -> None:
        if self._is_last and not self._unsent:
            self._feed.close()
        with selectors.DefaultSelector() as selector:
            for pipe in self._readers:
                selector.register(pipe, selectors.EVENT_READ)
            if self._unsent and not self._feed.closed:
                selector.register(self._feed, selectors.EVENT_WRITE)
            has_exited = self._process.poll() is not None
            wait = TICK if self._readers and not has_exited else TICK / 10
            ready = [key.fd for key, _ in selector.select(wait)]
        if has_exited:
            self._last_reads = self._last_reads - 1 if ready else 0
        for pipe in ready:
            if pipe in self._readers:
                self._read(pipe)
            else:
                self._write()

    def _write(self) -> None:
        try:
            del self._unsent[: self._feed.write(self._unsent) or 0]
        except BrokenPipeError:
            self._feed.close()

    def _read(self, pipe: int) -> None:
        if not (chunk := os.read(pipe, 1 << 16)):
            del self._readers[pipe]
            return
        self._readers[pipe](chunk)
        self._total += len(chunk)
        if self._total > MAX_OUTPUT:
            raise ToolError("printed over 256 MB")
        if len(self._partial) > MAX_LINE:
            raise ToolError("printed a line of over 32 MB")

    def _hear(self, chunk: bytes) -> None:
        self._partial += chunk
        if b"\n" in chunk:
            *lines, rest = bytes(self._partial).split(b"\n")
            self._lines.extend(lines)
            self._partial = bytearray(rest)

    def _note(self, chunk: bytes) -> None:
        self._errors += chunk
        del self._errors[:-_ERRORS_KEPT]


@contextmanager
def dialogue(launch: Launch, poll: Callable[[], None], pulse: Path) -> Iterator[Dialogue]:
    """The program's process group ends with the block, or with us."""
    reads, writes = os.pipe()
    with (
        FileIO(reads) as theirs,
        FileIO(writes, "w") as feed,
        on_a_lifeline(launch.argv, launch.folder, launch.environment, pulse, reads) as process,
    ):
        theirs.close()
        yield Dialogue(process, feed, poll)
