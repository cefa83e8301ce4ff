"""Decides one table of a knock-out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeAlias

from tournaments.model.setup import Setup
from tournaments.ratings.rows import WALKOVER, Tie
from tournaments.schedules.knockout import Pairing
from tournaments.schedules.round_results import RoundResults

TieBreak: TypeAlias = Callable[[str], bytes | int]
"""A key that puts bots in order when nothing else tells them apart."""


class OpenTie:
    """The most points win. If they are level, the fewest forfeits do, and then the tie-break.

    A bot that has withdrawn comes last. If the others must still play each other, a stand-in fills
    its seat, and cannot go on.
    """

    def __init__(
        self,
        setup: Setup,
        pairing: Pairing,
        present: Collection[str],
        stand_ins: Sequence[str],
        tie_break: TieBreak,
    ) -> None:
        self._pairing, self._tie_break = pairing, tie_break
        self._has_lots = bool(setup.format.seeding)
        self._present = [bot for bot in pairing.bots if bot in present]
        self.table: Sequence[str] = ()
        """The bots that play it. A walkover has none."""
        if len(self._present) > pairing.going_on:
            others = (bot for bot in stand_ins if bot not in pairing.bots)
            self.table = [bot if bot in present else next(others) for bot in pairing.bots]
        self.results = RoundResults(setup, self.table)
        self.more_blocks = 0

    def standing(self, bot: str) -> tuple[bool, float]:
        return bot not in self._present, -self.results.points(bot)

    def order(self) -> list[str]:
        forfeits = self.results.forfeits
        return sorted(
            self._pairing.bots, key=lambda b: (self.standing(b), forfeits[b], self._tie_break(b))
        )

    def _at_the_cut(self) -> list[str]:
        """Return the last bot to go on, and the first to go out."""
        return self.order()[self._pairing.going_on - 1 : self._pairing.going_on + 1]

    @property
    def is_level(self) -> bool:
        return bool(self.table) and len(set(map(self.standing, self._at_the_cut()))) == 1

    def closed(self, stage: int, names: Mapping[str, str]) -> Tie:
        """Return its result. `names` gives the version of each bot."""
        (last_in, first_out), order = self._at_the_cut(), self.order()
        sure, how = None, WALKOVER
        if self.table:
            sure, how = self.results.ranking().chance_better(last_in, first_out), ""
        if self.is_level:
            by_forfeits = self.results.forfeits[last_in] != self.results.forfeits[first_out]
            how = "forfeits" if by_forfeits else "lot" if self._has_lots else "seed"
        bots, points = [names[bot] for bot in order], list(map(self.results.points, order))
        title, _, going_on = self._pairing
        return Tie(stage, title, bots, points, going_on, sure, how, self.more_blocks)
