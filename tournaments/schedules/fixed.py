"""The schedules whose every block follows from the setup: round-robin, gauntlet and balanced."""

from abc import abstractmethod
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, cycle, islice

from referee.engine.records import Fixture, Record
from tournaments.model.formats import Extension
from tournaments.model.setup import Setup
from tournaments.model.sizes import BlockNumbers, deals_in_a_round
from tournaments.model.stretches import Stretch, stretch_of
from tournaments.schedules.blocks import Group, circular_order, rotations
from tournaments.schedules.pools import SEASON, pool_cuts
from tournaments.schedules.schedule import Block, BlockSet, Schedule


@dataclass(frozen=True)
class StoredMatches:
    """What an earlier run of a tournament has played."""

    games: Sequence[int]
    """How many games each match has, by its number. One that the rules ended has them all."""
    unfinished: Mapping[int, tuple[Record, ...]]
    """The games of each match that was cut off."""


def isolates_rotations(setup: Setup) -> bool:
    """Say whether every process must be ended before a deal's next rotation begins.

    Two processes that are alive together can signal, even from one sandbox to another. So this is
    needed wherever bots are confined, and secret deals are played more than once.
    """
    form = setup.format
    repeats_deals = form.common_deals or (form.duplicate and setup.group_size > 1)
    return setup.sandbox and repeats_deals and not form.deals and setup.load_game().has_decisions


def block_set(setup: Setup, blocks: Iterable[Block], count: int) -> BlockSet:
    return BlockSet(blocks, count, isolates_rotations(setup), setup.format.common_deals)


class FixedSchedule(Schedule):
    """It needs no results, so it gives all of its unplayed blocks as one set."""

    def __init__(
        self, setup: Setup, stretches: Sequence[Stretch], stored: StoredMatches | None = None
    ) -> None:
        self.setup, self.stretches, self._stored = setup, stretches, stored
        self._has_dealt, self._numbers = False, BlockNumbers(setup)
        changes = zip(setup.format.extensions, self._numbers.before_extensions, strict=True)
        self._dropped = {bot: last for e, last in changes if e.is_early for bot in e.withdrawn}

    @abstractmethod
    def rounds(self) -> Iterator[Iterator[Group]]:
        """Yield each round's groups, without end. More rounds never change the earlier ones."""

    def blocks(self) -> Iterator[list[Fixture]]:
        """Yield every block of the tournament, in order."""
        whole, numbers = self.setup, count(1)
        for changes in range(len(whole.format.extensions) + 1):
            then = whole.before_extension(changes)
            field = type(self)(then.among(then.playing), self.stretches)
            yield from field._blocks_after(then.format.extensions[-1] if changes else None, numbers)

    def seatings(self, distinct_deals: int = 0) -> Iterator[Iterator[list[str]]]:
        """Yield each round, as the names at each table in the order of the sides.

        If a round has only so many `distinct_deals`, the tables that share one are seated alike.
        """
        bots = self.setup.bots
        for index, groups in enumerate(islice(self.rounds(), self.setup.format.rounds)):
            turns = cycle(range(index, index + distinct_deals)) if distinct_deals else count(index)
            yield ([bots[bot] for bot in order] for order in map(circular_order, groups, turns))

    def catching_up(
        self, index: int, tables: Iterator[list[str]], joined: Sequence[str]
    ) -> Iterator[list[str]]:
        """Yield what late bots are owed for a round that was played without them."""
        return (names for names in tables if not set(names).isdisjoint(joined))

    def _blocks_after(
        self, extension: Extension | None, numbers: Iterator[int]
    ) -> Iterator[list[Fixture]]:
        """Yield the blocks that this field plays after an extension, or else from the start."""
        setup, form = self.setup, self.setup.format
        shared = deals_in_a_round(setup) if form.common_deals and not extension else 0
        cuts = pool_cuts(len(setup.bots), setup.group_size, form.pool) if form.pool else []
        for index, tables in enumerate(self.seatings(shared)):
            if extension and index < extension.rounds_before:
                tables = self.catching_up(index, tables, extension.owed(index))
            fixed = form.deals[index * setup.games : (index + 1) * setup.games]
            for position, names in enumerate(tables):
                number, copy = next(numbers), position // shared if shared else 0
                secret = stretch_of(self.stretches, number).secret
                copy_of = number - copy * shared, copy
                block = rotations(
                    number, names, secret, form.duplicate, fixed, setup.sides, copy_of
                )
                if cuts:
                    pool = index // SEASON * len(cuts) + bisect(cuts, position)
                    block = [replace(fixture, pool=pool) for fixture in block]
                yield block

    def is_dropped(self, fixture: Fixture) -> bool:
        """Say whether a bot left before this match was over, so that it may never be finished."""
        dropped = self._dropped
        return any(fixture.block <= dropped.get(bot, 0) for bot in fixture.bots if dropped)

    def unplayed_blocks(self) -> Iterator[Block]:
        """Yield what is left of each block that the stored matches do not finish."""
        stored, games = self._stored, self.setup.games
        for block in self.blocks():
            if self.is_dropped(block[0]):
                continue
            if stored:
                block = [
                    replace(fixture, done=done)
                    if (done := stored.unfinished.get(fixture.match))
                    else fixture
                    for fixture in block
                    if stored.games[fixture.match] < games
                ]
            if block:
                yield block

    def next_blocks(self) -> BlockSet | None:
        setup, has_dealt, self._has_dealt = self.setup, self._has_dealt, True
        finished = self._stored.games.count(setup.games) if self._stored else 0
        left = self._numbers.total - finished // setup.group_size
        if has_dealt or not left:
            return None
        return self.as_set(self.unplayed_blocks(), left)

    def as_set(self, blocks: Iterator[Block], count: int) -> BlockSet:
        return block_set(self.setup, blocks, count)


class RoundRobin(FixedSchedule):
    """In each round, every possible group plays one block."""

    def rounds(self) -> Iterator[Iterator[Group]]:
        while True:
            yield combinations(range(len(self.setup.bots)), self.setup.group_size)


class Gauntlet(FixedSchedule):
    """In each round, every challenger plays one block with each group of the other bots."""

    def rounds(self) -> Iterator[Iterator[Group]]:
        setup = self.setup
        challengers = [setup.bots.index(name) for name in setup.format.challengers]
        others = [bot for bot in range(len(setup.bots)) if bot not in challengers]
        while True:
            yield (
                (challenger, *rest)
                for challenger in challengers
                for rest in combinations(others, setup.group_size - 1)
            )


class Balanced(FixedSchedule):
    """In each round every bot plays about one block, and pairs come to meet equally often."""

    def rounds(self) -> Iterator[Iterator[Group]]:
        from tournaments.schedules import balanced  # It loads numpy.

        bots, size, pool = len(self.setup.bots), self.setup.group_size, self.setup.format.pool
        found = (
            balanced.pooled_rounds(bots, size, pool)
            if pool
            else balanced.balanced_rounds(bots, size)
        )
        return map(iter, found)

    def catching_up(
        self, index: int, tables: Iterator[list[str]], joined: Sequence[str]
    ) -> Iterator[list[str]]:
        """Each late bot has one block, against the next few of the others in turn."""
        rivals = self.setup.group_size - 1
        for place, name in enumerate(joined):
            others, start = (
                [bot for bot in self.setup.bots if bot != name],
                (index + place) * rivals,
            )
            yield [name, *(others[(start + step) % len(others)] for step in range(rivals))]


SCHEDULES: Mapping[str, type[FixedSchedule]] = {
    "round-robin": RoundRobin,
    "gauntlet": Gauntlet,
    "balanced": Balanced,
}


def fixed_schedule(
    setup: Setup, stretches: Sequence[Stretch], stored: StoredMatches | None = None
) -> FixedSchedule:
    """Return the schedule that the setup names."""
    return SCHEDULES[setup.format.schedule](setup, stretches, stored)
