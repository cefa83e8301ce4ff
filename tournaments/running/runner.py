"""Runs a tournament from its file to its last stored game."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import trio

from referee.floor.terms import Capacity
from referee.records import REPLAYED, Notice, Record, Report
from referee.service.server import LOOPBACK
from tournaments.model.bots import BotSpec
from tournaments.model.errors import InputError, Interrupted, Problems, check_range
from tournaments.model.people import Cast
from tournaments.model.schedule.groups import summary
from tournaments.model.schedule.order import (
    SHIFT_SECONDS,
    Stage,
    keeps_rotations_apart,
    playing_order,
    stages,
)
from tournaments.model.setup import Setup, Tournament
from tournaments.model.stretches import SECRET_ONLY
from tournaments.model.text import duration, plural
from tournaments.processes.build import build
from tournaments.processes.cache import cache_folder
from tournaments.processes.process import processors
from tournaments.processes.sandbox import bubblewrap, cgroups
from tournaments.processes.sandbox.hiding import check_exposure, hide_secrets
from tournaments.running.admitting import admit
from tournaments.running.blocking import run_to_end
from tournaments.running.progress import GAMES_A_SECOND, Tracker, forewarning
from tournaments.running.resuming import (
    check_same,
    field_as_begun,
    open_for_play,
    with_sandbox_as_begun,
)
from tournaments.running.room import process_budget
from tournaments.running.timing import Timer
from tournaments.running.venue import Venue, open_venue
from tournaments.store.casting import cast_of
from tournaments.store.database import FILE_NAME, sole_runner
from tournaments.store.editor import Editor
from tournaments.store.reader import Store, open_store
from tournaments.store.unplayed import games_left, games_to_replay, unplayed
from tournaments.store.writer import Writer

JOBS_PER_REFEREE = 2
GAMES_PER_REFEREE = 2000
"""A referee starts its own bot processes, which is not worth doing for fewer games."""


@dataclass(frozen=True)
class Options:
    jobs: int = field(default_factory=processors)
    referees: int | None = None
    listen: str = LOOPBACK
    cluster: str | None = None
    tables: int = Capacity.tables
    longest_shift: int = 1024
    """In blocks. Whoever needs whole blocks soon lowers it, and keeps to one referee."""
    on_venue: Callable[[Venue], Awaitable[None]] | None = None
    """Called once the referee is listening. It keeps the run to one referee."""

    def __post_init__(self) -> None:
        check_range("jobs", self.jobs, 1, 1024)
        check_range("referees", 1 if self.referees is None else self.referees, 1, 256)


def confine(
    bots: Sequence[BotSpec], private: Sequence[Path], sandbox: bool, here: bool = True
) -> tuple[BotSpec, ...]:
    """Give each bot what is hidden from it, and stop if a sandbox is needed but cannot be had.

    Unless they play `here`, making the sandbox is left to the machines that they play on.
    """
    bots = hide_secrets(bots, private, sandbox)
    confined = [bot for bot in bots if sandbox or bot.confined]
    if here and (sandbox or confined):
        cgroups.delegated()
        by_option = any(bot.confined for bot in bots)
        bubblewrap.require("add --no-sandbox" if by_option else "put `sandbox = false` in the file")
    if sandbox or confined:
        check_exposure(confined, [*private, cache_folder()])
    return bots


async def build_all(
    setup: Setup, bots: Sequence[BotSpec], say: Callable[[str], None]
) -> tuple[BotSpec, ...]:
    built: dict[Path | None, BotSpec] = {}
    with Problems() as problems:
        for bot in bots:
            if bot.packaged and bot.folder not in built:
                if bot.build:
                    say(f"Building {bot.name}")
                built[bot.folder] = bot
                with problems.noted():
                    built[bot.folder] = await build(bot, setup.confines(bot), setup.limits)
    return tuple(bot.as_built(built[bot.folder]) if bot.packaged else bot for bot in bots)


def run(tournament: Tournament, folder: Path, options: Options, tracker: Tracker) -> None:
    """Play what the folder does not hold yet. The secret is revealed when all of it is played."""
    tournament = with_sandbox_as_begun(tournament, folder)
    setup, private = tournament.setup, [*tournament.private, folder]
    bots = confine(tournament.bots, private, setup.sandbox, here=not options.cluster)
    tournament = replace(tournament, bots=bots)
    with ExitStack() as stack:
        client = (
            stack.enter_context(_cluster().connect(options.cluster)) if options.cluster else None
        )
        stack.enter_context(sole_runner(folder))
        if tournament.students and (folder / FILE_NAME).exists():
            tournament = field_as_begun(tournament, folder, tracker.say)
        elif tournament.students:
            tournament = run_to_end(partial(admit, tournament, options.jobs, tracker.say))
        check_same(tournament, folder)
        bots = tournament.bots
        if not client:
            quietly = tracker.say if not tournament.students else lambda _: None
            bots = run_to_end(lambda: build_all(setup, tournament.bots, quietly))
        writer = stack.enter_context(open_for_play(tournament, folder, tracker.say))
        store = writer.store
        stored, total = _stored_and_total(store)
        if stored < total or (setup.timed and not store.is_finished()):
            for stretch in (each for each in store.stretches() if not each.revealed):
                also = "" if stretch.form == SECRET_ONLY else ", the setup and the bots"
                tracker.say(f"Commitment (SHA-256 of the secret{also}): {stretch.commitment}")
            timer = Timer(tournament, writer) if setup.timed else None
            tracker.to_replay = games_to_replay(store) if stored else 0
            tracker.begin(stored, total, setup.games, timer.left if timer else None)
            setup = tournament.setup.as_begun(store.setup)
            tried = {student.bot for student in tournament.students}
            play = _Play(
                writer,
                setup,
                bots,
                options,
                tracker,
                total - stored,
                timer,
                tried,
                cast_of(store, public=False),
            )
            try:
                run_to_end(lambda: play.run(client))
            except KeyboardInterrupt as stop:
                if timer:
                    timer.note()
                writer.flush()
                stored, total = _stored_and_total(store)
                kept = f"{stored:,} of {plural(total, 'game')} are stored in {folder}"
                advice = "Run the same command to resume."
                raise Interrupted.saying(f"Stopped: {kept}. {advice}", stop) from None
            writer.flush()
        if not games_left(store):
            writer.change_now(Editor.reveal)


def _stored_and_total(store: Store) -> tuple[int, int]:
    return (stored := store.count()), stored + games_left(store)


def host(tournament: Tournament, folder: Path, options: Options, tracker: Tracker) -> None:
    """`run`, with what a host announces before it and after it."""
    tracker.say(summary(tournament.setup, tournament.duration))
    if warning := forewarning(tournament, options.jobs):
        tracker.say(warning)
    run(tournament, folder, options, tracker)
    if tracker.played:
        pace = f"{duration(tracker.seconds)} ({tracker.moves / tracker.seconds:,.0f} moves/s)"
        tracker.say(f"Played {plural(tracker.played, 'game')} in {pace}.")
    else:
        limit = "duration" if tournament.duration else "rounds"
        tracker.say(f"{folder} already holds every game. Raise `{limit}` to play more.")
    if not tournament.setup.deals:
        with open_store(folder) as store:
            tracker.say(f"Secret: {store.stretches()[-1].secret.hex()}")


def _cluster() -> Any:
    try:
        from tournaments.running.spread import cluster
    except ImportError:
        raise InputError(
            "--cluster needs Dask. In Croupier's folder: pip install '.[cluster]'"
        ) from None
    return cluster


@dataclass
class _Play:
    writer: Writer[Editor]
    setup: Setup
    bots: tuple[BotSpec, ...]
    options: Options
    tracker: Tracker
    games: int
    timer: Timer | None
    tried: set[str]
    """The bots that need no practice turn."""
    cast: Cast
    told: set[tuple[str, str]] = field(default_factory=set)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)

    def report(self, report: Report) -> None:
        if isinstance(report, Notice) and report.topic == REPLAYED:
            self.tracker.replayed()
        elif isinstance(report, Notice):
            # One example is enough while the games go on. The full account comes at the end.
            key = (report.bot, "fault" if report.topic == "trial" else report.topic)
            if key not in self.told:
                self.told.add(key)
                self.tracker.say(f"{self.cast.shown(report.bot)} {report.text}")
        elif not (self.scope.cancel_called and isinstance(report, Record)):
            self.writer.add(report)
            if isinstance(report, Record) and self.tracker.game(report):
                self.scope.cancel()

    async def run(self, client: object) -> None:
        count = 1 if client else self._referees()
        processes = max(2 * self.setup.seats, process_budget() // count)
        shifts, blocks = (
            self._shifts(processes),
            self.games // (self.setup.group_size * self.setup.games),
        )
        begun = Stage(unplayed(self.writer.store), blocks)
        spells = self.timer.spells(begun) if self.timer else [begun]
        to_play = (stage for spell in spells for stage in stages(self.setup, *spell, shifts))

        def waiting(busy: Exception) -> None:
            self.report(Notice("Warning:", "busy", f"{busy}. Games are kept until it lets go."))

        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.writer.keep_flushing, waiting)
            with self.scope:
                if client or count > 1:
                    await self._spread(to_play, shifts, count, processes, client)
                else:
                    await self._here(to_play, shifts, processes)
            nursery.cancel_scope.cancel()

    def _referees(self) -> int:
        if self.options.on_venue or self.options.listen != LOOPBACK:
            return 1
        games = self.games + (int(self.timer.left * GAMES_A_SECOND) if self.timer else 0)
        most = min(self.options.jobs, games // GAMES_PER_REFEREE)
        sharing = max(filter(self._shares_by_rotation, range(2, most + 1)), default=1)
        worthwhile = min(self.options.jobs // JOBS_PER_REFEREE, most)
        fitting = process_budget() // (len(self.bots) * self.setup.seats)
        return min(
            self.options.referees or max(sharing, min(worthwhile, fitting)), self.options.jobs
        )

    def _shares_by_rotation(self, referees: int) -> bool:
        """Whether they can have equal work, and equal jobs to do it with."""
        even = self.setup.group_size % referees == self.options.jobs % referees == 0
        return even and not keeps_rotations_apart(self.setup)

    def _shifts(self, processes: int) -> range:
        """A field with more processes than fit always plays long shifts."""
        bots = len(self.bots)
        if bots * self.setup.seats > processes:
            return range(32 * bots, 32 * bots + 1)
        longest = self.options.longest_shift
        return range(min(16, longest), longest + 1)

    async def _here(self, to_play: Iterator[Stage], shifts: range, processes: int) -> None:
        options = self.options
        capacity = Capacity(options.jobs, processes, options.tables)
        async with open_venue(
            self.setup, self.bots, capacity, self.report, options.listen
        ) as venue:
            if options.on_venue:
                await options.on_venue(venue)
            await venue.warm_up(capacity, self.tried)
            for stage in to_play:
                await venue.referee.play(playing_order(stage.blocks, shifts))
                await venue.clear()

    async def _spread(
        self, to_play: Iterator[Stage], shifts: range, count: int, processes: int, client: object
    ) -> None:
        from tournaments.running.spread.local import play_locally
        from tournaments.running.spread.portions import Portions, length
        from tournaments.running.spread.referee_process import Brief

        by_rotation = not client and self._shares_by_rotation(count)
        portions = Portions(count, shifts, SHIFT_SECONDS if by_rotation else length(self.setup))
        setup = replace(self.setup, deals=self.setup.deals[:1])  # Each fixture carries its own.
        if client:
            cluster = _cluster()
            await cluster.play_on_cluster(client, setup, self.bots, to_play, portions, self.report)
            return
        shares = [(self.options.jobs + index) // count for index in range(count)]
        briefs = [Brief(setup, self.bots, Capacity(jobs, processes)) for jobs in shares]
        await play_locally(briefs, to_play, portions, by_rotation, self.report)
