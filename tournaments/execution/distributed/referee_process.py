"""A referee in a process of its own, which plays blocks on request.

Both ends of the two pipes are this module, so they speak pickle. The pipes are not stdin and
stdout, which a game's own code can reach, and bots never hold either end.
"""

import os
import pickle
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

import trio

from referee.dispatch.settings import Capacity
from referee.engine.records import Report
from referee.errors import RefereeError
from tournaments.execution.executors.chunks import ChunkLimits
from tournaments.execution.executors.local import collect_seldom, local_executor
from tournaments.execution.trials import try_out_field
from tournaments.model.bots import Bot
from tournaments.model.errors import SAFE_TO_RESUME, Failure, first_cause
from tournaments.model.setup import Setup
from tournaments.platform.pipes import open_parents_pipes, start_with_pipes
from tournaments.schedules.schedule import Block, BlockSet


@dataclass(frozen=True)
class RefereeConfig:
    """What a referee needs before its first fixture."""

    setup: Setup
    bots: tuple[Bot, ...]
    capacity: Capacity
    chunk_limits: ChunkLimits


class RefereeProcess:
    """Blocking, for use from a thread. Its bots live from one request to the next."""

    def __init__(self, config: RefereeConfig, environment: Mapping[str, str] | None = None) -> None:
        self._process, self._requests, self._replies = start_with_pipes(__name__, environment)
        _send(self._requests, config)
        self._tables_wanted: int | None = None

    def tables_wanted(self) -> int:
        """Wait until its bots have been tried, and return how many tables they would like open."""
        if self._tables_wanted is None:
            self._tables_wanted = self._receive()
        return self._tables_wanted

    def play(self, chunk: Sequence[Block]) -> Iterator[list[Report]]:
        """Yield reports as they come, until the chunk is played. An empty chunk ends its bots."""
        _send(self._requests, chunk)
        self.tables_wanted()
        while (reports := self._receive()) is not None:
            yield reports

    def _receive(self) -> Any:
        try:
            message = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            code = self._process.wait()
            raise Failure(f"a referee process ended with code {code}. {SAFE_TO_RESUME}") from None
        if isinstance(message, Exception):
            raise message
        return message

    def stop(self) -> None:
        """It hands over the games that it has finished, ends its bots and exits."""
        with suppress(OSError):
            self._requests.close()

    def wait(self) -> None:
        self._replies.close()
        self._process.wait()


def _send(pipe: IO[bytes], message: object) -> None:
    with suppress(OSError, ValueError):
        pickle.dump(message, pipe)
        pipe.flush()


async def _serve(inbox: IO[bytes], outbox: IO[bytes]) -> None:
    config: RefereeConfig = pickle.load(inbox)
    reports: list[Report] = []
    has_begun = False
    offer, requests = trio.open_memory_channel[Sequence[Block]](1)

    def flush() -> None:
        if reports:
            _send(outbox, reports)
            reports.clear()

    async def keep_flushing() -> None:
        while True:
            await trio.sleep(0.05)
            flush()

    async def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                request = await trio.to_thread.run_sync(pickle.load, inbox, abandon_on_cancel=True)
                await offer.send(request)
        nursery.cancel_scope.cancel()  # The runner has finished, stopped or died.

    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            setup, bots, capacity = config.setup, config.bots, config.capacity
            async with local_executor(setup, bots, capacity, reports.append) as executor:
                executor.chunk_limits = config.chunk_limits
                await try_out_field(executor)
                _send(outbox, executor.referee.tables_wanted)
                has_begun = True
                nursery.start_soon(keep_flushing)
                async for chunk in requests:
                    if chunk:
                        await executor.play(BlockSet(chunk, len(chunk)), reports.append)
                    else:
                        await executor.stop_bots()
                    executor.pass_on_output()
                    flush()
                    _send(outbox, None)
    finally:
        if has_begun:
            flush()


def main() -> None:
    inbox, outbox = open_parents_pipes()
    collect_seldom()  # For good, so that its exit does not wait for a collection.
    try:
        trio.run(_serve, inbox, outbox)
    except* EOFError:
        pass
    except* (Failure, RefereeError) as group:
        _send(outbox, first_cause(group))
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(0)  # A thread may still be blocked on its pipe.
