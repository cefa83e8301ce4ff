"""The program behind the bridge, and the pipes to it."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import NoReturn

from croupier_bot.stdio.pipes import Pipes

MAX_LINE = 128 * 1024
_WISHES = (b"ends", b"welcome", b"text", b"history")

NOT_FLUSHED = (
    "croupier: the bot is waiting for its next line, but no answer has come out of it. "
    "It probably forgot to flush stdout: end each answer with a newline, and flush."
)


class Child:
    """Every line sent starts with `{`. Sending that byte early shows when the program is reading.

    That tells start-up from thinking, and thinking from an answer stuck in a buffer.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._pipes = pipes = Pipes()
        environment = {k: v for k, v in os.environ.items() if k != "CROUPIER_TOKEN"}
        try:
            self._process = subprocess.Popen(
                command, stdin=pipes.stdin, stdout=pipes.stdout, env=environment
            )
        except OSError as error:
            sys.exit(f"cannot start {command[0]}: {error.strerror}")
        os.close(pipes.stdout)  # Its stdin stays open here too, to ask how much is unread.
        self._buffer = b""
        self._brace_sent = False
        self.wants: set[str] = set()
        """What the program has asked for, with a line such as `hear ends`."""

    def wait_until_reading(self) -> None:
        self._send_brace()
        while not self._pipes.is_all_read():
            self._fill(0.002)
            if self._has_line():
                break
        self._fill(0)
        self._has_line()

    def send(self, line: str) -> None:
        data = line[self._brace_sent :].encode() + b"\n"
        self._brace_sent = False
        while data:
            if data := data[self._pipes.write(data, 0.05) :]:
                self._check_alive()

    def catch_up(self) -> None:
        """Wait a moment for it to read on, which shows that it is done with the last line."""
        deadline = time.monotonic() + 0.002
        while time.monotonic() < deadline:
            if not self._pipes.is_all_read():
                time.sleep(0)  # It lets another process run.
            elif self._brace_sent:
                return
            else:
                self._send_brace()

    def stray_line(self) -> str | None:
        """Return a line that is waiting although no question is."""
        self._fill(0)
        return self._take_line() if self._has_line() else None

    def answer(self, move_time: float) -> str:
        """Return the next line. The referee keeps the clock; this only explains a silence."""
        probe_at = time.monotonic() + 0.75 * (move_time or 4)
        warned = False
        while not self._has_line():
            if self._fill(0.01) or warned or time.monotonic() < probe_at:
                continue
            if not self._brace_sent:
                self._send_brace()
            elif self._pipes.is_all_read():
                print(NOT_FLUSHED, file=sys.stderr, flush=True)
                warned = True
        return self._take_line()

    def stop(self) -> None:
        if self._brace_sent:
            self._process.kill()  # It would see half a line.
        self._pipes.close_input()
        try:
            self._process.wait(1)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _send_brace(self) -> None:
        self._brace_sent = bool(self._pipes.write(b"{", 0))

    def _fill(self, timeout: float) -> bool:
        if len(self._buffer) > MAX_LINE or (data := self._pipes.read(timeout)) is None:
            if timeout:
                self._check_alive()
            return False
        if not data and timeout:
            self._exit_like_child()
        self._buffer += data
        return bool(data)

    def _has_line(self) -> bool:
        """Say whether a whole line is waiting, after taking out any requests to hear more."""
        while b"\n" in self._buffer:
            words = self._buffer.partition(b"\n")[0].lower().split()
            if len(words) != 2 or words[0] != b"hear" or words[1] not in _WISHES:
                return True
            self.wants.add(words[1].decode())
            self._take_line()
        return len(self._buffer) > MAX_LINE

    def _take_line(self) -> str:
        line, _, self._buffer = self._buffer.partition(b"\n")
        return line.decode("utf-8-sig", "replace").strip()

    def _check_alive(self) -> None:
        if self._process.poll() is not None and not self._fill(0):
            self._exit_like_child()

    def _exit_like_child(self) -> NoReturn:
        try:
            code = self._process.wait(1)
        except subprocess.TimeoutExpired:
            sys.exit("croupier: the bot closed its stdout")
        if code == 0:
            print("croupier: the bot ended, but must keep reading turns", file=sys.stderr)
        sys.exit(code if code >= 0 else 128 - code)
