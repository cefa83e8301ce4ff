"""Chooses the executor for a tournament, from the host's options and the size of the work."""

from collections.abc import AsyncIterator, Container, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from referee.dispatch.settings import Capacity
from referee.service.server import LOOPBACK
from tournaments.bots.preparing import prepare_all
from tournaments.execution.capacity import in_a_rotation, process_budget
from tournaments.execution.distributed.multi_process import multi_process_executor
from tournaments.execution.distributed.referee_process import RefereeConfig
from tournaments.execution.executors.chunks import ChunkLimits
from tournaments.execution.executors.executor import Executor, OnNews, ignore
from tournaments.execution.executors.local import local_executor
from tournaments.execution.executors.split import SplitExecutor
from tournaments.execution.sessions import Debugged, wait_for_author
from tournaments.execution.trials import try_out_field
from tournaments.llm.calls import Ledger
from tournaments.model.bots import Bot, Program
from tournaments.model.errors import check_range, missing_extra
from tournaments.model.setup import Setup
from tournaments.platform.resources import processors
from tournaments.schedules.fixed import isolates_rotations

JOBS_PER_REFEREE = 2
GAMES_PER_REFEREE = 2000
"""A referee starts its own bot processes, which is not worth doing for fewer games.

A stdio bot or an ACPC player gives its referee more to do, so a quarter as many are then enough.
"""
SHARED_CHUNK_SECONDS = 8.0
"""That is long enough for full batches, and little to lose or to wait for."""


@dataclass(frozen=True)
class Options:
    """How a tournament uses this machine or a cluster. None of it changes any game."""

    jobs: int = field(default_factory=processors)
    referees: int | None = None
    listen: str = LOOPBACK
    cluster: str | None = None
    tables: int = Capacity.tables
    largest_chunk: int | None = None
    """Whoever needs whole blocks soon sets this, and keeps to one referee."""
    debugged: Debugged | None = None
    """A bot that its author starts by hand. It keeps the run to one referee."""

    def __post_init__(self) -> None:
        check_range("jobs", self.jobs, 1, 1024)
        check_range("referees", 1 if self.referees is None else self.referees, 1, 256)


@dataclass(frozen=True)
class Workload:
    setup: Setup
    bots: Sequence[Bot]
    games: int
    """Roughly how many are to be played."""
    checked_bots: Container[str] = ()
    """Those that have played a trial game, and so need no practice turn."""
    ledger: Ledger | None = None
    """It is given if there are language models, which keep the run to one referee."""


@contextmanager
def cluster_client(options: Options) -> Iterator[Any]:
    """Connect to the Dask cluster that the options name. Yield None if they name none."""
    if not options.cluster:
        yield None
        return
    try:
        from tournaments.execution.distributed.dask_cluster import connect
    except ImportError:
        raise missing_extra("--cluster needs Dask", "cluster") from None
    with connect(options.cluster) as client:
        yield client


@asynccontextmanager
async def open_executor(
    work: Workload, options: Options, client: Any, on_news: OnNews
) -> AsyncIterator[Executor]:
    """`client` is from `cluster_client`."""
    referees = 1 if client else _count_referees(work, options)
    processes = max(2 * work.setup.seats, process_budget() // referees)
    limits = _chunk_limits(work, options, processes)
    # A large field needs more tables to fill its batches.
    seconds = min(max(SHARED_CHUNK_SECONDS, in_a_rotation(work.setup)), 15 * SHARED_CHUNK_SECONDS)
    setup = work.setup.with_format(deals=work.setup.format.deals[:1])  # A fixture has its own.
    if client:
        from tournaments.execution.distributed.dask_cluster import dask_executor

        models = [bot.name for bot in work.bots if bot.is_paid]
        others = [bot for bot in work.bots if not bot.is_paid]
        async with dask_executor(client, setup, others, limits, seconds, on_news) as on_cluster:
            if not models:
                yield on_cluster
                return
            work = replace(work, bots=await prepare_all(setup, work.bots, ignore))
            async with open_executor(work, options, None, on_news) as here:
                yield SplitExecutor(models, here, on_cluster)
        return
    if referees > 1:
        shares = [(options.jobs + index) // referees for index in range(referees)]
        bots = tuple(work.bots)
        configs = [
            RefereeConfig(setup, bots, Capacity(jobs, processes, referees=referees), limits)
            for jobs in shares
        ]
        async with multi_process_executor(configs, seconds, on_news) as several:
            # Only a bot that has connected says whether it waits or batches. One referee then keeps
            # all the tables: a batching bot's run was eight times as fast as with two referees.
            if options.referees or not await several.tables_wanted():
                yield several
                return
        processes *= referees
    capacity = Capacity(options.jobs, processes, options.tables)
    async with local_executor(
        setup, work.bots, capacity, on_news, options.listen, ledger=work.ledger
    ) as local:
        local.chunk_limits = limits
        if options.debugged:
            await wait_for_author(local, options.debugged)
        await try_out_field(local, work.checked_bots)
        yield local


def _count_referees(work: Workload, options: Options) -> int:
    if work.ledger or options.debugged or options.listen != LOOPBACK:
        return 1
    if options.referees:
        return min(options.referees, options.jobs)
    setup = work.setup
    if setup.table_settings().one_at_a_time:  # Referees cannot arrange that among themselves.
        return 1
    has_lines = any(isinstance(bot, Program) and bot.protocol != "grpc" for bot in work.bots)
    most = min(
        options.jobs, work.games // (GAMES_PER_REFEREE // 4 if has_lines else GAMES_PER_REFEREE)
    )
    wanted, processes = options.jobs // JOBS_PER_REFEREE, len(work.bots) * setup.seats
    if isolates_rotations(setup):  # Only one rotation's processes run, so more referees cost less.
        wanted, processes = max(wanted, min(options.jobs, setup.group_size)), in_a_rotation(setup)
    return max(1, min(wanted, most, process_budget() // processes))


def _chunk_limits(work: Workload, options: Options, processes: int) -> ChunkLimits:
    """Return the sizes of chunk to play.

    Chunks are large where they end with a restart of the processes, as they do in the sandbox and
    in a field with more processes than fit.
    """
    if len(work.bots) * work.setup.seats > processes:
        return ChunkLimits(least=32 * len(work.bots), most=32 * len(work.bots))
    most = options.largest_chunk or ChunkLimits.most * (4 if isolates_rotations(work.setup) else 1)
    return ChunkLimits(min(ChunkLimits.least, most), most)
