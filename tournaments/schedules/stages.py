"""The schedule of a tournament in stages, whose pairings follow from its results.

It reads only whole rounds. So the same results give the same pairings in whatever order they came,
and resuming and verifying both just give it the stored games again.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, groupby
from typing import TypeAlias

from referee.deals import derive
from referee.engine.records import Fixture, Record
from tournaments.model.setup import KNOCKOUTS, MORE_BLOCKS, Setup, Stage
from tournaments.model.sizes import stage_ends, stage_setups, total_blocks
from tournaments.model.stretches import Stretch, stretch_of
from tournaments.ratings.rows import Tie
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
        has_byes = stage.schedule == "swiss" and len(own.bots) % size
        if has_byes and stage.rounds == 1 and setup.format.seeding:
            return (
                f"in one round of a Swiss, {len(own.bots) % size} of {len(own.bots)} bots would "
                "have a bye, and be ranked with no games. Give it at least 2 `rounds`"
            )
        if stage.challengers and number > 1:
            return "only the first stage can be a gauntlet, since its challengers must be known"
    return ""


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
        self.places: dict[str, int] = {}
        """The finishing place of each bot that has one yet. Bots that are level share one."""
        self._has_first_rules = not setup.format.seeding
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
        if self.setup.format.seeding == "lot":
            bots.sort(key=self._lot("seeds"))
        for number, (stage, last_before) in enumerate(
            zip(stages, [0, *stage_ends(self.setup)], strict=False), 1
        ):
            self._results = RoundResults(self.setup, is_swiss=stage.schedule == "swiss")
            self._numbers = count(last_before + 1)
            self.stage_reached |= dict.fromkeys(bots, number)
            play = self._knockout if stage.schedule in KNOCKOUTS else self._league
            order = yield from play(number, stage, bots)
            if number < len(stages):
                bots = order[: stage.advance or None]
                self._place(order[len(bots) :], len(bots), self.places.__getitem__)
                self.places = {bot: self.places[bot] for bot in self.places.keys() - bots}
        self.is_over = True

    def _lot(self, occasion: str) -> Callable[[str], bytes]:
        """Return a key that puts bots in an order drawn from the secret. No name goes into it."""
        secret, numbers = self._stretches[0].secret, dict(zip(self.setup.bots, count()))
        return lambda bot: derive(secret, f"lot/{occasion}/{numbers[bot]}")

    def _if_level(self, occasion: str, seeds: list[str]) -> Callable[[str], bytes | int]:
        """Return the key that decides between bots that nothing else tells apart."""
        return seeds.index if self._has_first_rules else self._lot(occasion)

    def _place(self, order: Sequence[str], above: int, level: Callable[[str], object]) -> None:
        """Give these bots the places below so many others. Those with one `level` share one."""
        for sharing in [list(bots) for _, bots in groupby(order, level)]:
            self.places |= dict.fromkeys(sharing, above + 1)
            above += len(sharing)

    def _block(self, names: Sequence[str]) -> list[Fixture]:
        secret = stretch_of(self._stretches, number := next(self._numbers)).secret
        return rotations(number, names, secret, self.setup.format.duplicate, (), self.setup.sides)

    def _seated(self, group: Sequence[str], index: int) -> list[Fixture]:
        return self._block([group[seat] for seat in circular_order(range(len(group)), index)])

    def _league(self, number: int, stage: Stage, seeds: list[str]) -> Rounds:
        if stage.schedule == "swiss":
            swiss = Swiss(self.setup.group_size)
            for index in range(stage.rounds):
                groups = swiss.next_round(self._results.by_points(seeds))
                yield [self._seated(group, index) for group in groups]
        else:
            rounds = fixed_schedule(self.setup.for_stage(stage, seeds), ()).seatings()
            yield [self._block(names) for tables in rounds for names in tables]
        ranking = self._results.ranking()
        ranks: dict[str, float] = {row.bot: row.rank for row in ranking.rows}
        if self._has_first_rules:
            from tournaments.schedules.first_figures import first_figures  # It loads SciPy.

            figures = first_figures(self._results.tally(), ranking.estimates.group)
            ranks = {bot: -figure for bot, figure in zip(self.setup.bots, figures, strict=True)}
        if_level = self._if_level(f"stage {number}", seeds)
        order = sorted(seeds, key=lambda bot: (ranks[bot], if_level(bot)))
        self._place(order, 0, ranks.__getitem__)
        return order

    def _knockout(self, number: int, stage: Stage, seeds: list[str]) -> Rounds:
        size, is_single = self.setup.group_size, stage.schedule == "knockout"
        bracket = knockout.single(seeds, size) if is_single else knockout.double(seeds)
        pairings, losses, left = next(bracket), Counter[str](), len(seeds)
        while True:
            ties = yield from self._play_ties(number, stage, pairings, seeds)
            self.ties += ties
            losers = [bot for tie in ties for bot in tie.bots[tie.going_on :]]
            losses.update(losers)
            out = [bot for bot in losers if is_single or losses[bot] == 2]
            left -= len(out)
            # Those who go out together share a place. Only a final's own table is put in order.
            self._place(out, left, self._results.points if left == 1 else lambda _: 0)
            try:
                pairings = bracket.send([tie.bots for tie in ties])
            except StopIteration as end:
                self.places[end.value[0]], lot = 1, self._lot(f"stage {number}")
                by_place = sorted(seeds, key=lambda bot: (self.places[bot], lot(bot)))
                return list(end.value) if self._has_first_rules else by_place

    def _play_ties(
        self, number: int, stage: Stage, pairings: Sequence[knockout.Pairing], seeds: list[str]
    ) -> Generator[list[list[Fixture]], None, list[Tie]]:
        """Play one round of a knock-out.

        The most points win. A level tie gets more blocks, then goes by forfeits, and then by lot.
        """
        results = self._results = RoundResults(self.setup)
        if_level, added = (
            self._if_level(f"tie {len(self.ties)}", seeds),
            Counter[knockout.Pairing](),
        )

        def order(pairing: knockout.Pairing) -> list[str]:
            forfeits = results.forfeits
            return sorted(
                pairing.bots, key=lambda b: (-results.points(b), forfeits[b], if_level(b))
            )

        def at_the_cut(pairing: knockout.Pairing) -> list[str]:
            return order(pairing)[pairing.going_on - 1 : pairing.going_on + 1]

        def is_level(pairing: knockout.Pairing) -> bool:
            return len(set(map(results.points, at_the_cut(pairing)))) == 1

        yield [self._seated(each.bots, index) for each in pairings for index in range(stage.rounds)]
        for index in range(0 if self._has_first_rules else MORE_BLOCKS):
            if level := list(filter(is_level, pairings)):
                added.update(level)
                yield [self._seated(each.bots, stage.rounds + index) for each in level]
        ranking, ties = results.ranking(), []
        for each in pairings:
            last_in, first_out = at_the_cut(each)
            tie_break = "seed" if self._has_first_rules else "lot"
            if results.forfeits[last_in] != results.forfeits[first_out]:
                tie_break = "forfeits"
            points, sure = (
                [*map(results.points, order(each))],
                ranking.chance_better(last_in, first_out),
            )
            ties.append(
                Tie(
                    number,
                    each.title,
                    order(each),
                    points,
                    each.going_on,
                    sure,
                    tie_break if is_level(each) else "",
                    added[each],
                )
            )
        return ties
