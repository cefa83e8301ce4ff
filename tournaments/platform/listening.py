"""A TCP port for one program to connect to, even from inside a sandbox."""

import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import trio

from tournaments.platform.channels import SocketChannel

HOST = "127.0.0.1"
_PORT_IN_A_SANDBOX = 18791
"""A sandbox has a network of its own, so no port is taken there."""
_STAYING = ("sh", "-c", '"$@" </dev/null || exit; read _; exit 0', "sh")
"""A script may exit happily, and leave the program that it started to connect. This stays until its
stdin is closed, since all that a command has started ends with it."""


class Listener:
    def __init__(self, is_sandboxed: bool) -> None:
        self._sockets = ExitStack()
        self._ours, self._theirs = map(self._sockets.enter_context, socket.socketpair())
        self.stdin = None if sys.platform == "win32" else self._theirs.fileno()
        """What the `command` must be given."""
        self._server = None
        if not is_sandboxed:
            self._server = self._sockets.enter_context(socket.create_server((HOST, 0)))
        self._channel: SocketChannel | None = None

    def command(self, argv: Sequence[str]) -> list[str]:
        """Return the command that runs a program with the host and the port after its arguments."""
        port = str(self._server.getsockname()[1] if self._server else _PORT_IN_A_SANDBOX)
        words = [*(() if self.stdin is None else _STAYING), *argv, HOST, port]
        if self._server:
            return words
        script = Path(__file__).with_name("linux") / "port_opener.py"
        return [sys.executable, "-I", "-S", str(script), port, *words]

    async def accept(self) -> SocketChannel:
        with self._server or await self._port_from_the_sandbox() as server:
            server.setblocking(False)
            while not self._channel:
                await trio.lowlevel.wait_readable(server)
                with suppress(BlockingIOError, ConnectionError):
                    self._channel = SocketChannel(self._sockets.enter_context(server.accept()[0]))
        return self._channel

    async def _port_from_the_sandbox(self) -> socket.socket:
        """It is sent before any of the bot's own code has run."""
        await trio.lowlevel.wait_readable(self._ours)
        return socket.socket(fileno=socket.recv_fds(self._ours, 1, 1)[1][0])

    async def hang_up(self) -> None:
        """Let the program hear the connection close, and let the command end when it has gone."""
        if self._channel:
            with suppress(OSError):
                self._channel.socket.shutdown(socket.SHUT_WR)
            with trio.move_on_after(0.8):
                while await self._channel.read():
                    await trio.sleep(0.01)
        self._ours.close()

    def close(self) -> None:
        self._sockets.close()
