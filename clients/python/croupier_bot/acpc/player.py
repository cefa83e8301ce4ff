"""The program behind the bridge, and the socket to it."""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

MAX_LINE = 64 * 1024


class Player:
    def __init__(self, command: Sequence[str]) -> None:
        """Start it, and wait until it has connected and given its version."""
        environment = {k: v for k, v in os.environ.items() if k != "CROUPIER_TOKEN"}
        with socket.create_server(("127.0.0.1", 0)) as listener:
            try:
                words = [*command, *map(str, listener.getsockname())]
                self._process = subprocess.Popen(words, stdin=subprocess.DEVNULL, env=environment)
            except OSError as error:
                sys.exit(f"cannot start {command[0]}: {error.strerror}")
            self._socket = self._accept(listener)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lines = self._socket.makefile("rb")
        if not (version := self.read()).startswith("VERSION:2."):
            sys.exit(f"croupier: the player must first send VERSION:2.0.0, not {version[:80]!r}")

    def _accept(self, listener: socket.socket) -> socket.socket:
        """Wait for the player to connect.

        A script may exit happily, and leave the player that it started to connect.
        """
        listener.settimeout(0.02)
        while True:
            with suppress(TimeoutError):
                return listener.accept()[0]
            if self._process.poll():
                self._exit_like_it()

    def send(self, states: Sequence[str]) -> None:
        try:
            self._socket.sendall("".join(f"{state}\r\n" for state in states).encode())
        except OSError:
            self._exit_like_it()

    def read(self) -> str:
        """Return the next line that is not a comment."""
        while True:
            try:
                line = self._lines.readline(MAX_LINE)
            except OSError:
                line = b""
            if not line:
                self._exit_like_it()
            if line.strip() and not line.startswith((b"#", b";")):
                return line.decode(errors="replace").strip()

    def stop(self) -> None:
        """Stop the player. As at the end of a match, it hears the connection close."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.8)

    def _exit_like_it(self) -> NoReturn:
        with suppress(subprocess.TimeoutExpired):
            if code := self._process.wait(0.5):
                sys.exit(code if code > 0 else 128 - code)
        sys.exit("croupier: the player closed its connection")
