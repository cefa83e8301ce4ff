"""Plays a tournament on a Dask cluster. This process alone writes the store.

Any call to Dask can wait for minutes on a frozen worker or scheduler. So each is made on a thread
that can be left behind, and none holds up a signal.
"""

import logging
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import trio
from distributed import Client

from referee.errors import RefereeError
from referee.records import Fixture, Notice, Report
from tournaments.model.bots import BotSpec
from tournaments.model.errors import SAFE_TO_RESUME, Failure, InputError
from tournaments.model.schedule.order import Stage
from tournaments.model.setup import Setup
from tournaments.processes.archive import pack
from tournaments.running.spread import worker
from tournaments.running.spread.portions import Portions

T = TypeVar("T")

CONNECT_SECONDS = 10
SILENCE_SECONDS = 30
"""A worker or a scheduler that says nothing for this long is taken to be gone."""
FAILURES = 3
"""How many portions in a row may fail on one worker."""
_FAREWELL_SECONDS = 3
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
        client.status = "closed"  # Or it would try again, with no limit, as Python exits.


async def _call(function: Callable[[], T]) -> T:
    return await trio.to_thread.run_sync(function, abandon_on_cancel=True)


async def play_on_cluster(
    client: Any,
    setup: Setup,
    bots: Sequence[BotSpec],
    stages: Iterable[Stage],
    portions: Portions,
    report: Callable[[Report], None],
) -> None:
    name = f"croupier-{secrets.token_hex(8)}"
    archives = {(bot.folder, bot.hidden): pack(bot) for bot in bots if bot.folder}
    try:
        await _enlist(client, worker.Run(setup, bots, archives), name)
        dispatcher = _Dispatcher(client, name, portions, report)
        for stage in stages:
            portions.begin(*stage)
            await dispatcher.play_stage()
    finally:
        _at_most(_FAREWELL_SECONDS, partial(client.unregister_worker_plugin, name))


async def _enlist(client: Any, run: worker.Run, name: str) -> None:
    """Dask waits for every worker's reply. One that is frozen must not hold up the rest."""
    try:
        with trio.move_on_after(SILENCE_SECONDS):
            await _call(partial(client.register_plugin, run, name=name))
    except Exception as error:
        raise Failure(
            f"the cluster refused the run: {error!r}. Is Croupier installed there?"
        ) from None


class _Dispatcher:
    """Each task is tied to one worker. If that worker goes, its portion is given out again."""

    def __init__(
        self, client: Any, run: str, portions: Portions, report: Callable[[Report], None]
    ) -> None:
        self._client, self._run, self._portions, self._report = client, run, portions, report
        self._busy: dict[str, tuple[Any, list[Fixture]]] = {}  # By worker.
        self._workers: list[str] = []
        self._heard: dict[str, tuple[float, float]] = {}  # Its last heartbeat, and when we saw it.
        self._counted, self._stage = 0.0, 0
        self._failures: Counter[str] = Counter()

    async def play_stage(self) -> None:
        """At its end, every worker that has played is told to end its bots."""
        self._stage += 1
        loaded: set[str] = set()
        while True:
            if time.monotonic() - self._counted > 1:
                await self._call_roll()
            for address, (task, fixtures) in list(self._busy.items()):
                if address not in self._workers or task.done():
                    del self._busy[address]
                    if not (task.done() and await self._collect(address, task, fixtures)):
                        self._portions.give_back(fixtures)
            idle = [address for address in self._workers if address not in self._busy]
            if fixtures := self._portions.take():
                if idle:
                    loaded.add(idle[0])
                    await self._submit(idle[0], fixtures)
                    continue
                self._portions.give_back(fixtures)
            elif not (self._busy or loaded):
                return
            elif not self._busy:
                for address in loaded.intersection(idle):
                    await self._submit(address, [])
                loaded.clear()
            await trio.sleep(0.02)

    async def _submit(self, address: str, fixtures: list[Fixture]) -> None:
        task = worker.play, self._run, self._stage, fixtures
        submit = partial(self._client.submit, *task, pure=False, workers=[address])
        self._busy[address] = await self._ask(submit), fixtures

    async def _ask(self, function: Callable[[], T]) -> T:
        with suppress(Exception), trio.move_on_after(SILENCE_SECONDS):
            if self._client.status == "running":
                return await _call(function)
        raise Failure(_LOST)

    async def _call_roll(self) -> None:
        client = self._client
        found = await self._ask(partial(client.sync, client.scheduler.identity, n_workers=-1))
        self._counted = now = time.monotonic()
        for address, facts in found["workers"].items():
            if self._heard.get(address, (None,))[0] != facts["last_seen"]:
                self._heard[address] = facts["last_seen"], now
        self._workers = [a for a in found["workers"] if now - self._heard[a][1] < SILENCE_SECONDS]
        self._portions.referees = max(1, len(self._workers))
        if not self._workers:
            self._report(
                Notice("The cluster", "empty", "has no workers. Waiting for `dask worker`.")
            )

    async def _collect(self, address: str, task: Any, fixtures: list[Fixture]) -> bool:
        """False if the result was lost."""
        try:
            reports, seconds = await _call(partial(task.result, timeout=SILENCE_SECONDS))
        except (InputError, RefereeError):
            raise
        except Exception as error:
            await self._call_roll()
            self._failures[address] += 1
            if self._failures[address] >= FAILURES:
                cause = str(error) if isinstance(error, Failure) else f"{error!r}. {SAFE_TO_RESUME}"
                raise Failure(f"the worker at {address} keeps failing: {cause}") from None
            return False
        del self._failures[address]
        for each in reports:
            self._report(each)
        if fixtures:
            self._portions.timed(fixtures, seconds)
        return True
