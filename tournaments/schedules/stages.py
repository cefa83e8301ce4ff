"""The schedule of a tournament in stages, whose pairings follow from its results.

It reads only whole rounds. So the same results give the same pairings in whatever order they came,
and resuming and verifying both just give it the stored games again. It knows each bot by the name
of its first version, so that a new version keeps the points and the place of the one before.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count, groupby, islice, pairwise
from typing import TypeAlias

from referee.deals import derive
from referee.engine.records import Fixture, Record
from tournaments.model.errors import InputError
from tournaments.model.formats import MORE_BLOCKS, Stage
from tournaments.model.setup import Setup
from tournaments.model.sizes import total_blocks
from tournaments.model.stretches import Stretch, stretch_of
from tournaments.ratings.rows import Tie
from tournaments.schedules import knockout
from tournaments.schedules.blocks import circular_order, rotations
from tournaments.schedules.fixed import block_set, fixed_schedule
from tournaments.schedules.round_results import RoundResults
from tournaments.schedules.schedule import Block, BlockSet, Position, Schedule
from tournaments.schedules.stage_rules import blocks_by_round
from tournaments.schedules.swiss import Swiss
from tournaments.schedules.ties import OpenTie, TieBreak

Rounds: TypeAlias = Generator[list[list[Fixture]], None, list[str]]
"""It yields blocks that can be played together, and at last returns the finishing order."""

_BLOCKS_AT_ONCE = 100_000


class _Paused(Exception):
    """The last round that was asked for is over."""


@dataclass
class Draw:
    """How one round of a Swiss or a knock-out was drawn, by the versions that played it."""

    stage: int
    field: list[str]
    """The bots that were still in the stage, in the order of their seeds."""
    byes: list[str]
    ties: Sequence[Tie] = ()
    places: Mapping[str, int] | None = None
    """After a round of a knock-out, these are the finishing places that were settled."""


class StagedSchedule(Schedule):
    def __init__(
        self,
        setup: Setup,
        stretches: Sequence[Stretch],
        stored: Callable[[int], Sequence[Record]] = lambda _: (),
        last_round: int | None = None,
    ) -> None:
        """`stored` gives the games that a match has had in an earlier run."""
        self.setup, self._stretches, self._stored = setup, stretches, stored
        self._last_round, self._has_first_rules = last_round, not setup.format.seeding
        self._first_version = {v: bot for bot, own in setup.versions().items() for v in own}
        self._bots = list(setup.versions())
        self._present = {bot: bot for bot in setup.before_extension(0).bots}
        """The bots that have not withdrawn, each with the version that plays for it now."""
        self._changes, self._block = 0, 0
        self._seated: dict[str, str] = {}
        """The version of each bot that was the last to be given a seat."""
        self._places: dict[str, int] = {}
        self._results = RoundResults(setup, ())
        self._tie_results: dict[int, RoundResults] = {}
        self._stage_starts: list[int] = []
        self._waiting: list[Block] = []
        self._rounds = self._all_rounds()
        self.round_ends = [0]
        """The number of the last block of each round that has been dealt, after a 0."""
        self.ties: list[Tie] = []
        self.draws: dict[int, Draw] = {}
        """They are kept by the numbers of their rounds."""
        self.stage_reached = dict.fromkeys(setup.bots, 1)
        self.is_over = False

    @property
    def places(self) -> dict[str, int]:
        """The finishing place of each version that has one yet. Those that are level share one.

        A version that has been replaced is below every bot.
        """
        holders = {bot: self._seated.get(bot, bot) for bot in self._bots}
        others = dict.fromkeys(set(self.setup.bots) - set(holders.values()), len(holders) + 1)
        return others | {holders[bot]: place for bot, place in self._places.items()}

    def position_of(self, block: int) -> Position:
        number = bisect_left(self.round_ends, block)
        return Position(bisect_left(self._stage_starts, number), number)

    def rounds_by_stage(self, rounds: int) -> list[int]:
        """Return how the first so many rounds are divided among the stages."""
        starts = [start for start in self._stage_starts if start < rounds]
        return [end - start for start, end in pairwise([*starts, rounds])]

    def add_result(self, record: Record) -> None:
        if len(self._bots) < len(self.setup.bots):
            record = replace(record, bots=tuple(self._first_version[bot] for bot in record.bots))
        self._tie_results.get(record.block, self._results).add(record)

    def blocks(self) -> Iterator[list[Fixture]]:
        """Yield every block. Give `add_result` each one's games before asking for the next."""
        return chain.from_iterable(self._rounds)

    def unplayed_blocks(self) -> list[Block]:
        """Go on to the next round that is not stored whole, and return what is left of it."""
        while not self._waiting and (blocks := next(self._rounds, None)) is not None:
            self._waiting = list(filter(None, (list(self._unplayed(block)) for block in blocks)))
        return self._waiting

    def next_blocks(self) -> BlockSet | None:
        blocks, self._waiting = self.unplayed_blocks(), []
        return block_set(self.setup, blocks, len(blocks)) if blocks else None

    def games_left(self) -> int:
        """Return how many games are still to be played, as far as that can be told."""
        setup = self.setup
        now = sum(setup.games - len(f.done) for block in self.unplayed_blocks() for f in block)
        planned = blocks_by_round(setup.among(list(self._present)))
        later = sum(islice(planned, len(self.round_ends) - 1, self._last_round))
        return now and now + later * setup.group_size * setup.games

    def _unplayed(self, block: Block) -> Iterator[Fixture]:
        for fixture in block:
            for record in (done := tuple(self._stored(fixture.match))):
                if (record.block, record.bots) != (fixture.block, fixture.bots):
                    raise InputError(f"{record.name} is damaged: its table is not the schedule's")
                self.add_result(record)
            if not (done and self.setup.is_last_of_match(done[-1])):
                yield replace(fixture, done=done)

    def _all_rounds(self) -> Iterator[list[list[Fixture]]]:
        order, stages = list(self._bots), self.setup.format.stages
        if self.setup.format.seeding == "lot":
            order.sort(key=self._lot("seeds"))
        with suppress(_Paused):
            for number, stage in enumerate(stages, 1):
                self._between_rounds()
                advance = stages[number - 2].advance if number > 1 else 0
                seeds = [bot for bot in order if bot in self._present][: advance or None]
                if number > 1 or stage.kind.lives:
                    out = [bot for bot in order if bot not in seeds]
                    self._place(out, len(seeds), self._places.get)
                    self._places = {bot: self._places[bot] for bot in self._places.keys() - seeds}
                else:
                    seeds = order  # Some of them may join later.
                self._stage_starts.append(len(self.round_ends) - 1)
                self.stage_reached |= {self._present.get(bot, bot): number for bot in seeds}
                play = self._knockout if stage.kind.lives else self._league
                order = yield from play(number, stage, seeds)
            self.is_over = True

    def _between_rounds(self) -> None:
        """Stop if that was asked for. Otherwise let bots join, leave and change their versions."""
        rounds, extensions = len(self.round_ends) - 1, self.setup.format.extensions
        if rounds == self._last_round:
            raise _Paused
        while self._changes < len(extensions) and extensions[self._changes].rounds_before <= rounds:
            self._changes += 1
            playing = self.setup.before_extension(self._changes).playing
            self._present = {self._first_version[bot]: bot for bot in playing}

    def _begin_round(self) -> None:
        self._between_rounds()
        self.round_ends.append(self._block)

    def _note_draw(self, field: Sequence[str], tables: Iterable[Sequence[str]]) -> Draw:
        seated, names = set(chain(*tables)), self._present
        present = [bot for bot in field if bot in names]
        byes = [names[bot] for bot in present if bot not in seated]
        draw = Draw(len(self._stage_starts), [names[bot] for bot in present], byes)
        self.draws[len(self.round_ends) - 1] = draw
        return draw

    def _lot(self, occasion: str) -> Callable[[str], bytes]:
        """Return a key that puts bots in an order drawn from the secret of the round in hand.

        No name goes into it.
        """
        numbers = dict(zip(self.setup.bots, count()))

        def lot(bot: str) -> bytes:
            secret = stretch_of(self._stretches, max(self._block, 1)).secret
            return derive(secret, f"lot/{occasion}/{numbers[bot]}")

        return lot

    def _tie_break(self, occasion: str, seeds: list[str]) -> TieBreak:
        return seeds.index if self._has_first_rules else self._lot(occasion)

    def _place(self, order: Sequence[str], above: int, level: Callable[[str], object]) -> None:
        """Give these bots the places below so many others. Those with one `level` share one."""
        for sharing in [list(bots) for _, bots in groupby(order, level)]:
            self._places |= dict.fromkeys(sharing, above + 1)
            above += len(sharing)

    def _deal(self, table: Sequence[str], index: int = 0) -> list[Fixture]:
        """Return the next block. `index` chooses one of the ways to sit around the table."""
        self._block = self.round_ends[-1] = self._block + 1
        self._seated |= {bot: self._present[bot] for bot in table}
        names = [self._present[table[seat]] for seat in circular_order(range(len(table)), index)]
        self.stage_reached |= dict.fromkeys(names, len(self._stage_starts))
        secret, setup = stretch_of(self._stretches, self._block).secret, self.setup
        return rotations(self._block, names, secret, setup.format.duplicate, (), setup.sides)

    def _league(self, number: int, stage: Stage, seeds: list[str]) -> Rounds:
        results = self._results = RoundResults(self.setup, self._bots, stage.kind.pairs_by_points)
        swiss, field, blocks = Swiss(self.setup.group_size), list[str](), []
        for index in range(stage.rounds):
            self._begin_round()
            before, field = field, [bot for bot in seeds if bot in self._present]
            if len(field) < self.setup.group_size:
                pass
            elif stage.kind.pairs_by_points:
                for bot in set(field) - set(before) if index else ():
                    swiss.welcome(bot)
                tables = swiss.next_round(results.by_points(field))
                self._note_draw(field, tables)
                blocks += [self._deal(table, index) for table in tables]
            else:
                if field != before:
                    league = fixed_schedule(self.setup.for_stage(stage, field), ())
                    rounds = islice(league.seatings(), index, None)
                blocks += map(self._deal, next(rounds))
            is_last = index + 1 == stage.rounds or len(self.round_ends) - 1 == self._last_round
            if stage.kind.reads_results or is_last or len(blocks) > _BLOCKS_AT_ONCE:
                yield blocks
                blocks = []
        ranks = self._ranks(results) if results else {}
        standings = {bot: ranks.get(bot, 0) if bot in field else math.inf for bot in seeds}
        tie_break = self._tie_break(f"stage {number}", seeds)
        order = sorted(seeds, key=lambda bot: (standings[bot], tie_break(bot)))
        self._place(order, 0, standings.__getitem__)
        return order

    def _ranks(self, results: RoundResults) -> dict[str, float]:
        ranking = results.ranking()
        if not self._has_first_rules:
            return {row.bot: row.rank for row in ranking.rows}
        from tournaments.schedules.first_figures import first_figures  # It loads SciPy.

        figures = first_figures(results.tally(), ranking.estimates.group)
        return {bot: -figure for bot, figure in zip(self._bots, figures, strict=True)}

    def _knockout(self, number: int, stage: Stage, seeds: list[str]) -> Rounds:
        if len(seeds) < self.setup.group_size:  # The others have withdrawn.
            self._place(seeds, 0, seeds.index)
            return seeds
        bracket = knockout.bracket(seeds, self.setup.group_size, stage.kind.lives)
        pairings, losses, left, first = next(bracket), Counter[str](), len(seeds), self._block
        while True:
            ties = yield from self._play_ties(number, stage, pairings, seeds)
            still_in = [bot for bot in seeds if losses[bot] < stage.kind.lives]
            draw = self._note_draw(still_in, (pairing.bots for pairing in pairings))
            orders = [tie.order() for tie in ties]
            pairs = zip(pairings, orders, strict=True)
            losers = [bot for pairing, order in pairs for bot in order[pairing.going_on :]]
            losses.update(losers)
            out = [bot for bot in losers if losses[bot] == stage.kind.lives]
            left -= len(out)
            # Those who go out together share a place. Only a final's own table is put in order.
            self._place(out, left, ties[0].standing if left == 1 else lambda _: 0)
            draw.ties, draw.places = self.ties[-len(ties) :], self.places
            try:
                pairings = bracket.send(orders)
            except StopIteration as end:
                self._places[end.value[0]], lot = 1, self._lot(f"stage {number}")
                if not self._has_first_rules:
                    return sorted(seeds, key=lambda bot: (self._places[bot], lot(bot)))
                # A deciding final had its numbers even if it was not needed.
                self._block = first + total_blocks(self.setup.for_stage(stage, seeds))
                return list(end.value)

    def _play_ties(
        self, number: int, stage: Stage, pairings: Sequence[knockout.Pairing], seeds: list[str]
    ) -> Generator[list[list[Fixture]], None, list[OpenTie]]:
        """Play one round of a knock-out. A level tie gets more blocks, one at a time."""
        self._begin_round()
        playing = {bot for pairing in pairings for bot in pairing.bots}
        stand_ins = sorted(self._present, key=playing.__contains__)
        tie_break = self._tie_break(f"tie {len(self.ties)}", seeds)
        ties = [OpenTie(self.setup, e, self._present, stand_ins, tie_break) for e in pairings]

        def deal(tie: OpenTie, index: int) -> list[Fixture]:
            self._tie_results[self._block + 1] = tie.results
            return self._deal(tie.table, index)

        yield [deal(tie, index) for tie in ties if tie.table for index in range(stage.rounds)]
        for index in range(0 if self._has_first_rules else MORE_BLOCKS):
            for tie in (level := [tie for tie in ties if tie.is_level]):
                tie.more_blocks += 1
            yield [deal(tie, stage.rounds + index) for tie in level]
        names = {bot: self._seated.get(bot, bot) for bot in playing}
        self.ties += [tie.closed(number, names) for tie in ties]
        return ties
