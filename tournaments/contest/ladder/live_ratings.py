"""The contest's ratings, refitted as blocks finish, and kept ready for readers."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import trio

from tournaments.contest.ladder.status import LadderStatus, State
from tournaments.model.people import DisplayNames
from tournaments.ratings.cross_table import CrossTable
from tournaments.ratings.rows import Standing
from tournaments.ratings.standings import Ratings, ratings_of
from tournaments.ratings.tally import Tally
from tournaments.records.tallying import standings_of, tally_store
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.ladder import Point
from tournaments.store.contest.submissions import Submission
from tournaments.store.writer import Writer

_HISTORY_SECONDS = 3600


@dataclass(frozen=True)
class Snapshot:
    """Never changed once made, so any thread can read it."""

    standings: Sequence[Standing]
    names: Sequence[str]
    cross: CrossTable
    games: int
    ratings: Ratings
    status: LadderStatus = field(default_factory=LadderStatus)
    naming: DisplayNames = field(default_factory=DisplayNames)

    def shown(self, naming: DisplayNames) -> "Snapshot":
        """Return a copy in which the bots have their display names."""
        rows = [replace(row, bot=naming.shown(row.bot)) for row in self.standings]
        names = list(map(naming.shown, self.names))
        return replace(
            self, standings=rows, names=names, status=self.status.shown(naming), naming=naming
        )

    def name_of(self, submission: Submission) -> str:
        return self.naming.shown(submission.name)

    def games_of(self, bot: str) -> int:
        return self.by_name[bot].games if bot in self.by_name else 0

    def state(self, bot: str) -> State:
        return self.status.state(bot, self.games_of(bot))

    def state_of(self, submission: Submission) -> State:
        name = self.name_of(submission)
        return self.status.state_of(submission, name, self.games_of(name))

    @cached_property
    def by_name(self) -> dict[str, Standing]:
        return {row.bot: row for row in self.standings}

    @cached_property
    def current(self) -> list[Standing]:
        """The bots in play, each compared with the next of them."""
        rows = [row for row in self.standings if row.bot in self.status.playing]
        return self.ratings.compared(rows, self.names)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {name: bot for bot, name in enumerate(self.names)}


class LiveRatings:
    def __init__(self, folder: Path, writer: Writer[ContestStore]) -> None:
        self._folder, self._writer = folder, writer
        self._noted: dict[str, tuple[float, int]] = {}  # Each bot's latest point of history.
        self._struck: dict[str, str] = {}
        self._forget()
        first = self._refresh()
        assert first
        self.snapshot = first

    def _forget(self) -> None:
        self._tally: Tally | None = None
        self._last_seen = 0
        self._awaited: list[int] = []  # Blocks that were open when last looked at.

    def set_status(self, status: LadderStatus) -> None:
        if status != self.snapshot.status:
            self.snapshot = replace(self.snapshot, status=status)

    async def run(self) -> None:
        while True:
            began = trio.current_time()
            try:
                fresh = await trio.to_thread.run_sync(self._refresh)
            except Exception:
                self._forget()  # The tally may hold part of a block.
                raise
            pause = max(1, 10 * (trio.current_time() - began))
            if fresh:
                self.snapshot = replace(fresh, status=self.snapshot.status)
                await self._note_history(fresh)
            await trio.sleep(pause)

    def _refresh(self) -> Snapshot | None:
        with reading(self._folder) as store:
            if (struck := store.people.struck()) != self._struck:
                self._struck = struck
                self._forget()
            store.naming = DisplayNames(struck=struck) if struck else None
            blocks = store.ladder.blocks(self._last_seen, self._awaited)
            self._last_seen = max([self._last_seen, *blocks])
            self._awaited = [block for block, public in blocks.items() if not public]
            finished = [block for block, public in blocks.items() if public]
            names = list(store.names().values())
            if self._tally and not finished and len(names) == self._tally.bots:
                return None
            self._tally = tally = tally_store(store, self._tally, finished)
            games = tally.games_played // store.setup.group_size
            rows = standings_of(store, ratings := ratings_of(tally))
        return Snapshot(rows, names, CrossTable.of(tally), games, ratings)

    async def _note_history(self, snapshot: Snapshot) -> None:
        """A point whenever a bot has a tenth more games, or has played on for an hour."""
        now, points = time.time(), {}
        for row in snapshot.standings:
            then, games = self._noted.get(row.bot, (0, 0))
            if row.games > games and (row.games > 1.1 * games or now - then > _HISTORY_SECONDS):
                self._noted[row.bot] = now, row.games
                points[snapshot.ids[row.bot]] = Point(now, row.games, *row.figure)
        if points:
            await self._writer.change(lambda store: store.ladder.add_history(points))
