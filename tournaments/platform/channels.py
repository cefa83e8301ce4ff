"""Bytes to and from another program, over pipes or a socket.

trio's own streams give up the processor three times for each question and answer. That would cost
more than the move does, so these give it up only when they must wait.
"""

import os
import socket
import sys
from contextlib import suppress
from typing import Protocol

import trio

_CHUNK = 16 * 1024


class Channel(Protocol):
    async def write(self, data: bytes) -> None:
        """Send all of it, unless the other end has gone."""

    async def read(self) -> bytes:
        """Wait for some bytes. Return none if no more will come."""

    def read_now(self) -> bytes:
        """Return any bytes that have already come."""


class SocketChannel:
    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection

    async def write(self, data: bytes) -> None:
        while data:
            try:
                data = data[self.socket.send(data) :]
            except BlockingIOError:
                await trio.lowlevel.wait_writable(self.socket)
            except OSError:
                return

    async def read(self) -> bytes:
        while True:
            await trio.lowlevel.wait_readable(self.socket)
            try:
                return self.socket.recv(_CHUNK)
            except BlockingIOError:
                continue
            except OSError:
                return b""

    def read_now(self) -> bytes:
        try:
            return self.socket.recv(_CHUNK)
        except OSError:
            return b""


if sys.platform == "win32":
    import queue
    import threading

    class Pipes:
        """Windows cannot wait until a pipe is ready, so a thread waits on each."""

        def __init__(self) -> None:
            (self.stdin, self._input), (self._output, self.stdout) = os.pipe(), os.pipe()
            self._childs_ends = [self.stdin, self.stdout]
            self._to_send: queue.Queue[bytes] = queue.Queue()
            self._sent = self._read_by_child = 0
            self._keep, self._received = trio.open_memory_channel[bytes](2)

        def note_start(self) -> None:
            self._close_childs_ends()
            threading.Thread(target=self._send, daemon=True).start()
            token = trio.lowlevel.current_trio_token()
            threading.Thread(target=self._receive, args=[token], daemon=True).start()

        def _send(self) -> None:
            with suppress(OSError), open(self._input, "wb") as pipe:
                for data in iter(self._to_send.get, b""):
                    pipe.write(data)
                    pipe.flush()
                    os.fsync(self._input)  # On a pipe, this waits until all has been read.
                    self._read_by_child += 1

        def _receive(self, token: trio.lowlevel.TrioToken) -> None:
            gone = (OSError, trio.BrokenResourceError, trio.RunFinishedError, trio.Cancelled)
            with suppress(*gone), open(self._output, "rb", buffering=0) as pipe:
                while data := pipe.read(_CHUNK):
                    trio.from_thread.run(self._keep.send, data, trio_token=token)
                trio.from_thread.run_sync(self._keep.close, trio_token=token)

        async def write(self, data: bytes) -> None:
            while self._to_send.qsize() > 64:
                await trio.sleep(0.01)
            self._sent += 1
            self._to_send.put(data)

        async def read(self) -> bytes:
            return await anext(self._received, b"")

        def read_now(self) -> bytes:
            with suppress(trio.WouldBlock, trio.EndOfChannel):
                return self._received.receive_nowait()
            return b""

        def is_all_read(self) -> bool:
            return self._read_by_child == self._sent

        def close_input(self) -> None:
            self._to_send.put(b"")

        def close(self) -> None:
            self.close_input()
            self._close_childs_ends()
            self._received.close()

        def _close_childs_ends(self) -> None:
            while self._childs_ends:
                os.close(self._childs_ends.pop())

    async def read_waiting(pipe: trio.abc.ReceiveStream) -> bytes:
        """Windows cannot read without waiting, so this lets the task that does that catch up."""
        for _ in range(4):
            await trio.lowlevel.checkpoint()
        return b""

else:
    import fcntl
    import termios

    class Pipes:
        """A program's stdin and stdout."""

        def __init__(self) -> None:
            (self.stdin, self._input), (self._output, self.stdout) = os.pipe(), os.pipe()
            self._open = {self.stdin, self._input, self._output, self.stdout}
            os.set_blocking(self._input, False)
            os.set_blocking(self._output, False)

        def note_start(self) -> None:
            """The program has its ends. Its stdin stays open here, to ask how much is unread."""
            self._close(self.stdout)

        async def write(self, data: bytes) -> None:
            while data:
                try:
                    data = data[os.write(self._input, data) :]
                except BlockingIOError:
                    await trio.lowlevel.wait_writable(self._input)

        async def read(self) -> bytes:
            while True:
                await trio.lowlevel.wait_readable(self._output)
                try:
                    return os.read(self._output, _CHUNK)
                except BlockingIOError:
                    continue

        def read_now(self) -> bytes:
            return _read_now(self._output)

        def is_all_read(self) -> bool:
            """Say whether the program has read all that was written."""
            return not any(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)))

        def close_input(self) -> None:
            self._close(self._input)

        def close(self) -> None:
            for descriptor in list(self._open):
                self._close(descriptor)

        def _close(self, descriptor: int) -> None:
            if descriptor in self._open:
                self._open.remove(descriptor)
                os.close(descriptor)

    def _read_now(descriptor: int, most: int = _CHUNK) -> bytes:
        try:
            return os.read(descriptor, most)
        except BlockingIOError:
            return b""

    async def read_waiting(pipe: trio.abc.ReceiveStream) -> bytes:
        """Return what is waiting in one of a process's pipes, which another task may also read."""
        assert isinstance(pipe, trio.lowlevel.FdStream)
        return _read_now(pipe.fileno(), 64 * 1024) if pipe.fileno() >= 0 else b""
