"""What runs on a Dask worker: one referee process for each run, with the bots built there."""

import asyncio
import os
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import trio
from distributed import WorkerPlugin, get_worker

import croupier
from referee.dispatch.settings import Capacity
from referee.engine.records import Report
from tournaments.bots.archive import unpacked
from tournaments.bots.sandbox import bubblewrap
from tournaments.execution.capacity import process_budget
from tournaments.execution.distributed.dask_internals import threads_of, without_dasks_variables
from tournaments.execution.distributed.referee_process import RefereeConfig, RefereeProcess
from tournaments.execution.executors.chunks import ChunkLimits
from tournaments.execution.executors.executor import ignore
from tournaments.model import game_files
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import Failure, first_cause
from tournaments.model.setup import Setup
from tournaments.schedules.schedule import Block

IDLE_SECONDS = 30
"""A referee that is given no work for this long is stopped, in case its runner has died."""


class Run(WorkerPlugin):
    """One tournament's bots. Dask sends it to each worker, also to those that join later."""

    def __init__(
        self,
        setup: Setup,
        bots: Sequence[Bot],
        archives: Mapping[str, bytes],
        chunk_limits: ChunkLimits,
    ) -> None:
        self._chunk_limits = chunk_limits
        self._setup, self._bots, self._archives = setup, bots, archives
        self._version = croupier.__version__
        self._game = setup.game_hash and game_files.copy_of(setup.game_hash).read_bytes()

    def setup(self, worker: Any) -> None:
        self._jobs = threads_of(worker)
        self._lock = threading.Lock()
        self._config: RefereeConfig | None = None
        self._referee: RefereeProcess | None = None
        self._met: set[int] = set()
        self._timer: threading.Timer | None = None
        self._generation, self._closed = 0, False

    async def teardown(self, worker: Any) -> None:
        self._closed = True
        if self._referee:
            self._referee.stop()
        await asyncio.to_thread(self._stop_when_idle)

    def play(self, generation: int, chunk: Sequence[Block]) -> tuple[list[Report], float]:
        with self._lock:
            if self._closed:
                raise Failure("the run has ended")
            if self._timer:
                self._timer.cancel()
            matches = {fixture.match for block in chunk for fixture in block}
            # A chunk whose result was lost comes again. No process may meet its deals again.
            if self._met & matches:
                self._stop_referee()
            if self._referee is None:
                if not chunk:
                    return [], 0
                self._generation = generation
                self._config = self._config or self._prepare()
                self._referee = RefereeProcess(self._config, without_dasks_variables(os.environ))
            self._met |= matches
            began = time.monotonic()
            try:
                # A worker that was thought lost has missed the last call to stop its bots.
                requests = [[], chunk] if generation != self._generation and chunk else [chunk]
                self._generation, referee = generation, self._referee
                reports = [e for asked in requests for some in referee.play(asked) for e in some]
            except Exception:
                self._stop_referee()
                raise
            self._timer = threading.Timer(IDLE_SECONDS, self._stop_when_idle)
            self._timer.daemon = True
            self._timer.start()
            return reports, time.monotonic() - began

    def _stop_when_idle(self) -> None:
        with self._lock:
            self._stop_referee()

    def _stop_referee(self) -> None:
        if self._referee:
            self._referee.stop()
            self._referee.wait()
        self._referee, self._met = None, set()

    def _prepare(self) -> RefereeConfig:
        if self._version != croupier.__version__:
            raise Failure(f"a worker has Croupier {croupier.__version__}, not {self._version}")
        setup = self._setup
        if isinstance(self._game, bytes):
            game_files.keep(self._game, f"{setup.game}.py")
        if setup.sandbox:
            bubblewrap.require()
        bots = []
        for bot in self._bots:
            if isinstance(bot, Program):
                bot = replace(bot, folder=unpacked(self._archives[bot.source], bot.source))
            try:
                bots.append(trio.run(bot.prepared, setup, ignore))
            except BaseExceptionGroup as group:
                raise first_cause(group) from None
        return RefereeConfig(
            setup, tuple(bots), Capacity(self._jobs, process_budget()), self._chunk_limits
        )


def play(run: str, generation: int, chunk: Sequence[Block]) -> tuple[list[Report], float]:
    """Play a chunk as a Dask task, and return its reports and the seconds that it took.

    `generation` counts the calls to stop the bots. An empty chunk is such a call.
    """
    plugin = get_worker().plugins[run]
    assert isinstance(plugin, Run)
    return plugin.play(generation, chunk)
