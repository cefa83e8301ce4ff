"""One process and its stream: the handshake, its messages, and ending it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import trio

from referee.dispatch import events
from referee.dispatch.answers import Illegal, parse
from referee.dispatch.bot_status import Trouble, Wishes
from referee.dispatch.clock import Usage
from referee.dispatch.orders import Release, Send
from referee.engine.records import LogTag
from referee.service.transport import Transport

GRACE = 1.0
"""Seconds that a process has to exit by itself when its stream ends."""

HUNG_UP = Trouble("crash", "its stream ended: it hung up, or sent a message of over 4 MB")


class Running(Protocol):
    """A process that has been started."""

    ended: trio.Event

    @property
    def transport(self) -> Transport | None:
        """The way to reach it, unless it will connect to the gRPC server by itself."""

    def usage(self) -> Usage: ...

    def wake(self, finished_a_game: bool = False, log_tags: Sequence[LogTag | None] = ()) -> None:
        """It is about to be sent a message."""

    def rest(self) -> None: ...

    async def stop(self, grace: float = 0) -> None: ...

    def ending(self) -> str:
        """Return the words that finish the sentence "it ...", about how it ended."""

    def explain(self, trouble: Trouble) -> Trouble:
        """Add what can be told now that it has ended."""


class Launch(Protocol):
    async def __call__(self, bot: str, variables: Mapping[str, str], /) -> Running:
        """Start a process of a bot, with these in its environment."""


@dataclass(eq=False)
class Link:
    number: int
    bot: str
    connection: Transport | None = None
    process: Running | None = None
    """A guest has none."""
    joined: bool = False
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    """Cancelled when the dispatcher is done with it."""
    trouble: Trouble | None = None
    release: Release | None = None
    _connected: trio.Event = field(default_factory=trio.Event)

    def connect(self, connection: Transport) -> None:
        self.connection = connection
        self._connected.set()
        if self.scope.cancel_called:
            connection.abort()

    def send(self, order: Send) -> None:
        assert self.connection
        if self.process:
            self.process.wake(order.finished_a_game, order.log_tags)
        self.connection.send(order.message)

    async def listen(self, welcome: bytes, tell: Callable[[events.DispatcherEvent], None]) -> None:
        """Pass the process's messages on, until `scope` is cancelled."""
        with self.scope:
            async with trio.open_nursery() as nursery:
                if self.process:
                    nursery.start_soon(self._notice_exit, self.process)
                tell(events.Broke(self.number, await self._relay(welcome, tell)))
                nursery.cancel_scope.cancel()

    async def _notice_exit(self, process: Running) -> None:
        await process.ended.wait()
        self._connected.set()
        if self.connection:
            self.connection.hang_up()

    async def _relay(
        self, welcome: bytes, tell: Callable[[events.DispatcherEvent], None]
    ) -> Trouble:
        def hear(message: bytes, arrived: float) -> None:
            if not self.scope.cancel_called:
                tell(events.Heard(self.number, message, arrived))

        await self._connected.wait()
        if not self.connection:
            return HUNG_UP
        try:
            message, _ = await self.connection.receive()
            if (request := parse(message)).WhichOneof("body") != "hello":
                raise Illegal("its first message was not a Hello")
        except trio.EndOfChannel:
            return HUNG_UP
        except Illegal as problem:
            return Trouble("illegal", str(problem))
        await trio.lowlevel.checkpoint_if_cancelled()
        self.connection.send(welcome)
        self.joined = True
        tell(events.Joined(self.number, self.bot, Wishes.of(request.hello)))
        await self.connection.relay(hear)
        await trio.lowlevel.checkpoint_if_cancelled()
        return HUNG_UP

    async def end(self) -> Trouble | None:
        """End the process and the stream, and give the whole account of any trouble."""
        trouble, process, connection = self.trouble, self.process, self.connection
        release = self.release or Release(self.number)
        if connection and not trouble:
            if release.last_words:
                self.send(release.last_words)
            connection.finish()
        if process and trouble is HUNG_UP:
            with trio.move_on_after(GRACE):
                await process.ended.wait()
                when = "" if self.joined else " before it connected"
                trouble = Trouble("crash", f"it {process.ending()}{when}")
        if process:
            await process.stop(0 if trouble else GRACE + release.seconds)
        if connection:
            connection.abort()
        return process.explain(trouble) if process and trouble else trouble
