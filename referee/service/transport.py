"""How the referee exchanges messages with one bot. gRPC's transport is in `connection.py`."""

import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Protocol, TypeAlias

import trio

from croupier.v1 import referee_pb2 as pb

Hear: TypeAlias = Callable[[bytes, float], None]
"""It is given a message from the bot, and the `time.perf_counter` of its arrival."""


class Transport(Protocol):
    """The referee's end of one stream of the protocol's messages."""

    def send(self, message: bytes) -> None:
        """Queue a message. This never blocks, even if the bot does not read."""

    async def receive(self) -> tuple[bytes, float]:
        """Return the next message and when it arrived, or raise `trio.EndOfChannel`."""

    async def relay(self, hear: Hear) -> None:
        """Give `hear` every further message, until the stream ends."""

    def finish(self) -> None:
        """End the stream politely, after what has been sent."""

    def abort(self) -> None:
        """End the stream now."""

    def hang_up(self) -> None:
        """Note that no more messages will come. Those that have arrived can still be received."""


class BotEnd(Protocol):
    """The bot's end of a stream. It joins, and then iterates the stream for its batches."""

    last_sent: float
    """When the referee sent its latest message, by `time.perf_counter`."""

    async def join(self, hello: pb.Hello) -> pb.Welcome:
        """Say hello, and return the welcome. Raise `trio.EndOfChannel` if none comes."""

    def say(self, request: pb.PlayRequest, arrived: float | None = None) -> None:
        """Send a message, which is taken to have arrived now unless a time is given."""

    def hang_up(self) -> None: ...

    def __aiter__(self) -> AsyncIterator[pb.Batch]: ...


class MemoryTransport:
    """A stream whose other end is a task of this process. It is a `Transport` and a `BotEnd`."""

    def __init__(self) -> None:
        self._to_bot, self._for_bot = trio.open_memory_channel[bytes](math.inf)
        self._to_referee, self._for_referee = trio.open_memory_channel[tuple[bytes, float]](
            math.inf
        )
        self._hear: Hear | None = None
        self.last_sent = 0.0

    def send(self, message: bytes) -> None:
        self.last_sent = time.perf_counter()
        with suppress(trio.ClosedResourceError):
            self._to_bot.send_nowait(message)

    async def receive(self) -> tuple[bytes, float]:
        return await self._for_referee.receive()

    async def relay(self, hear: Hear) -> None:
        self._hear = hear  # From now on, no task need be woken for a message.
        try:
            async for message, arrived in self._for_referee:
                hear(message, arrived)
        finally:
            self._hear = None

    def finish(self) -> None:
        self._to_bot.close()

    def abort(self) -> None:
        self.finish()
        self.hang_up()

    def hang_up(self) -> None:
        self._hear = None
        self._to_referee.close()

    # The bot's end.

    def say(self, request: pb.PlayRequest, arrived: float | None = None) -> None:
        message, arrived = request.SerializeToString(), arrived or time.perf_counter()
        if self._hear:
            self._hear(message, arrived)
        else:
            with suppress(trio.ClosedResourceError):
                self._to_referee.send_nowait((message, arrived))

    async def join(self, hello: pb.Hello) -> pb.Welcome:
        self.say(pb.PlayRequest(hello=hello))
        return pb.PlayResponse.FromString(await self._for_bot.receive()).welcome

    def __aiter__(self) -> AsyncIterator[pb.Batch]:
        return self

    async def __anext__(self) -> pb.Batch:
        return pb.PlayResponse.FromString(await anext(self._for_bot)).batch
