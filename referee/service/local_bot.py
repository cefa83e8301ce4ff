"""A bot whose code is trusted, and so plays as a task of the referee's own process."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

import trio

from referee.dispatch.bot_status import Trouble
from referee.dispatch.clock import Usage
from referee.engine.records import LogTag
from referee.service.transport import MemoryTransport

Play: TypeAlias = Callable[[MemoryTransport], Awaitable[None]]
"""It plays until its stream ends. It is sent the same bytes as any other bot."""


class LocalBot:
    """It stands where a process would. An error in its task stops the referee."""

    def __init__(self, nursery: trio.Nursery, play: Play) -> None:
        self.transport = MemoryTransport()
        self.ended = trio.Event()
        self._scope = trio.CancelScope()
        nursery.start_soon(self._run, play)

    async def _run(self, play: Play) -> None:
        try:
            with self._scope, suppress(trio.EndOfChannel):
                await play(self.transport)
        finally:
            self.ended.set()

    async def stop(self, grace: float = 0) -> None:
        self._scope.cancel()
        await self.ended.wait()

    def usage(self) -> Usage:
        return Usage()

    def wake(self, finished_a_game: bool = False, log_tags: Sequence[LogTag | None] = ()) -> None:
        """It is never frozen, and it prints nothing."""

    def rest(self) -> None:
        """It has no limits to check."""

    def ending(self) -> str:
        return "stopped"

    def explain(self, trouble: Trouble) -> Trouble:
        return trouble
