"""The executor with several referees on this machine, each in a process of its own."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial

import trio

from referee.engine.records import Report
from tournaments.execution.distributed.referee_process import RefereeConfig, RefereeProcess
from tournaments.execution.executors.chunks import ChunkQueue
from tournaments.execution.executors.executor import Executor, OnNews, OnRecord, ignore, pass_on
from tournaments.model.errors import Failure
from tournaments.schedules.schedule import Block, BlockSet


class MultiProcessExecutor(Executor):
    """Use `multi_process_executor`."""

    def __init__(self, configs: Sequence[RefereeConfig], seconds: float, on_news: OnNews) -> None:
        self.chunk_limits = configs[0].chunk_limits
        self.referees = [RefereeProcess(config) for config in configs]
        self._queue = ChunkQueue(len(configs), seconds)
        self._on_news = on_news
        self._threads = trio.CapacityLimiter(len(configs))

    async def tables_wanted(self) -> int:
        """Wait until the bots have been tried, and return how many tables they would like open."""
        first = self.referees[0]
        return await trio.to_thread.run_sync(first.tables_wanted, abandon_on_cancel=True)

    async def play(self, blocks: BlockSet, on_record: OnRecord) -> None:
        self._queue.begin(blocks)
        async with trio.open_nursery() as nursery:
            for referee in self.referees:
                nursery.start_soon(self._keep_busy, referee, on_record)

    async def stop_bots(self) -> None:
        async with trio.open_nursery() as nursery:
            for referee in self.referees:
                nursery.start_soon(self._ask, referee, [], ignore)

    async def _keep_busy(self, referee: RefereeProcess, on_record: OnRecord) -> None:
        queue = self._queue
        while chunk := queue.take():
            began = time.monotonic()
            await self._ask(referee, chunk, on_record)
            queue.note_time(chunk, time.monotonic() - began)

    async def _ask(self, referee: RefereeProcess, chunk: list[Block], on_record: OnRecord) -> None:
        """Wait for a referee on a thread. Cancelling this stops it, to free the thread."""
        token = trio.lowlevel.current_trio_token()

        def relay() -> None:
            for reports in referee.play(chunk):
                trio.from_thread.run_sync(deliver, reports, trio_token=token)

        async def stop_if_cancelled() -> None:
            try:
                await trio.sleep_forever()
            finally:
                if not is_done:
                    referee.stop()

        deliver: Callable[[list[Report]], None] = partial(pass_on, on_record, self._on_news)
        is_done = False
        async with trio.open_nursery() as nursery:
            nursery.start_soon(stop_if_cancelled)
            try:
                await trio.to_thread.run_sync(relay, limiter=self._threads)
            except Failure:
                await trio.lowlevel.checkpoint_if_cancelled()
                raise
            is_done = True
            nursery.cancel_scope.cancel()


@asynccontextmanager
async def multi_process_executor(
    configs: Sequence[RefereeConfig], seconds: float, on_news: OnNews
) -> AsyncIterator[MultiProcessExecutor]:
    """Start a referee for each config. Each is given chunks that take about `seconds`."""
    executor = MultiProcessExecutor(configs, seconds, on_news)
    try:
        yield executor
    finally:
        for referee in executor.referees:
            referee.stop()
        with trio.CancelScope(shield=True):
            for referee in executor.referees:
                await trio.to_thread.run_sync(referee.wait)
