"""The ladder's schedule, which keeps dealing blocks to the bots that are in play.

Every rotation gets fresh deals. Bots here live long and play many blocks at once, beside their
authors' builds and newer versions, so a deal that came round again could be handed on.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import trio

from referee.deals import commitment
from tournaments.contest.ladder.delayed_output import DelayedOutput
from tournaments.contest.ladder.live_ratings import LiveRatings
from tournaments.contest.ladder.matchmaking import (
    Candidate,
    choose_group,
    choose_pool,
    count_families,
)
from tournaments.execution.executors.local import LocalExecutor
from tournaments.model.setup import ContestSettings
from tournaments.model.stretches import Stretch, new_secret
from tournaments.schedules.blocks import rotations
from tournaments.schedules.schedule import NOT_YET, BlockSet, Schedule
from tournaments.store.contest import ContestStore
from tournaments.store.writer import Writer

OPEN_BLOCKS = 24
POOL_SECONDS = 30
BENCH_SECONDS = 300


class LadderSchedule(Schedule):
    """Each of its sets is one block, for the bots whose ratings most need it."""

    sets_at_once = OPEN_BLOCKS

    def __init__(
        self,
        settings: ContestSettings,
        executor: LocalExecutor,
        writer: Writer[ContestStore],
        ratings: LiveRatings,
        open_blocks: DelayedOutput,
    ) -> None:
        self._settings, self._setup, self._referee = settings, executor.setup, executor.referee
        self._writer, self._ratings, self._open = writer, ratings, open_blocks
        self.is_pausing = False
        """Set this to have it deal no more, and clear it before it is played again."""
        self._playing: dict[str, str] = {}  # Each bot's family.
        self._rng = random.Random()
        self._back_at: dict[str, float] = {}
        self._pool: set[str] = set()
        self._pool_until = 0.0
        self._dealt_at = -1e9
        self._games_dealt = Counter[str]()
        """The least that each bot will have played when its open blocks are over and rated."""

    def set_field(self, families: dict[str, str]) -> None:
        """Say which bots are in play, and whose each one is."""
        if families.keys() - self._playing.keys():
            self._pool_until = 0
        self._playing = families

    def next_blocks(self) -> BlockSet | None:
        setup, settings = self._setup, self._settings
        if self.is_pausing:
            return None
        if self._writer.is_behind:
            return NOT_YET
        everyone = [self._candidate(name) for name in self._playing if self._is_available(name)]
        for each in everyone:
            self._games_dealt[each.name] = max(self._games_dealt[each.name], each.games)
        new = {e.name for e in everyone if self._games_dealt[e.name] < settings.settle_games}
        pooled = self._draw_from([each for each in everyone if self._has_room(each.name)], new)
        earned = (trio.current_time() - self._dealt_at) * settings.games_per_minute / 60
        is_due = (
            any(each.name in new for each in pooled) or earned >= setup.group_size * setup.games
        )
        if not is_due or count_families(pooled) < setup.group_size:
            return NOT_YET
        self._dealt_at = trio.current_time()
        return self._deal(choose_group(self._rng, pooled, setup.group_size))

    def _deal(self, group: Sequence[str]) -> BlockSet:
        number = self._open.last_block + 1
        # Each secret is published, so it must not follow from a seed that could then be guessed.
        secret = new_secret(seed=None, index=number - 1)
        self._open.begin(Stretch(number, number, commitment(secret), secret), group)
        block = rotations(number, group, secret, duplicate=False, sides=self._setup.sides)
        games = len(block) * (1 if self._setup.ends_early else self._setup.games)
        self._games_dealt.update(dict.fromkeys(group, games))
        # With fresh deals, one process of a bot can play every rotation.
        return BlockSet([[replace(fixture, rotation=0) for fixture in block]], 1)

    def end_blocks(self, blocks: BlockSet) -> None:
        for block in blocks.blocks:
            self._open.end(block[0].block)

    def _candidate(self, name: str) -> Candidate:
        row = self._ratings.snapshot.ranking.by_name.get(name)
        known = Candidate(name, slow=self._referee.status[name].slow, family=self._playing[name])
        if not row or not row.games:
            return known
        return replace(known, elo=row.elo, margin=row.high - row.elo, games=row.games)

    def _is_available(self, name: str) -> bool:
        """Say whether the bot can be dealt in.

        A benched bot sits out for a while, and is then given another chance.
        """
        status = self._referee.status[name]
        if not status.benched:
            self._back_at.pop(name, None)
        elif not self._open.blocks_of(name):
            back_at = self._back_at.setdefault(name, trio.current_time() + BENCH_SECONDS)
            if trio.current_time() >= back_at:
                self._referee.enter(name)
        return not status.benched and (not status.guest or self._referee.is_present(name))

    def _has_room(self, name: str) -> bool:
        """Say whether the bot can take another block.

        A model, and a slow, untried or remote bot, gets one block at a time.
        """
        status = self._referee.status[name]
        wary = status.slow or status.guest or status.untimed or status.streak or not status.start_up
        return not (wary and self._open.blocks_of(name))

    def _draw_from(self, free: Sequence[Candidate], new: set[str]) -> list[Candidate]:
        """Return the free bots of the pool.

        It is drawn again when it is old, spent, or has no new bot.
        """
        seats = self._setup.group_size
        waiting = [each.name for each in free if each.name in new]
        neglected = waiting and not new & self._pool
        spent = not self._open and count_families(e for e in free if e.name in self._pool) < seats
        if free and (trio.current_time() >= self._pool_until or neglected or spent):
            self._pool = {*choose_pool(self._rng, free, seats), *waiting[:1]}
            self._pool_until = trio.current_time() + POOL_SECONDS
        return [each for each in free if each.name in self._pool]
