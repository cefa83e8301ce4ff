"""The executor whose referees are on a Dask cluster. This process alone writes the store.

Any call to Dask can wait for minutes on a frozen worker or scheduler. So each is made on a thread
that can be left behind, and none holds up a signal.
"""

import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import trio
from distributed import Client

from referee.engine.records import Notice
from referee.errors import RefereeError
from tournaments.bots.archive import pack
from tournaments.execution.distributed import dask_worker
from tournaments.execution.distributed.dask_internals import abandon, last_heartbeats
from tournaments.execution.executors.chunks import ChunkLimits, ChunkQueue
from tournaments.execution.executors.executor import Executor, OnNews, OnRecord, ignore, pass_on
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import SAFE_TO_RESUME, Failure, InputError
from tournaments.model.setup import Setup
from tournaments.schedules.schedule import Block, BlockSet

T = TypeVar("T")

CONNECT_SECONDS = 10
SILENCE_SECONDS = 30
"""A worker or a scheduler that says nothing for this long is taken to be gone."""
FAILURES = 3
"""How many chunks in a row may fail on one worker."""
_FAREWELL_SECONDS = 3
_POLL_SECONDS = 0.02
_LOST = f"the connection to the Dask scheduler was lost. {SAFE_TO_RESUME}"


def _at_most(seconds: float, call: Callable[[], object]) -> None:
    def quietly() -> None:
        with suppress(BaseException):
            call()

    thread = threading.Thread(target=quietly, daemon=True)
    thread.start()
    thread.join(seconds)


@contextmanager
def connect(address: str) -> Iterator[Any]:
    # Dask gives several of its loggers a level and a handler of their own.
    for name in {"distributed", "tornado", "asyncio", *logging.root.manager.loggerDict}:
        if name.partition(".")[0] in ("distributed", "tornado", "asyncio"):
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [logging.NullHandler()], False
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address}: {error}. Start one with "
            "`dask scheduler`, and give the address that it prints."
        ) from None
    try:
        yield client
    finally:
        _at_most(_FAREWELL_SECONDS, partial(client.close, timeout=_FAREWELL_SECONDS))
        abandon(client)


async def _call(function: Callable[[], T]) -> T:
    return await trio.to_thread.run_sync(function, abandon_on_cancel=True)


@asynccontextmanager
async def dask_executor(
    client: Any,
    setup: Setup,
    bots: Sequence[Bot],
    chunk_limits: ChunkLimits,
    seconds: float,
    on_news: OnNews,
) -> AsyncIterator[Executor]:
    """Send the bots to every worker. Each is then given chunks that take about `seconds`."""
    name = f"croupier-{secrets.token_hex(8)}"
    archives = {bot.source: pack(bot) for bot in bots if isinstance(bot, Program)}
    try:
        await _enlist(client, dask_worker.Run(setup, bots, archives, chunk_limits), name)
        executor = DaskExecutor(client, name, ChunkQueue(1, seconds), on_news)
        executor.chunk_limits = chunk_limits
        yield executor
    finally:
        _at_most(_FAREWELL_SECONDS, partial(client.unregister_worker_plugin, name))


async def _enlist(client: Any, run: dask_worker.Run, name: str) -> None:
    """Send the run to every worker.

    Dask waits for every worker's reply. One that is frozen must not hold up the rest.
    """
    try:
        with trio.move_on_after(SILENCE_SECONDS):
            await _call(partial(client.register_plugin, run, name=name))
    except Exception as error:
        raise Failure(
            f"the cluster refused the run: {error!r}. Is Croupier installed there?"
        ) from None


class DaskExecutor(Executor):
    """Each task is tied to one worker. If that worker goes, its chunk is given out again."""

    def __init__(self, client: Any, run: str, queue: ChunkQueue, on_news: OnNews) -> None:
        self._client, self._run, self._queue, self._on_news = client, run, queue, on_news
        self._busy: dict[str, tuple[Any, list[Block]]] = {}  # This and the next two, by address.
        self._heard: dict[
            str, tuple[float, float]
        ] = {}  # The last heartbeat, and when it was seen.
        self._failures: Counter[str] = Counter()
        self._workers: list[str] = []
        self._with_bots: set[str] = set()
        self._counted = 0.0
        self._generation = 0

    async def play(self, blocks: BlockSet, on_record: OnRecord) -> None:
        self._queue.begin(blocks)
        while True:
            await self._collect_finished(on_record)
            idle = [address for address in self._workers if address not in self._busy]
            chunk = self._queue.take()
            if chunk and idle:
                self._with_bots.add(idle[0])
                await self._submit(idle[0], chunk)
            elif chunk or self._busy:
                self._queue.give_back(chunk)
                await trio.sleep(_POLL_SECONDS)
            else:
                return

    async def stop_bots(self) -> None:
        for address in self._with_bots.intersection(self._workers):
            await self._submit(address, [])
        self._with_bots.clear()
        while self._busy:
            await trio.sleep(_POLL_SECONDS)
            await self._collect_finished(ignore)
        self._generation += 1

    async def _collect_finished(self, on_record: OnRecord) -> None:
        if time.monotonic() - self._counted > 1:
            await self._refresh_workers()
        for address, (task, chunk) in list(self._busy.items()):
            if address not in self._workers or task.done():
                del self._busy[address]
                if not (task.done() and await self._collect(address, task, chunk, on_record)):
                    self._queue.give_back(chunk)

    async def _submit(self, address: str, chunk: list[Block]) -> None:
        task = dask_worker.play, self._run, self._generation, chunk
        submit = partial(self._client.submit, *task, pure=False, workers=[address])
        self._busy[address] = await self._ask(submit), chunk

    async def _ask(self, function: Callable[[], T]) -> T:
        with suppress(Exception), trio.move_on_after(SILENCE_SECONDS):
            if self._client.status == "running":
                return await _call(function)
        raise Failure(_LOST)

    async def _refresh_workers(self) -> None:
        found = await self._ask(partial(last_heartbeats, self._client))
        self._counted = now = time.monotonic()
        for address, heartbeat in found.items():
            if self._heard.get(address, (None,))[0] != heartbeat:
                self._heard[address] = heartbeat, now
        self._workers = [each for each in found if now - self._heard[each][1] < SILENCE_SECONDS]
        self._queue.referees = max(1, len(self._workers))
        if not self._workers:
            self._on_news(
                Notice("The cluster", "empty", "has no workers. Waiting for `dask worker`.")
            )

    async def _collect(
        self, address: str, task: Any, chunk: list[Block], on_record: OnRecord
    ) -> bool:
        """Pass on a finished task's reports, and return False if they were lost."""
        try:
            reports, seconds = await _call(partial(task.result, timeout=SILENCE_SECONDS))
        except (InputError, RefereeError):
            raise
        except Exception as error:
            await self._refresh_workers()
            self._failures[address] += 1
            if self._failures[address] >= FAILURES:
                cause = str(error) if isinstance(error, Failure) else f"{error!r}. {SAFE_TO_RESUME}"
                raise Failure(f"the worker at {address} keeps failing: {cause}") from None
            return False
        del self._failures[address]
        pass_on(on_record, self._on_news, reports)
        if chunk:
            self._queue.note_time(chunk, seconds)
        return True
