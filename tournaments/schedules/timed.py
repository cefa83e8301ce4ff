"""A schedule that deals whole rounds for as long as a tournament's `duration` allows."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from tournaments.model.sizes import groups_in_a_round, total_blocks
from tournaments.schedules.fixed import FixedSchedule, fixed_schedule
from tournaments.schedules.schedule import BlockSet, Schedule

SET_SECONDS = 150
"""All the bots have played equally often about this often, unless they are slow to start."""


def rounds_to_deal(one_round: float, rounds: int, seconds: float, left: float) -> int:
    """Return how many rounds to deal next, with `left` seconds to go.

    A set of a single round has taken `one_round` seconds. The latest set had `rounds` rounds, and
    took `seconds`. Starting the bots takes much the same time for any number of rounds.
    """
    each = max((seconds - one_round) / max(rounds - 1, 1), seconds / rounds / 8, 1e-3)
    starting = max(min(one_round, seconds) - each, 0)
    if rounds == 1:
        each, starting = seconds, 0  # It is not known yet how much of that was starting.
    wanted = min(left, max(SET_SECONDS, 4 * one_round))
    return max(0, min(int((wanted - starting) / each), 16 * rounds))


@dataclass(frozen=True)
class TimeBudget:
    seconds: float
    spent: float
    """The seconds that earlier runs have used."""
    most_rounds: int


class TimedSchedule(Schedule):
    """It finishes the rounds that have been dealt, and then deals as many more as should fit."""

    def __init__(
        self,
        dealt: FixedSchedule,
        budget: TimeBudget,
        save: Callable[[int, float], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`save` is given the rounds dealt and the seconds spent, before a new round begins."""
        self._dealt, self._budget, self._save, self._clock = dealt, budget, save, clock
        self._began = clock() - budget.spent
        setup = dealt.setup
        self._rounds = setup.format.rounds
        self._groups = groups_in_a_round(setup.among(setup.playing))
        longest = fixed_schedule(setup.with_rounds(budget.most_rounds), dealt.stretches)
        self._blocks_to_come = islice(longest.blocks(), total_blocks(setup), None)
        self._one_round = 0.0
        self._rounds_in_play, self._dealt_at = 0, 0.0

    @property
    def seconds_left(self) -> float:
        return self._budget.seconds - (self._clock() - self._began)

    def save(self) -> None:
        self._save(self._rounds, self._clock() - self._began)

    def next_blocks(self) -> BlockSet | None:
        if unfinished := self._dealt.next_blocks():
            # These tell the pace only if they are one whole round.
            self._rounds_in_play, self._dealt_at = (
                int(unfinished.count == self._groups),
                self._clock(),
            )
            return unfinished
        rounds = min(self._affordable_rounds(), self._budget.most_rounds - self._rounds)
        self._rounds += rounds
        self._rounds_in_play, self._dealt_at = rounds, self._clock()
        self.save()
        if not rounds:
            return None
        count = rounds * self._groups
        return self._dealt.as_set(islice(self._blocks_to_come, count), count)

    def _affordable_rounds(self) -> int:
        if not self._rounds_in_play:
            return int(self.seconds_left > 0)
        seconds = self._clock() - self._dealt_at
        self._one_round = self._one_round or seconds
        return rounds_to_deal(self._one_round, self._rounds_in_play, seconds, self.seconds_left)
