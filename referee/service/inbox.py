"""Carries work from grpcio's threads to trio's, in order."""

import queue
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import trio

LINGER = 0.001
"""How many seconds a quick reply is waited for. Waking through trio costs more than a move."""
LONGEST_LINGER = 0.01
"""The most seconds of that, before other tasks get a turn."""


class Inbox:
    def __init__(self) -> None:
        self._queue: queue.Queue[Callable[[], None]] = queue.Queue()
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._wake_writer.setblocking(False)
        self._asleep = False

    def put(self, work: Callable[[], None]) -> None:
        """Queue some work for trio's thread. Any thread may call this."""
        self._queue.put(work)
        if self._asleep:
            self._asleep = False
            with suppress(OSError):
                self._wake_writer.send(b"!")

    def close(self) -> None:
        self._wake_writer.close()
        self._wake_reader.close()

    def catch_up(self) -> None:
        """Do all that has been put so far."""
        for _ in range(self._queue.qsize()):
            self._queue.get_nowait()()

    async def work(self) -> None:
        while True:
            rested = time.perf_counter()
            self._asleep = True  # Before the look, so that what is put after it wakes this.
            if self._queue.empty():
                await trio.lowlevel.wait_readable(self._wake_reader)
                self._wake_reader.recv(4096)
            else:
                await trio.lowlevel.checkpoint()
            self._asleep = False
            woken = time.perf_counter()
            self.catch_up()
            if woken - rested < LINGER:
                self._linger(woken + LONGEST_LINGER)

    def _linger(self, until: float) -> None:
        while time.perf_counter() < until:
            try:
                work = self._queue.get(timeout=LINGER)
            except queue.Empty:
                return
            work()
