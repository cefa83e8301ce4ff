"""The contest's ratings, refitted as blocks finish, and kept ready for readers."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import trio

from tournaments.contest.ladder.status import LadderStatus, State
from tournaments.model.people import DisplayNames
from tournaments.ratings.ranking import Ranking
from tournaments.ratings.tally import Tally
from tournaments.records.ranking import rank_tally, tally_store
from tournaments.store.contest import ContestStore, reading
from tournaments.store.contest.ladder import Point
from tournaments.store.contest.submissions import Submission
from tournaments.store.naming import ShownStore
from tournaments.store.writer import Writer

_HISTORY_SECONDS = 3600


@dataclass(frozen=True)
class Snapshot:
    """Never changed once made, so any thread can read it."""

    ranking: Ranking
    """It has every version."""
    status: LadderStatus = field(default_factory=LadderStatus)
    naming: DisplayNames = field(default_factory=DisplayNames)

    def shown(self, naming: DisplayNames) -> "Snapshot":
        """Return a copy in which the bots have their display names."""
        return Snapshot(self.ranking.shown(naming.shown), self.status.shown(naming), naming)

    def name_of(self, submission: Submission) -> str:
        return self.naming.shown(submission.name)

    def games_of(self, bot: str) -> int:
        row = self.ranking.by_name.get(bot)
        return row.games if row else 0

    def state(self, bot: str) -> State:
        return self.status.state(bot, self.games_of(bot))

    def state_of(self, submission: Submission) -> State:
        name = self.name_of(submission)
        return self.status.state_of(submission, name, self.games_of(name))

    @cached_property
    def current(self) -> Ranking:
        """The ranking of the bots that are in play."""
        return self.ranking.among(self.status.playing)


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
            blocks = store.ladder.blocks(self._last_seen, self._awaited)
            self._last_seen = max([self._last_seen, *blocks])
            self._awaited = [block for block, public in blocks.items() if not public]
            finished = [block for block, public in blocks.items() if public]
            if self._tally and not finished and len(store.names()) == self._tally.bots:
                return None
            left_out = ShownStore(store, DisplayNames(struck=struck)).struck_bots()
            self._tally = tally_store(store, self._tally, finished, left_out)
            return Snapshot(rank_tally(store, self._tally, left_out))

    async def _note_history(self, snapshot: Snapshot) -> None:
        """A point whenever a bot has a tenth more games, or has played on for an hour."""
        now, points = time.time(), {}
        for row in snapshot.ranking.rows:
            then, games = self._noted.get(row.bot, (0, 0))
            if row.games > games and (row.games > 1.1 * games or now - then > _HISTORY_SECONDS):
                self._noted[row.bot] = now, row.games
                points[snapshot.ranking.ids[row.bot]] = Point(now, row.games, *row.figure)
        if points:
            await self._writer.change(lambda store: store.ladder.add_history(points))
