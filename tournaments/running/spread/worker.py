"""What runs on a Dask worker: one referee process for each run, with the bots built there."""

import asyncio
import os
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import dask.config
import trio
from distributed import WorkerPlugin, get_worker

import croupier
from referee.floor.terms import Capacity
from referee.records import Fixture, Report
from tournaments.model.bots import BotSpec
from tournaments.model.errors import Failure, first_cause
from tournaments.model.setup import Setup
from tournaments.processes.archive import unpack
from tournaments.processes.build import build
from tournaments.processes.sandbox import bubblewrap
from tournaments.running.room import process_budget
from tournaments.running.spread.referee_process import Brief, RefereeProcess

IDLE_SECONDS = 30
"""A referee that is given no work for this long is stopped, in case its runner has died."""


class Run(WorkerPlugin):
    """One tournament's bots. Dask sends it to each worker, also to those that join later."""

    def __init__(
        self,
        setup: Setup,
        bots: Sequence[BotSpec],
        archives: Mapping[tuple[Path, frozenset[Path]], bytes],
    ) -> None:
        self._setup, self._bots, self._archives = setup, bots, archives
        self._version = croupier.__version__

    def setup(self, worker: Any) -> None:
        self._jobs = worker.state.nthreads
        self._lock = threading.Lock()
        self._folder = tempfile.TemporaryDirectory(prefix="croupier-", dir=worker.local_directory)
        self._brief: Brief | None = None
        self._referee: RefereeProcess | None = None
        self._met: set[int] = set()
        self._timer: threading.Timer | None = None
        self._stage, self._closed = 0, False

    async def teardown(self, worker: Any) -> None:
        self._closed = True
        if self._referee:
            self._referee.stop()
        await asyncio.to_thread(self._rest)
        self._folder.cleanup()

    def play(self, stage: int, fixtures: Sequence[Fixture]) -> tuple[list[Report], float]:
        with self._lock:
            if self._closed:
                raise Failure("the run has ended")
            if self._timer:
                self._timer.cancel()
            # A portion whose result was lost comes again. No process may meet its deals again.
            if self._met & {fixture.match for fixture in fixtures}:
                self._stop_referee()
            if self._referee is None:
                if not fixtures:
                    return [], 0
                self._stage = stage
                self._brief = self._brief or self._prepare()
                self._referee = RefereeProcess(self._brief, _without_dasks(os.environ))
            self._met.update(fixture.match for fixture in fixtures)
            began = time.monotonic()
            try:
                # A worker that was thought lost has missed the end of the last stage.
                requests = [[], fixtures] if stage != self._stage and fixtures else [fixtures]
                self._stage, referee = stage, self._referee
                reports = [e for asked in requests for some in referee.play(asked) for e in some]
            except Exception:
                self._stop_referee()
                raise
            self._timer = threading.Timer(IDLE_SECONDS, self._rest)
            self._timer.daemon = True
            self._timer.start()
            return reports, time.monotonic() - began

    def _rest(self) -> None:
        with self._lock:
            self._stop_referee()

    def _stop_referee(self) -> None:
        if self._referee:
            self._referee.stop()
            self._referee.wait()
        self._referee, self._met = None, set()

    def _prepare(self) -> Brief:
        if self._version != croupier.__version__:
            raise Failure(f"a worker has Croupier {croupier.__version__}, not {self._version}")
        setup = self._setup
        if setup.sandbox:
            bubblewrap.require()
        root, bots = Path(tempfile.mkdtemp(dir=self._folder.name)), []
        for bot in self._bots:
            if bot.folder:
                key = bot.folder, bot.hidden  # Bots that share a folder may see different parts.
                copy = root / str(list(self._archives).index(key))
                if not copy.exists():
                    unpack(self._archives[key], copy)
                bot = replace(bot, folder=copy)
            try:
                bots.append(trio.run(build, bot, setup.sandbox, setup.limits))
            except BaseExceptionGroup as group:
                raise first_cause(group) from None
        return Brief(setup, tuple(bots), Capacity(self._jobs, process_budget()))


def _without_dasks(environment: Mapping[str, str]) -> dict[str, str]:
    """Dask sets variables for its workers, such as OMP_NUM_THREADS. Bots must not inherit them."""
    settings = dask.config.get("distributed.nanny.pre-spawn-environ")
    its_own = {name: str(value) for name, value in settings.items()} | {"PYTHONHASHSEED": "6640"}
    return {
        name: value
        for name, value in environment.items()
        if its_own.get(name) != value and not name.startswith("DASK_")
    }


def play(run: str, stage: int, fixtures: Sequence[Fixture]) -> tuple[list[Report], float]:
    """The Dask task: the fixtures' reports, and the seconds that they took. None ends its bots."""
    plugin = get_worker().plugins[run]
    assert isinstance(plugin, Run)
    return plugin.play(stage, fixtures)
