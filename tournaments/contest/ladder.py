"""Keeps dealing blocks to the bots that are in play.

Every rotation gets fresh deals. Bots here live long and play many blocks at once, beside their
authors' builds and newer versions, so a deal that came round again could be handed on.
"""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import trio

from referee.deals import commitment
from tournaments.contest import entrants, recess
from tournaments.contest.board import Board
from tournaments.contest.embargo import Embargo
from tournaments.contest.intake import Intake
from tournaments.contest.matchmaking import Candidate, choose_group, choose_pool, count_families
from tournaments.contest.submissions import workspace
from tournaments.files.contest import Settings
from tournaments.model.bots import BotSpec
from tournaments.model.schedule.matches import rotations
from tournaments.model.stretches import Stretch, new_secret
from tournaments.processes.jobs import remove_tree
from tournaments.running.venue import Venue
from tournaments.store.contest import ContestStore, reading
from tournaments.store.writer import Writer

log = logging.getLogger("croupier")

OPEN_BLOCKS = 24
POOL_SECONDS = 30
BENCH_SECONDS = 300
ROLL_SECONDS = 0.5


@dataclass
class Contest:
    """The parts of a contest that outlast any one referee."""

    folder: Path
    settings: Settings
    seed: str | None
    own: Sequence[BotSpec]
    """The bots of its file."""
    writer: Writer[ContestStore]
    embargo: Embargo
    board: Board
    intake: Intake
    last_block: int


class Ladder:
    def __init__(self, contest: Contest, venue: Venue) -> None:
        self._contest, self._venue, self._referee = contest, venue, venue.referee
        self._open = contest.embargo
        self._rng = random.Random()
        self._playing: dict[str, str] = {}  # Each bot's family.
        self._doors: dict[str, str] = {}  # Token hashes, by the remote bot's name.
        self._workspaces: dict[str, Path] = {}
        self._back_at: dict[str, float] = {}
        self._pool: set[str] = set()
        self._pool_until = 0.0
        self._dealt_at = -1e9

    async def run(self) -> None:
        while True:
            with recess.ladder_in_play(self._contest.folder) as held:
                if held:
                    await self._play_until_recess()
                    await self._venue.clear()
            await trio.sleep(ROLL_SECONDS)

    async def _play_until_recess(self) -> None:
        async with trio.open_nursery() as blocks:
            while not recess.is_called(self._contest.folder):
                await self.call_roll()
                with trio.move_on_after(ROLL_SECONDS):
                    while True:
                        await trio.sleep(0 if self._deal(blocks) else 0.1)

    async def call_roll(self) -> None:
        """Follow the host's commands, which reach this process through the store."""
        contest = self._contest

        def read() -> tuple[set[str], dict[str, str | None]]:
            with reading(contest.folder) as store:
                return store.disabled(), store.tokens()

        off, tokens = await trio.to_thread.run_sync(read)
        bots = {bot: bot.name for bot in contest.own if bot.name not in off}
        for entrant, hashed in tokens.items():
            if remote := await self._remote(entrant, None if entrant in off else hashed):
                bots[remote] = entrant
        ready = dict(contest.intake.ready)
        for entrant, (submission, bot) in ready.items():
            self._workspaces[bot.name] = workspace(contest.folder, submission)
            if entrant not in off:
                bots[bot] = entrant
        for bot in bots:
            if bot.name not in self._playing:
                self._venue.enter(bot)
                self._pool_until = 0
        self._playing = {bot.name: family for bot, family in bots.items()}
        contest.board.set_playing(frozenset(self._playing))

        # Nothing deals to these again, as they are not among those playing.
        gone = self._referee.conduct.keys() - self._playing.keys()
        await self._referee.dismiss(gone)
        for name in self._workspaces.keys() - {bot.name for _, bot in ready.values()}:
            if not self._open.blocks_of(name) and not self._referee.has_process(name):
                await remove_tree(self._workspaces.pop(name))

    async def _remote(self, entrant: str, hashed: str | None) -> BotSpec | None:
        """The entrant's remote bot, if it is connected."""
        name = entrants.remote_name(entrant)
        if self._doors.get(name) != hashed:
            if name in self._doors:
                self._referee.close_door(name, self._doors.pop(name))
            if hashed:
                self._doors[name] = hashed
                self._referee.open_door(name, hashed)
        if not (hashed and self._referee.is_present(name)):
            return None
        if name not in self._playing:
            log.info("%s has connected", name)
        if name not in self._referee.conduct:
            await self._contest.writer.change(lambda store: store.enrol(name, entrant, "remote"))
        return BotSpec(name)

    def _candidate(self, name: str) -> Candidate:
        row = self._contest.board.snapshot.by_name.get(name)
        known = Candidate(name, slow=self._referee.conduct[name].slow, family=self._playing[name])
        if not row or not row.games:
            return known
        return replace(known, elo=row.elo, margin=row.high - row.elo, games=row.games)

    def _is_available(self, name: str) -> bool:
        """A benched bot sits out for a while, and is then given another chance."""
        conduct = self._referee.conduct[name]
        if not conduct.benched:
            self._back_at.pop(name, None)
        elif not self._open.blocks_of(name):
            back_at = self._back_at.setdefault(name, trio.current_time() + BENCH_SECONDS)
            if trio.current_time() >= back_at:
                self._referee.enter(name)
        return not conduct.benched and (not conduct.guest or self._referee.is_present(name))

    def _has_room(self, name: str) -> bool:
        """A slow, untried or remote bot gets one block at a time."""
        conduct = self._referee.conduct[name]
        wary = conduct.slow or conduct.guest or conduct.streak or not conduct.start_up
        return not (wary and self._open.blocks_of(name))

    def _draw_from(self, free: Sequence[Candidate], new: set[str]) -> list[Candidate]:
        """The free bots of the pool. It is drawn again when it is old, spent, or has no new bot."""
        seats = self._venue.setup.group_size
        waiting = [each.name for each in free if each.name in new]
        neglected = waiting and not new & self._pool
        spent = not self._open and count_families(e for e in free if e.name in self._pool) < seats
        if free and (trio.current_time() >= self._pool_until or neglected or spent):
            self._pool = {*choose_pool(self._rng, free, seats), *waiting[:1]}
            self._pool_until = trio.current_time() + POOL_SECONDS
        return [each for each in free if each.name in self._pool]

    def _deal(self, blocks: trio.Nursery) -> bool:
        """One block, if one is due and can be seated."""
        contest, setup = self._contest, self._venue.setup
        if len(self._open) >= OPEN_BLOCKS or contest.writer.is_behind:
            return False
        everyone = [self._candidate(name) for name in self._playing if self._is_available(name)]
        new = {each.name for each in everyone if each.games < contest.settings.settle_games}
        pooled = self._draw_from([each for each in everyone if self._has_room(each.name)], new)
        earned = (trio.current_time() - self._dealt_at) * contest.settings.games_per_minute / 60
        due = any(each.name in new for each in pooled) or earned >= setup.group_size * setup.games
        if not due or count_families(pooled) < setup.group_size:
            return False
        self._dealt_at = trio.current_time()
        contest.last_block = block = contest.last_block + 1
        group, secret = (
            choose_group(self._rng, pooled, setup.group_size),
            new_secret(contest.seed, block - 1),
        )
        self._open.begin(Stretch(block, block, commitment(secret), secret), group)
        blocks.start_soon(self._play, block, group, secret)
        return True

    async def _play(self, block: int, group: Sequence[str], secret: bytes) -> None:
        sides = self._venue.setup.sides
        # With fresh deals, one process of a bot can play every rotation.
        fixtures = [
            replace(each, rotation=0) for each in rotations(block, group, secret, False, (), sides)
        ]
        await self._referee.play(fixtures, partial(log.error, "block %d lost a match: %s", block))
        self._open.end(block)
