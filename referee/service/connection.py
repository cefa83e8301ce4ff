"""One bot's stream, between a call on grpcio's threads and its reader on trio's."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import trio

from referee.service.calls import Call
from referee.service.inbox import Inbox

UNREAD_MESSAGES = 16
"""Past this, a bot's further messages wait on its own side."""


class Connection:
    def __init__(self, call: Call, inbox: Inbox) -> None:
        self._inbox = inbox
        self._keep, self._kept = trio.open_memory_channel[tuple[bytes, float]](math.inf)
        self._hear: Callable[[bytes, float], None] | None = None
        self._open = True
        self._lock = threading.Lock()  # It guards the rest.
        self._call: Call | None = call
        self._outbox: deque[bytes | None] = deque()  # The first is on its way.
        self._unread = 0

    def send(self, message: bytes | None) -> None:
        """Queue a message. This never blocks, even if the bot does not read."""
        with self._lock:
            self._outbox.append(message)
            if len(self._outbox) == 1:
                self._send_next()

    async def receive(self) -> tuple[bytes, float]:
        """Return the next message and the `time.perf_counter` of its arrival, or raise
        `trio.EndOfChannel`.
        """
        message = await self._kept.receive()
        self._make_room()
        return message

    async def relay(self, hear: Callable[[bytes, float], None]) -> None:
        """Give `hear` what `receive` would, with no task to wake, until the stream ends."""
        try:
            with suppress(trio.EndOfChannel):
                while self._kept.statistics().current_buffer_used:
                    hear(*await self.receive())
                self._hear = hear
                await self._kept.receive()
        finally:
            self._hear = None

    def finish(self) -> None:
        """End the stream politely, after what has been sent."""
        self.send(None)

    def abort(self) -> None:
        """End the stream now."""
        if call := self.let_go():
            call.cancel()
        self._close()

    def hang_up(self) -> None:
        """Note that no more messages will come. Those that have arrived can still be received."""
        self._inbox.put(self._close)

    def _close(self) -> None:
        self._open = False
        self._keep.close()

    def _deliver(self, message: bytes, arrived: float) -> None:
        if self._open and self._hear:
            self._hear(message, arrived)
            self._make_room()
        elif self._open:
            self._keep.send_nowait((message, arrived))

    def _make_room(self) -> None:
        with self._lock:
            self._unread -= 1
            if self._unread == UNREAD_MESSAGES - 1:
                self._read_next()

    # These run on any thread.

    def begin(self) -> None:
        with self._lock:
            self._read_next()

    def let_go(self) -> Call | None:
        """Start nothing more on the call: its server may be about to stop."""
        with self._lock:
            call, self._call = self._call, None
        return call

    def _read_next(self) -> None:
        if self._call:
            self._call.receive(self._arrive)
        else:
            self.hang_up()

    def _arrive(self, message: bytes | None) -> None:
        if message is None:
            return self.hang_up()
        with self._lock:
            self._unread += 1
            self._inbox.put(partial(self._deliver, message, time.perf_counter()))
            if self._unread < UNREAD_MESSAGES:
                self._read_next()
        return None

    def _send_next(self) -> None:
        if not self._call:
            self._outbox.clear()
        elif (message := self._outbox[0]) is None:
            self._call.finish()
        else:
            self._call.send(message, self._sent)

    def _sent(self) -> None:
        with self._lock:
            self._outbox.popleft()
            if self._outbox:
                self._send_next()
