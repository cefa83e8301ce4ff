"""One bot's stream, between its call on the server's thread and its reader on trio's."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import grpc
import trio

from referee.service.inbox import Inbox

UNREAD_MESSAGES = 16
"""Past this, a bot's further messages wait on its own side."""


class Connection:
    """It is made on the server's thread, where `serve` runs. All else is for trio's."""

    def __init__(self, inbox: Inbox) -> None:
        self._inbox, self._loop = inbox, asyncio.get_running_loop()
        self._keep, self._kept = trio.open_memory_channel[tuple[bytes, float]](math.inf)
        self._hear: Callable[[bytes, float], None] | None = None
        self._open = True
        self._outbox = asyncio.Queue[bytes | None]()
        self._room = asyncio.Event()
        self._arrived = self._taken = 0
        self._ended = asyncio.Event()

    def _tell_server(self, work: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # It has stopped.
            self._loop.call_soon_threadsafe(work)

    def send(self, message: bytes | None) -> None:
        """Queue a message. This never blocks, even if the bot does not read."""
        self._tell_server(partial(self._outbox.put_nowait, message))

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
        self._tell_server(self._ended.set)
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
        self._taken += 1
        if self._arrived - self._taken >= UNREAD_MESSAGES - 1:
            self._tell_server(self._room.set)

    async def serve(self, call: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        """Carry messages both ways, until either end has had enough."""
        tasks = []
        try:
            await call.send_initial_metadata(())
            tasks = [asyncio.create_task(carry(call)) for carry in (self._write, self._read)]
            await self._ended.wait()
            if not tasks[0].done():
                call.set_code(grpc.StatusCode.CANCELLED)
                call.set_details("the referee has ended the stream")
        finally:
            for task in tasks:
                task.cancel()
            self.hang_up()

    async def _write(self, call: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        with suppress(grpc.aio.BaseError):  # The bot has gone.
            while (message := await self._outbox.get()) is not None:
                await call.write(message)
        self._ended.set()

    async def _read(self, call: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        with suppress(grpc.aio.BaseError):
            while isinstance(message := await call.read(), bytes):
                self._arrived += 1
                self._inbox.put(partial(self._deliver, message, time.perf_counter()))
                while self._arrived - self._taken >= UNREAD_MESSAGES:
                    await self._room.wait()
                    self._room.clear()
        self.hang_up()
