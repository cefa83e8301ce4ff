"""The schedule of a tournament in stages, whose pairings follow from its results.

It reads only whole rounds. So the same results give the same pairings in whatever order they came,
and resuming and verifying both just give it the stored games again.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import TypeAlias

from referee.engine.records import Fixture, Record
from tournaments.model.setup import KNOCKOUTS, Setup, Stage
from tournaments.model.sizes import stage_ends, stage_setups, total_blocks
from tournaments.model.stretches import Stretch, stretch_of
from tournaments.schedules import knockout
from tournaments.schedules.blocks import circular_order, rotations
from tournaments.schedules.fixed import SCHEDULES, block_set, fixed_schedule
from tournaments.schedules.round_results import RoundResults
from tournaments.schedules.schedule import Block, BlockSet, Schedule
from tournaments.schedules.swiss import Swiss

Rounds: TypeAlias = Generator[list[list[Fixture]], None, list[str]]
"""It yields each round's blocks, and at last returns the bots in their finishing order."""


STAGE_SCHEDULES = (*SCHEDULES, "swiss", *KNOCKOUTS)
MAX_STAGES = 20
MAX_SWISS_ROUNDS = 1_000


def stages_problem(setup: Setup) -> str:
    """Return why a setup's stages cannot be played, if they cannot."""
    size, stages = setup.group_size, setup.format.stages
    if len(stages) > MAX_STAGES:
        return f"{len(stages):,} stages is over the limit of {MAX_STAGES}"
    for number, (stage, own) in enumerate(zip(stages, stage_setups(setup), strict=True), 1):
        if stage.schedule not in STAGE_SCHEDULES or stage.rounds < 1 or stage.advance < 0:
            return f"stage {number} is not one that a file gives"
        if size < 2:
            return "all the seats of this game are one side, so no bot can beat another"
        if len(own.bots) < size or not total_blocks(own):
            return f"stage {number} has {len(own.bots)} bots, too few for its tables of {size}"
        if stage.schedule == "double-knockout" and size > 2:
            return "a double knock-out is for two sides at a table. Lower `seats`"
        if stage.schedule == "swiss" and stage.rounds > MAX_SWISS_ROUNDS:
            return f"a Swiss can have up to {MAX_SWISS_ROUNDS:,} rounds"
        if stage.challengers and number > 1:
            return "only the first stage can be a gauntlet, since its challengers must be known"
    return ""


@dataclass(frozen=True)
class Tie:
    """One table of a knock-out, once it has been played."""

    stage: int
    title: str
    bots: list[str]
    """They are in their finishing order."""
    points: list[float]
    going_on: int
    sure: float | None
    """The chance that the last bot to go on is really better than the first to go out."""
    tie_break: str
    """What decided between those two, if their points were level."""


class StagedSchedule(Schedule):
    def __init__(
        self,
        setup: Setup,
        stretches: Sequence[Stretch],
        stored: Callable[[int], Sequence[Record]] = lambda _: (),
    ) -> None:
        """`stored` gives the games that a match has had in an earlier run."""
        self.setup, self._stretches, self._stored = setup, stretches, stored
        self.ties: list[Tie] = []
        self.order = list(setup.bots)
        """The finishing order, as far as it is known."""
        self.stage_reached = dict.fromkeys(setup.bots, 1)
        self.is_over = False
        self._results, self._numbers = RoundResults(setup), count(1)
        self._rounds = self._all_rounds()

    def add_result(self, record: Record) -> None:
        self._results.add(record)

    def blocks(self) -> Iterator[list[Fixture]]:
        """Yield every block. Give `add_result` each one's games before asking for the next."""
        return chain.from_iterable(self._rounds)

    def unplayed_blocks(self) -> list[Block]:
        """Go on to the next round that is not stored whole, and return what is left of it."""
        for blocks in self._rounds:
            if left := list(filter(None, (list(self._unplayed(block)) for block in blocks))):
                return list(left)
        return []

    def next_blocks(self) -> BlockSet | None:
        blocks = self.unplayed_blocks()
        return block_set(self.setup, blocks, len(blocks)) if blocks else None

    def _unplayed(self, block: Block) -> Iterator[Fixture]:
        for fixture in block:
            for record in (done := tuple(self._stored(fixture.match))):
                self.add_result(record)
            if not (done and self.setup.is_last_of_match(done[-1])):
                yield replace(fixture, done=done)

    def _all_rounds(self) -> Iterator[list[list[Fixture]]]:
        bots, stages = list(self.setup.bots), self.setup.format.stages
        for number, (stage, last_before) in enumerate(
            zip(stages, [0, *stage_ends(self.setup)], strict=False), 1
        ):
            self._results = RoundResults(self.setup, is_adaptive=stage.schedule == "swiss")
            self._numbers = count(last_before + 1)
            self.stage_reached |= dict.fromkeys(bots, number)
            play = self._knockout if stage.schedule in KNOCKOUTS else self._league
            order = yield from play(number, stage, bots)
            self.order[: len(order)] = order
            bots = order[: stage.advance or None]
        self.is_over = True

    def _block(self, names: Sequence[str]) -> list[Fixture]:
        secret = stretch_of(self._stretches, number := next(self._numbers)).secret
        return rotations(number, names, secret, self.setup.format.duplicate, (), self.setup.sides)

    def _seated(self, group: Sequence[str], index: int) -> list[Fixture]:
        return self._block([group[seat] for seat in circular_order(range(len(group)), index)])

    def _league(self, _number: int, stage: Stage, seeds: list[str]) -> Rounds:
        if stage.schedule == "swiss":
            swiss = Swiss(self.setup.group_size)
            for index in range(stage.rounds):
                groups = swiss.next_round(self._results.by_points(seeds))
                yield [self._seated(group, index) for group in groups]
        else:
            rounds = fixed_schedule(self.setup.for_stage(stage, seeds), ()).seatings()
            yield [self._block(names) for tables in rounds for names in tables]
        return self._results.ranking(seeds)

    def _knockout(self, number: int, stage: Stage, seeds: list[str]) -> Rounds:
        is_single = stage.schedule == "knockout"
        bracket = (
            knockout.single(seeds, self.setup.group_size) if is_single else knockout.double(seeds)
        )
        pairings = next(bracket)
        while True:
            self._results = RoundResults(self.setup)
            yield [
                self._seated(each.bots, index) for each in pairings for index in range(stage.rounds)
            ]
            self.ties += (ties := list(self._judged(number, pairings, seeds)))
            try:
                pairings = bracket.send([tie.bots for tie in ties])
            except StopIteration as end:
                return list(end.value)

    def _judged(
        self, stage: int, pairings: Iterable[knockout.Pairing], seeds: list[str]
    ) -> Iterator[Tie]:
        """The most points win. Then the fewest forfeits do, and then the better seed."""
        points, chance_better = self._results.points(), self._results.chances()
        forfeits: Counter[str] = self._results.forfeits
        for title, bots, going_on in pairings:
            order = sorted(bots, key=lambda bot: (-points[bot], forfeits[bot], seeds.index(bot)))
            last_in, first_out = order[going_on - 1 : going_on + 1]
            tie_break = "seed" if forfeits[last_in] == forfeits[first_out] else "forfeits"
            tie_break = tie_break if points[last_in] == points[first_out] else ""
            totals = [points[bot] for bot in order]
            yield Tie(
                stage, title, order, totals, going_on, chance_better(last_in, first_out), tie_break
            )
