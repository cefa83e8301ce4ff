"""Keeps dealing blocks to the bots that are in play.

Every rotation gets fresh deals. Bots here live long and play many blocks at once, beside their
authors' builds and newer versions, so a deal that came round again could be handed on.
"""

import logging
import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import trio

from referee.deals import commitment
from tournaments.contest import entrants, recess
from tournaments.contest.board import Board
from tournaments.contest.containing import keep_going
from tournaments.contest.embargo import Embargo
from tournaments.contest.intake import Intake
from tournaments.contest.matchmaking import Candidate, choose_group, choose_pool, count_families
from tournaments.contest.states import Roll
from tournaments.files.contest import Settings
from tournaments.model.bots import BotSpec
from tournaments.model.schedule.matches import rotations
from tournaments.model.stretches import Stretch, new_secret
from tournaments.running.venue import Venue
from tournaments.store.contest import ContestStore, Submission, reading
from tournaments.store.contest.people import Person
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
    own: Sequence[BotSpec]
    """The bots of its file."""
    writer: Writer[ContestStore]
    embargo: Embargo
    board: Board
    intake: Intake
    last_block: int
    beside: dict[str, Callable[[], Awaitable[None]]] = field(default_factory=dict)
    """Other tasks that run entrants' bots, and so rest when the ladder does."""


class Ladder:
    def __init__(self, contest: Contest, venue: Venue) -> None:
        self._contest, self._venue, self._referee = contest, venue, venue.referee
        self._open = contest.embargo
        self._rng = random.Random()
        self._playing: dict[str, str] = {}  # Each bot's family.
        self._doors: set[tuple[str, str]] = set()  # Entrants, and their tokens' hashes.
        self._versions: dict[str, Submission] = {}  # Those with a workspace.
        self._back_at: dict[str, float] = {}
        self._pool: set[str] = set()
        self._pool_until = 0.0
        self._dealt_at = -1e9

    async def run(self) -> None:
        while True:
            with recess.ladder_in_play(self._contest.folder) as held:
                if held:
                    async with trio.open_nursery() as beside:
                        for what, task in self._contest.beside.items():
                            beside.start_soon(keep_going, what, task)
                        await self._play_until_recess()
                        beside.cancel_scope.cancel()
                    await self._venue.clear()
            await self.call_roll(resting=recess.is_called(self._contest.folder))
            await trio.sleep(ROLL_SECONDS)

    async def _play_until_recess(self) -> None:
        async with trio.open_nursery() as blocks:
            while not recess.is_called(self._contest.folder):
                await self.call_roll()
                with trio.move_on_after(ROLL_SECONDS):
                    while True:
                        await trio.sleep(0 if self._deal(blocks) else 0.1)

    async def call_roll(self, resting: bool = False) -> None:
        """Follow the host's commands, which reach this process through the store."""
        contest = self._contest

        def read() -> tuple[Roll, list[Person]]:
            with reading(contest.folder) as store:
                names, chosen = store.names(), {e.entrant: e.name for e in store.chosen()}
                families = {names[bot]: family for bot, family in store.families().items()}
                found = Roll(frozenset(), families, frozenset(store.disabled()), chosen)
                return found, list(store.people().values())

        roll, people = await trio.to_thread.run_sync(read)
        bots = {bot: bot.name for bot in contest.own if bot.name not in roll.disabled}
        bots |= await self._remotes([p for p in people if p.entrant not in roll.disabled])
        for entrant, (submission, bot) in contest.intake.ready.items():
            self._versions[bot.name] = submission
            if entrant not in roll.disabled:
                bots[bot] = entrant
        for bot in bots:
            if bot.name not in self._playing:
                self._venue.enter(bot)
                self._pool_until = 0
        self._playing = {bot.name: family for bot, family in bots.items()}
        conduct = self._referee.conduct
        benched = {name: conduct[name].benched for name in self._playing if conduct[name].benched}
        fit = {family for name, family in self._playing.items() if name not in benched}
        short = max(self._venue.setup.group_size - len(fit), 0)
        playing = frozenset(self._playing)
        contest.board.set_roll(
            replace(roll, playing=playing, benched=benched, resting=resting, short=short)
        )

        # Nothing deals to these again, as they are not among those playing.
        await self._referee.dismiss(conduct.keys() - playing)
        for name in self._versions.keys() - playing if not resting else ():
            idle = not self._open.blocks_of(name) and not self._referee.has_process(name)
            if idle and await contest.intake.discard(self._versions[name]):
                del self._versions[name]

    async def _remotes(self, people: Sequence[Person]) -> dict[BotSpec, str]:
        """The remote bots that are connected, and their entrants."""
        doors = {(p.entrant, p.token_hash) for p in people if p.token_hash}
        for entrant, hashed in self._doors - doors:
            self._referee.close_door(entrants.remote_name(entrant), hashed)
        for entrant, hashed in doors - self._doors:
            self._referee.open_door(entrants.remote_name(entrant), hashed)
        self._doors, found = doors, {}
        for name, entrant in {entrants.remote_name(e): e for e, _ in doors}.items():
            if self._referee.is_present(name):
                if name not in self._playing:
                    log.info("%s has connected", name)
                if name not in self._referee.conduct:
                    enrol = partial(ContestStore.enrol, name=name, family=entrant, entry="remote")
                    await self._contest.writer.change(enrol)
                found[BotSpec(name)] = entrant
        return found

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
        group = choose_group(self._rng, pooled, setup.group_size)
        # Each secret is published, so it must not follow from a seed that could then be guessed.
        secret = new_secret(seed=None, index=block - 1)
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
