"""A contest that is being served: its parts, and the tasks that keep them going."""

import logging
import shutil
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import trio

from referee.cache import cache_folder
from referee.service.server import Tls
from tournaments.contest.backups import LEAST_FREE, Backups
from tournaments.contest.finals.starting import start_finals_when_due
from tournaments.contest.health import Pulse
from tournaments.contest.ladder.delayed_output import DelayedOutput
from tournaments.contest.ladder.live_ratings import LiveRatings
from tournaments.contest.ladder.runner import Ladder
from tournaments.contest.subcommands import Auditor
from tournaments.contest.submissions.build_queue import BuildQueue
from tournaments.contest.supervision import run_and_restart
from tournaments.contest.unrated.opponents import Opponents
from tournaments.contest.unrated.private_matches import PrivateMatches
from tournaments.execution.ledgers import ledger_in
from tournaments.model.bots import Bot
from tournaments.model.setup import NO_BUDGET, ContestSettings, Spending
from tournaments.store.contest import ContestStore
from tournaments.store.writer import Writer

log = logging.getLogger("croupier")


class Contest:
    """Everything but the site. `own_bots` are those of the contest's file, already built."""

    def __init__(
        self,
        settings: ContestSettings,
        own_bots: Sequence[Bot],
        writer: Writer[ContestStore],
        budget: Spending = NO_BUDGET,
    ) -> None:
        self.settings, self.own_bots, self.writer = settings, own_bots, writer
        self.setup, self.folder = writer.store.setup, writer.store.path.parent
        self._ledger = ledger_in(writer, budget)
        self.ratings = LiveRatings(self.folder, writer)
        self.builds = BuildQueue(self.folder, self.setup, writer)
        self.opponents, self.auditor = Opponents(self.setup, self.builds), Auditor(self.folder)
        self._delayed_output = DelayedOutput(writer.add, writer.store.ladder.last_block())
        self.backups, clocks = Backups(self.folder, settings), self.setup.clocks
        self._ladder_pulse = Pulse(clocks.start_time + clocks.move_time + clocks.time_bank)

    def problems(self) -> list[str]:
        """Return what needs the host's attention, in words that anyone may read."""
        free = min(shutil.disk_usage(each).free for each in (self.folder, cache_folder("builds")))
        found = {
            "The ladder has stalled.": self._ladder_pulse.has_stalled,
            "The queue of submissions has stalled.": self.builds.has_stalled,
            "Games cannot be stored.": self.writer.is_behind,
            "The disk is nearly full.": free < LEAST_FREE,
            "The latest backup failed.": self.backups.problem,
        }
        return [problem for problem, is_so in found.items() if is_so]

    async def start(
        self, nursery: trio.Nursery, jobs: int, public: tuple[str, Tls | None] | None
    ) -> int:
        """Start every task, and return the port for remote bots, which connect at `public`."""
        folder, writer = self.folder, self.writer
        ladder = Ladder(
            folder,
            self.setup,
            self.settings,
            self.own_bots,
            writer,
            self.builds,
            self.ratings,
            self._delayed_output,
            self._ledger,
            pulse=self._ladder_pulse,
            side_tasks={
                "private matches": PrivateMatches(folder, self.setup, writer, self.builds).run,
                "people's opponents": self.opponents.run,
                "the audit": self.auditor.run,
            },
        )
        port = await nursery.start(ladder.run, jobs, public)
        tasks: dict[str, Callable[[], Awaitable[None]]] = {
            "writing games": partial(writer.keep_flushing, partial(log.warning, "%s")),
            "rating": self.ratings.run,
            "the queue of submissions": self.builds.run,
            "the backups": self.backups.run,
            "the final": partial(start_finals_when_due, writer, self.settings.final, jobs),
        }
        for what, task in tasks.items():
            nursery.start_soon(run_and_restart, what, task)
        assert isinstance(port, int)
        return port
